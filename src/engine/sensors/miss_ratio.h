/* engine/sensors/miss_ratio.h: a cache's miss-ratio curve leaving its usual shape (Ghanbari,
 * equation 3).
 */
#pragma once

#include "engine/sensors/sensor.h"

enum { CURVE_SIZES = 64 };

/* Miss ratios at evenly spaced sizes, up to the effective size. */
typedef struct {
    double at[CURVE_SIZES];
} SampledCurve;

/* Equation 3, for two or more `usual` curves. */
double curve_distance(const SampledCurve *curve, const SampledCurve *usual, size_t count);

/* NaN if the incident or the baseline has too few accesses. Adds to the evidence of `readings`. */
double miss_ratio_score(const SensorInput *input, const Accesses *trace, const Readings *readings);
