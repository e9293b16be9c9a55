/* engine/ensemble/hash_index.h: where in a list a hash first occurs. Quick to make for millions. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Any number of threads may read. */
typedef struct HashIndex HashIndex;

/* Takes `hashes`, which must be well mixed, and fewer than 2^31. */
HashIndex *hash_index_new(uint64_t *hashes, size_t count);
void hash_index_free(HashIndex *index);

bool hash_index_find(const HashIndex *index, uint64_t hash, size_t *position);
