/* engine/sensors/load_mix.h: the kinds of request changing their shares. */
#pragma once

#include "engine/sensors/sensor.h"

/* Each of `series` counts one kind of request; replicas are added up. NaN with fewer than two
 * kinds, or without requests. Adds to the evidence of `readings`. */
double load_mix_score(const SensorInput *input, IndexList series, const Readings *readings);
