/* engine/recall/merges.h: keeping past signatures valid as log templates are merged into broader
 * ones. */
#pragma once

#include "engine/recall/past_incidents.h"
#include "engine/system/observations.h"

/* Where a past signature counts a template that `observations` have as part of another, it is made
 * to count that one. */
void past_incidents_follow_merges(PastIncidents *past, const Observations *observations);
