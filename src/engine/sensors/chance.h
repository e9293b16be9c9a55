/* engine/sensors/chance.h: how high a component's series score in healthy windows too. */
#pragma once

#include "engine/sensors/sensor.h"

/* Under this, a score needs no allowance. */
#define SCORE_BY_CHANCE 2.0

/* Whether the series has a score, and is neither a count of log messages nor a confidence. */
bool series_is_judged(const SensorInput *input, size_t series);

/* Multiplies the entries of the component's series in `allowances` by what their scores must be
 * divided by, so that healthy windows seldom pass SCORE_BY_CHANCE. */
void chance_allow(const SensorInput *input, const Component *component, float *allowances);
