/* engine/sensors/pair.h: two series' relation in the baseline, and whether it holds in the
 * incident. */
#pragma once

#include "engine/sensors/mixture.h"
#include "engine/sensors/sensor.h"

/* A pair that is less fit has no relation to speak of. */
#define PAIR_LEAST_FITNESS 0.5

/* With fewer epochs there is no fit, and more are sampled evenly. */
enum { PAIR_LEAST_EPOCHS = 24, PAIR_MOST_EPOCHS = 256 };

typedef struct {
    size_t x; /* series */
    size_t y;
    Mixture mixture;
    double fitness;
    size_t count; /* of the points that it was fitted to */
} Pair;

Pair pair_fit(const SensorInput *input, size_t x, size_t y);

/* Whether a fit pair lies outside its mixture for most of the incident. */
bool pair_is_violated(const SensorInput *input, const Pair *pair);

/* How far x lies from what y predicts during the incident, in deviations; negative if below. NaN
 * if the pair is not fit, or has no values then. */
double pair_residual(const SensorInput *input, const Pair *pair);

/* Fills `values` with a series at up to PAIR_MOST_EPOCHS of `epochs`, and returns how many. */
size_t pair_sample(const Frame *frame, size_t series, const EpochSet *epochs, float *values);
