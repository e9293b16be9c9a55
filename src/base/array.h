/* base/array.h: steps with GLib's arrays that it has no one call for. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* New elements are zeros. `clear`, which may be NULL, is called for each that leaves. */
static inline GArray *array_new(size_t element_size, GDestroyNotify clear) {
    GArray *array = g_array_new(false, true, (guint)element_size);
    g_array_set_clear_func(array, clear);
    return array;
}

/* The table's keys, which stay its own. */
static inline GPtrArray *array_of_sorted_keys(GHashTable *table, GCompareFunc compare) {
    GPtrArray *keys = g_ptr_array_sized_new(g_hash_table_size(table));
    GHashTableIter each;
    g_hash_table_iter_init(&each, table);
    for (void *key = NULL; g_hash_table_iter_next(&each, &key, NULL);) {
        g_ptr_array_add(keys, key);
    }
    g_ptr_array_sort(keys, compare);
    return keys;
}

/* For sorting times, or the numbers of epochs. */
static inline int int64_compare(const void *a, const void *b) {
    int64_t x = *(const int64_t *)a;
    int64_t y = *(const int64_t *)b;
    return (x > y) - (x < y);
}
