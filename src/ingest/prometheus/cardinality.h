/* ingest/prometheus/cardinality.h: which metrics a server has, how many series of each, and how
 * often they are scraped; all without reading their history. */
#pragma once

#include "config/config.h"
#include "ingest/prometheus/api.h"
#include "ingest/prometheus/server_metric.h"

typedef struct {
    GArray
        *metrics; /* ServerMetric, by name; without those that the profiles or the user leave out */
    TimeMs scrape_ms; /* of most series */
    /* Its labels' keys, with underscores for dots -> the key with dots, if it has one. NULL if it
     * does not tell. */
    GHashTable *keys;
} Cardinality;

/* A native histogram is listed as the _bucket, _count and _sum that a classic one would have.
 * Of the series that satisfy `matchers`, which may be NULL. Counts them at both ends of `range`. */
Cardinality *cardinality_fetch(Api *api, const Config *config, const char *matchers,
                               TimeRange range, Notices *gaps, GError **error);
void cardinality_free(Cardinality *cardinality);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cardinality, cardinality_free)

/* NULL if there is none whose name is `stem` and then `suffix`. */
const ServerMetric *cardinality_find(const Cardinality *cardinality, const char *stem,
                                     const char *suffix);
