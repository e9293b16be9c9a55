/* engine/belief/spread.h: the nodes through which trouble spreads along the calls. */
#pragma once

#include "engine/belief/causes.h"

/* Sets each component's `affected`, `seems` and `waiting`. */
void spread_draft(Draft *draft, const Situation *situation, CauseNodes *nodes);
