/* ingest/prometheus/fetch_plan.h: from cardinalities to the pulls that fetch what may be evidence.
 */
#pragma once

#include "ingest/prometheus/cardinality.h"
#include "ingest/prometheus/pull.h"

typedef struct {
    Api *api;
    const Config *config;
    TimeRange range; /* in which to look at the series */
    Notices *gaps;
} Planner;

/* A pull for each metric: a counter's rate, a histogram's quantile, a gauge. A metric is aggregated
 * as its profile says; without one, only if it has many series. `matchers` may be NULL. */
GPtrArray *plan_pulls(const Planner *planner, const Cardinality *cardinality, const char *matchers);

/* Brings the series that they return down to `most`: the largest metrics lose their replicas, and
 * then are left out. Puts the rest in the order in which a deadline should find them. */
void plan_fit(const Planner *planner, GPtrArray *pulls, size_t most);

/* "3 metrics were left out (a, b, c): why". `names` holds strings, and may be empty. */
void gaps_add(Notices *gaps, const GPtrArray *names, const char *why);
