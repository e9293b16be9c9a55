/* ingest/prometheus/scope.h: narrowing the search to a service and what it depends on. */
#pragma once

#include "ingest/prometheus/fetch_plan.h"

/* What `pulls` return near both ends of the planner's range, as observations: enough to tell the
 * components, the calls and the hosts. If `found` is given, it gets each pull's tracks. */
Observations *scope_preview(const Planner *planner, const GPtrArray *pulls, GPtrArray *found,
                            GError **error);

/* Limits `pulls` to the config's service, all that it calls, and their hosts. Fills `components`
 * with the interned names of those. */
bool scope_narrow(const Planner *planner, GPtrArray *pulls, GPtrArray *components, GError **error);
