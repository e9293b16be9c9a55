/* engine/slo/incidents.h: from violating epochs to incidents that do not flap. */
#pragma once

#include "engine/slo/objective.h"

typedef struct {
    TimeMs min_length_ms;    /* less violation than this is no incident; 0 to scale with the step */
    TimeMs tolerated_gap_ms; /* a recovery this short does not end one; 0 likewise */
} IncidentOptions;

/* The options' tolerated gap, or the default for this step. */
TimeMs incidents_tolerated_gap(const IncidentOptions *options, TimeMs step_ms);

/* TimeRanges in order, each from the start of its first violating epoch to the end of its last. */
GArray *incidents_find(const Frame *frame, const EpochState *states,
                       const IncidentOptions *options);

/* A violation too brief to be one of `incidents` that the user should still hear of: the last, if
 * there is no incident at all, or if the data ends in it, as when trouble has just begun.
 * Otherwise empty. */
TimeRange incidents_near_miss(const Frame *frame, const EpochState *states,
                              const GArray *incidents);
