/* support/typed_series.h: small observations, written out in a test. */
#pragma once

#include "engine/system/observations.h"

/* Each of the NULL-terminated `rows` is a series: "latency_ms: 10 12 - 900", where "-" is
 * missing. Epochs are a minute apart, from time 0. */
Observations *observations_typed(const char *const *rows);

#define OBSERVATIONS(...) observations_typed((const char *const[]){__VA_ARGS__, NULL})
