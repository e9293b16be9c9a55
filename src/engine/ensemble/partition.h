/* engine/ensemble/partition.h: columns in bounded groups, by component and kind of source. */
#pragma once

#include "engine/ensemble/columns.h"

/* About the size of the largest set of metrics that Huang et al. learned from as one. */
enum { PARTITION_MAX_SERIES = 64 };

typedef struct {
    Source source;   /* if pooled, only its owner is set */
    GArray *members; /* size_t: columns */
} Partition;

typedef struct Partitions Partitions;

/* Starts with none. If `pooled`, an owner's columns all go into one, however many they are. */
Partitions *partitions_new(const Columns *columns, bool pooled);
void partitions_free(Partitions *partitions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Partitions, partitions_free)

/* The index of the column's partition; a column that is in none joins one now. A full partition is
 * split: later columns start another. */
size_t partitions_place(Partitions *partitions, size_t column);
bool partitions_hold(const Partitions *partitions, size_t column, size_t index);

size_t partitions_count(const Partitions *partitions);
const Partition *partitions_get(const Partitions *partitions, size_t index);
