/* engine/series/summary.h: the spread of each series over some epochs, a block of series at a time.
 */
#pragma once

#include "engine/series/epoch_set.h"

/* More epochs than this are sampled. The 5% quantile of this many is good to 0.1 deviations. */
enum { SUMMARY_MOST_EPOCHS = 512 };

/* Missing values are left out. With none left, all but `count` and `coverage` are NaN. */
typedef struct {
    uint32_t count; /* of the values used */
    float coverage; /* the share of the epochs that have a value */
    float low;      /* the 5% quantile */
    float lower_quartile;
    float median;
    float upper_quartile;
    float high;      /* the 95% quantile */
    float deviation; /* standard, with the outer 1% on each side pulled in */
} Summary;

/* Of the series from block * FRAME_BLOCK_SERIES on. */
void summaries_of_block(const Frame *frame, size_t block, const EpochSet *epochs,
                        Summary summaries[FRAME_BLOCK_SERIES]);

/* Only the medians, which is faster. */
void medians_of_block(const Frame *frame, size_t block, const EpochSet *epochs,
                      float medians[FRAME_BLOCK_SERIES]);
