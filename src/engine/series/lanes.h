/* engine/series/lanes.h: steps on a row of a frame's block, one series to a vector lane. */
#pragma once

#include "base/vector.h"
#include "engine/series/frame.h"

/* Leaves each lane's lesser value in `first`, and its greater in `second`. Neither may be NaN. */
VECTOR_INLINE void lanes_order(float *restrict first, float *restrict second) {
#pragma omp simd
    for (size_t lane = 0; lane < FRAME_BLOCK_SERIES; lane++) {
        float a = first[lane];
        float b = second[lane];
        first[lane] = a < b ? a : b;
        second[lane] = a > b ? a : b;
    }
}
