/* engine/sensors/miss_ratio_curve.h: an LRU cache's miss ratio at every size, from one pass. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Not thread-safe. */
typedef struct MissRatioCurve MissRatioCurve;

/* Follows at most `max_keys` keys, 2 or more; beyond that it samples, and the curve is an estimate.
 */
MissRatioCurve *miss_ratio_curve_new(size_t max_keys);
void miss_ratio_curve_free(MissRatioCurve *curve);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MissRatioCurve, miss_ratio_curve_free)

/* `key` must be a good hash: its value decides whether it is sampled. */
void miss_ratio_curve_access(MissRatioCurve *curve, uint64_t key);

/* In [0, 1]; NaN before the first access. Linear in the keys followed. */
double miss_ratio_curve_at(const MissRatioCurve *curve, size_t cache_size);

typedef struct {
    uint64_t accesses;
    uint64_t keys;     /* distinct; an estimate if sampled */
    uint64_t sampling; /* it follows one key in this many: 1 while it is exact */
} TraceSize;

TraceSize miss_ratio_curve_trace(const MissRatioCurve *curve);
