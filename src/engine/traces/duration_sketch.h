/* engine/traces/duration_sketch.h: quantiles of durations, in at most 3 kB.
 *
 * They are exact for up to 64 values, and else within 6.25%, mostly within 1%. They do not depend
 * on the order in which values are added or sketches merged. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Start with all zeros. */
typedef struct {
    union {
        float *values;    /* while they are few */
        uint32_t *counts; /* per bin */
    };
    uint32_t count;
    uint16_t first_bin;
    uint16_t bin_count; /* 0 while the values are kept */
    float least;
    float most;
} DurationSketch;

void duration_sketch_clear(DurationSketch *sketch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DurationSketch, duration_sketch_clear)

/* `seconds` is finite, and not negative. */
void duration_sketch_add(DurationSketch *sketch, float seconds);
void duration_sketch_merge(DurationSketch *sketch, const DurationSketch *other);

/* NaN if it is empty. */
double duration_sketch_quantile(DurationSketch *sketch, double fraction);
