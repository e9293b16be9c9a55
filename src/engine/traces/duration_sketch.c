/* A bin is a float's exponent and the first four bits of its mantissa: 16 to a doubling, as in
 * HdrHistogram. Only the bins from the least to the most are stored, as in DDSketch. */
#include "engine/traces/duration_sketch.h"

#include <math.h>

#include "base/statistics.h"

enum { EXACT_VALUES = 64, DROPPED_BITS = 19, BINS_AT_ONCE = 16 };

/* About a microsecond, and twelve days. */
static const float SHORTEST = 0x1p-20F;
static const float LONGEST = 0x1p20F;

typedef union {
    float value;
    uint32_t bits;
} FloatBits;

static unsigned bin_of(float seconds) {
    return (FloatBits){CLAMP(seconds, SHORTEST, LONGEST)}.bits >> DROPPED_BITS;
}

static double bin_start(unsigned bin) {
    return (FloatBits){.bits = bin << DROPPED_BITS}.value;
}

void duration_sketch_clear(DurationSketch *sketch) {
    g_free(sketch->values);
    *sketch = (DurationSketch){0};
}

/* Makes room for the bins from `least` to `most`, and moves the values or counts there. */
static void bins_widen(DurationSketch *sketch) {
    unsigned first = bin_of(sketch->least) / BINS_AT_ONCE * BINS_AT_ONCE;
    unsigned end = (bin_of(sketch->most) / BINS_AT_ONCE + 1) * BINS_AT_ONCE;
    if (end - first == sketch->bin_count) {
        return;
    }
    uint32_t *counts = g_new0(uint32_t, end - first);
    if (sketch->bin_count > 0) {
        memcpy(counts + sketch->first_bin - first, sketch->counts,
               sketch->bin_count * sizeof *counts);
    }
    for (uint32_t i = 0; sketch->bin_count == 0 && i < sketch->count; i++) {
        counts[bin_of(sketch->values[i]) - first]++;
    }
    g_free(sketch->counts);
    sketch->counts = counts;
    sketch->first_bin = (uint16_t)first;
    sketch->bin_count = (uint16_t)(end - first);
}

static void range_extend(DurationSketch *sketch, float least, float most) {
    sketch->least = sketch->count == 0 ? least : MIN(sketch->least, least);
    sketch->most = MAX(sketch->most, most);
}

void duration_sketch_add(DurationSketch *sketch, float seconds) {
    range_extend(sketch, seconds, seconds);
    uint32_t count = sketch->count;
    if (count < EXACT_VALUES) {
        if (count == 0 || (count >= 4 && (count & (count - 1)) == 0)) {
            sketch->values = g_renew(float, sketch->values, MAX(4, 2 * count));
        }
        sketch->values[count] = seconds;
    } else {
        unsigned bin = bin_of(seconds);
        if (bin - sketch->first_bin >= sketch->bin_count) {
            bins_widen(sketch);
        }
        sketch->counts[bin - sketch->first_bin]++;
    }
    sketch->count++;
}

void duration_sketch_merge(DurationSketch *sketch, const DurationSketch *other) {
    if (other->bin_count == 0) {
        for (uint32_t i = 0; i < other->count; i++) {
            duration_sketch_add(sketch, other->values[i]);
        }
        return;
    }
    range_extend(sketch, other->least, other->most);
    bins_widen(sketch);
    for (unsigned i = 0; i < other->bin_count; i++) {
        sketch->counts[other->first_bin - sketch->first_bin + i] += other->counts[i];
    }
    sketch->count += other->count;
}

/* The value of that rank, taking those of a bin as evenly spread. */
static double value_at(const DurationSketch *sketch, uint32_t rank) {
    unsigned i = 0;
    for (; rank >= sketch->counts[i]; i++) {
        rank -= sketch->counts[i];
    }
    unsigned bin = sketch->first_bin + i;
    double start = bin == bin_of(sketch->least) ? sketch->least : bin_start(bin);
    double end = bin == bin_of(sketch->most) ? sketch->most : bin_start(bin + 1);
    return start + (end - start) * (rank + 0.5) / sketch->counts[i];
}

double duration_sketch_quantile(DurationSketch *sketch, double fraction) {
    if (sketch->bin_count == 0) {
        return statistics_quantile(sketch->values, sketch->count, fraction);
    }
    double rank = fraction * (sketch->count - 1);
    double below = value_at(sketch, (uint32_t)rank);
    return below + (rank - floor(rank)) * (value_at(sketch, (uint32_t)ceil(rank)) - below);
}
