/* store/learned_bounds.h: the bounds that an SLO had learned when an incident of it opened.
 *
 * Each function needs an open transaction. */
#pragma once

#include "base/time.h"
#include "store/sql.h"

/* `bounds` are HeldBounds. Does nothing if the incident has some already. */
void learned_bounds_keep(Store *store, uint64_t incident, const GArray *bounds);

/* Of HeldBound, the latest last: those of the incidents that are open, or that fill so much of
 * `window` that a bound learned from it would take them for normal. */
GArray *learned_bounds_in_force(Store *store, const char *instance, TimeRange window);
