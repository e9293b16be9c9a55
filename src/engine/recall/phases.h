/* engine/recall/phases.h: an incident that was one known problem at first, and another later. */
#pragma once

#include "engine/recall/past_incidents.h"

typedef struct {
    TimeMs start;
    const char *label; /* interned */
} Phase;

/* Of Phase, in order of time; empty unless there are several. `epochs` are the EpochSignatures of
 * `incident`. Cost: a pass over the labelled incidents per epoch. The caller frees it. */
GArray *phases_find(const PastIncidents *past, const PastIncident *incident, const GArray *epochs);
