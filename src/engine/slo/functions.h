/* engine/slo/functions.h: PromQL's functions, on sets of terms.
 *
 * Each takes an array of at least one Term, and returns another that the caller frees, or NULL
 * after an error. The terms belong to the pool. */
#pragma once

#include "engine/slo/matching.h"

/* sum by (a) (x) */
GPtrArray *terms_aggregate(TermPool *pool, Aggregate aggregate, const Grouping *grouping,
                           const GPtrArray *terms, GError **error);

/* max_over_time(x[5m]). The mean of a counter's rates is its rate(x[5m]). */
GPtrArray *terms_over_time(TermPool *pool, Aggregate aggregate, TimeMs window_ms,
                           const GPtrArray *terms, GError **error);

/* increase(x[5m]), from rate(x[5m]). */
GPtrArray *terms_increase(TermPool *pool, TimeMs window_ms, const GPtrArray *rates);

/* histogram_quantile(0.95, x) */
GPtrArray *terms_quantile(TermPool *pool, double fraction, const GPtrArray *buckets,
                          GError **error);

/* x or y: the value of x, and where it has none, that of y. */
GPtrArray *terms_or(TermPool *pool, const GPtrArray *left, const GPtrArray *right, GError **error);
