/* engine/ensemble/sample_table.h: a training window, laid out for vector instructions. */
#pragma once

#include <glib.h>

#include "engine/ensemble/density.h"

enum { SAMPLE_LANES = 16 };

/* A column per series. The healthy rows come first, then the violating, each in order of time. */
typedef struct {
    size_t column_count;
    size_t row_counts[CLASS_COUNT];
    Family *families; /* per column */
    float *jumps;     /* per column: see jump_at */
    float *values;    /* by block of SAMPLE_LANES columns, then by row */
} SampleTable;

/* Every column is Gaussian, and every value 0. */
SampleTable *sample_table_new(size_t column_count, size_t healthy_count, size_t violating_count);
void sample_table_free(SampleTable *sample);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SampleTable, sample_table_free)

static inline size_t sample_table_row_count(const SampleTable *sample) {
    return sample->row_counts[HEALTHY] + sample->row_counts[VIOLATING];
}

static inline float *sample_table_at(const SampleTable *sample, size_t column, size_t row) {
    return sample->values +
           (column / SAMPLE_LANES * sample_table_row_count(sample) + row) * SAMPLE_LANES +
           column % SAMPLE_LANES;
}

/* Of one block's columns, over some consecutive rows. */
typedef struct {
    double count[SAMPLE_LANES];
    double nonzero_count[SAMPLE_LANES];
    double sum[SAMPLE_LANES];
    double square_sum[SAMPLE_LANES];
    double step_count[SAMPLE_LANES]; /* of the changes from one row to the next */
    double step_square_sum[SAMPLE_LANES];
} BlockSums;

void sample_table_sum_rows(const SampleTable *sample, size_t block, size_t first_row,
                           size_t row_count, BlockSums *sums);
