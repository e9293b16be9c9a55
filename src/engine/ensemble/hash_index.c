/* Open addressing, at most half full. */
#include "engine/ensemble/hash_index.h"

#include <glib.h>

struct HashIndex {
    uint64_t *hashes;
    uint32_t *slots; /* a position + 1, or 0 */
    size_t mask;
};

static uint32_t *slot_of(const HashIndex *index, uint64_t hash) {
    size_t at = hash & index->mask;
    while (index->slots[at] && index->hashes[index->slots[at] - 1] != hash) {
        at = (at + 1) & index->mask;
    }
    return &index->slots[at];
}

HashIndex *hash_index_new(uint64_t *hashes, size_t count) {
    size_t size = (size_t)1 << g_bit_storage(2 * count);
    HashIndex *index = g_new(HashIndex, 1);
    *index = (HashIndex){hashes, g_new0(uint32_t, size), size - 1};
    for (size_t i = count; i > 0; i--) {
        *slot_of(index, hashes[i - 1]) = (uint32_t)i;
    }
    return index;
}

void hash_index_free(HashIndex *index) {
    if (index) {
        g_free(index->hashes);
        g_free(index->slots);
        g_free(index);
    }
}

bool hash_index_find(const HashIndex *index, uint64_t hash, size_t *position) {
    uint32_t slot = *slot_of(index, hash);
    *position = slot - (size_t)1;
    return slot != 0;
}
