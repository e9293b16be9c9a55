#include "engine/ensemble/partition.h"

struct Partitions {
    const Columns *columns;
    bool pooled;
    GPtrArray *all;   /* Partition */
    GHashTable *open; /* Source -> the index of its latest partition */
    guint *places;    /* per column: its partition's index + 1, or 0 */
};

static guint source_hash(const void *data) {
    const Source *source = data;
    return g_direct_hash(source->owner) * 31 + g_direct_hash(source->component) + source->kind;
}

static gboolean same_source(const void *a, const void *b) {
    const Source *left = a;
    const Source *right = b;
    return left->owner == right->owner && left->component == right->component &&
           left->kind == right->kind;
}

static void partition_free(void *data) {
    g_array_unref(((Partition *)data)->members);
    g_free(data);
}

Partitions *partitions_new(const Columns *columns, bool pooled) {
    Partitions *partitions = g_new(Partitions, 1);
    *partitions = (Partitions){columns, pooled, g_ptr_array_new_with_free_func(partition_free),
                               g_hash_table_new(source_hash, same_source),
                               g_new0(guint, columns_count(columns))};
    return partitions;
}

void partitions_free(Partitions *partitions) {
    if (partitions) {
        g_hash_table_unref(partitions->open);
        g_ptr_array_unref(partitions->all);
        g_free(partitions->places);
        g_free(partitions);
    }
}

static size_t partition_with_room(Partitions *partitions, Source source) {
    void *open = NULL;
    if (g_hash_table_lookup_extended(partitions->open, &source, NULL, &open) &&
        (partitions->pooled ||
         partitions_get(partitions, GPOINTER_TO_SIZE(open))->members->len < PARTITION_MAX_SERIES)) {
        return GPOINTER_TO_SIZE(open);
    }
    size_t index = partitions_count(partitions);
    Partition *partition = g_new(Partition, 1);
    *partition = (Partition){source, g_array_new(false, false, sizeof(size_t))};
    g_ptr_array_add(partitions->all, partition);
    g_hash_table_replace(partitions->open, &partition->source, GSIZE_TO_POINTER(index));
    return index;
}

size_t partitions_place(Partitions *partitions, size_t column) {
    if (!partitions->places[column]) {
        Source source = columns_source(partitions->columns, column);
        size_t index = partition_with_room(
            partitions, partitions->pooled ? (Source){.owner = source.owner} : source);
        g_array_append_val(partitions_get(partitions, index)->members, column);
        partitions->places[column] = (guint)index + 1;
    }
    return partitions->places[column] - 1;
}

bool partitions_hold(const Partitions *partitions, size_t column, size_t index) {
    return partitions->places[column] == index + 1;
}

size_t partitions_count(const Partitions *partitions) {
    return partitions->all->len;
}

const Partition *partitions_get(const Partitions *partitions, size_t index) {
    return g_ptr_array_index(partitions->all, index);
}
