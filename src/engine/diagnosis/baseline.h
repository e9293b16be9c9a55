/* engine/diagnosis/baseline.h: the healthy epochs that an incident is compared with. */
#pragma once

#include "engine/slo/objective.h"

/* The epochs that any baseline may draw on. `states` is the worst over all SLOs, or NULL if there
 * is none; `avoided` holds TimeRanges, such as maintenance and incidents. */
EpochSet baseline_candidates(const Frame *frame, const EpochState *states, const GArray *avoided);

/* Those of `candidates` that overlap `range`: a view, not to be cleared. */
EpochSet baseline_within(const Frame *frame, const EpochSet *candidates, TimeRange range);

/* Leaves only the hours next to the incident, for when earlier days show the rest of the cycle. */
void baseline_shorten(const Frame *frame, EpochSet *baseline, TimeRange incident);

/* How long before `time` the clocks of `zone` showed the same, so many days earlier. Here and
 * below, `zone` may be NULL for UTC. */
TimeMs baseline_days_back(TimeMs time, int days, GTimeZone *zone);

/* The incident's hours, and a little on either side, `shift` before it. */
TimeRange baseline_same_hours(TimeRange incident, TimeMs shift);

enum { BASELINE_EARLIER_WINDOWS = 4 };

/* What a source should fetch of earlier days, the most useful first, for a baseline that follows
 * daily and weekly cycles. Any of them may be left out. */
void baseline_earlier_windows(TimeRange incident, GTimeZone *zone,
                              TimeRange windows[BASELINE_EARLIER_WINDOWS]);

/* Keeps a margin around the incident, since a fault starts before its mark and ends after it.
 * `vouched` is whether an SLO says that the candidates are healthy. May be empty. */
EpochSet baseline_choose(const Frame *frame, const EpochSet *candidates, TimeRange incident,
                         bool vouched);
