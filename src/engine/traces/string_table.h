/* engine/traces/string_table.h: strings of any bytes, numbered from 0 in order of first use. */
#pragma once

#include <stdint.h>

#include "base/slice.h"

/* Not thread-safe. Unlike base/names.h it takes no lock, and can be emptied. */
typedef struct StringTable StringTable;

StringTable *string_table_new(void);
void string_table_free(StringTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StringTable, string_table_free)

void string_table_clear(StringTable *table);
uint32_t string_table_count(const StringTable *table);

/* The number of `text`, which is copied if it is new. */
uint32_t string_table_add(StringTable *table, Slice text);
bool string_table_find(const StringTable *table, Slice text, uint32_t *number);

/* A NUL follows it. Valid until the table is cleared. */
Slice string_table_text(const StringTable *table, uint32_t number);
