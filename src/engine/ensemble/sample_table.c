#include "engine/ensemble/sample_table.h"

#include "base/vector.h"

SampleTable *sample_table_new(size_t column_count, size_t healthy_count, size_t violating_count) {
    size_t blocks = (column_count + SAMPLE_LANES - 1) / SAMPLE_LANES;
    SampleTable *sample = g_new(SampleTable, 1);
    *sample = (SampleTable){
        .column_count = column_count,
        .row_counts = {healthy_count, violating_count},
        .families = g_new0(Family, column_count),
        .jumps = g_new0(float, column_count),
        .values = g_new0(float, blocks *(healthy_count + violating_count) * SAMPLE_LANES),
    };
    return sample;
}

void sample_table_free(SampleTable *sample) {
    if (sample) {
        g_free(sample->families);
        g_free(sample->jumps);
        g_free(sample->values);
        g_free(sample);
    }
}

/* Each lane is summed in the order of its rows, so every instruction set gives the same result. */
VECTOR_CLONES
void sample_table_sum_rows(const SampleTable *sample, size_t block, size_t first_row,
                           size_t row_count, BlockSums *sums) {
    BlockSums total = {0};
    float nothing[SAMPLE_LANES];
    for (size_t lane = 0; lane < SAMPLE_LANES; lane++) {
        nothing[lane] = NAN;
    }
    const float *row = sample_table_at(sample, block * SAMPLE_LANES, first_row);
    for (size_t i = 0; i < row_count; i++, row += SAMPLE_LANES) {
        const float *previous = i ? row - SAMPLE_LANES : nothing;
#pragma omp simd
        for (size_t lane = 0; lane < SAMPLE_LANES; lane++) {
            float known = row[lane] == row[lane] ? 1 : 0;
            float value = row[lane] == row[lane] ? row[lane] : 0;
            float change = row[lane] - previous[lane];
            float changed = change == change ? 1 : 0;
            float step = change == change ? change : 0;
            total.count[lane] += known;
            total.nonzero_count[lane] += value != 0 ? 1.0F : 0.0F;
            total.sum[lane] += value;
            total.square_sum[lane] += (double)value * value;
            total.step_count[lane] += changed;
            total.step_square_sum[lane] += (double)step * step;
        }
    }
    *sums = total;
}
