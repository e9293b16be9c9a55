/* engine/sensors/correlation.h: series that leave their usual relation to others (Ghanbari, section
 * 4). */
#pragma once

#include "engine/sensors/sensor.h"

/* For each of `members`, in ascending order, how far it lies from what its partners predict, in
 * deviations: negative if below, and NaN if it has no fit partner. The caller frees the result. */
double *correlation_residuals(const SensorInput *input, IndexList members);

typedef struct {
    size_t pairs;       /* that were tried */
    size_t fit;         /* of those */
    size_t violated;    /* of those */
    size_t *per_series; /* the violated pairs that each is in */
} Violations;

/* Over each series' partners or, unless `screened`, over all pairs. Uses only the observations,
 * epochs and shifts of `input`. */
Violations violations_count(const SensorInput *input, bool screened);
void violations_clear(Violations *violations);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Violations, violations_clear)
