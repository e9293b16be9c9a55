/* ingest/prometheus/other_clusters.h: one cluster of several that share a server. Their workloads
 * have the same names, so another's fault would be blamed for this one's broken SLO. */
#pragma once

#include "ingest/prometheus/api.h"

/* If all `selectors`, which are of Selector, fix one cluster that has scrape targets: matchers that
 * leave out the server's other clusters. Else NULL. The caller frees them. */
char *other_clusters_exclude(Api *api, const GPtrArray *selectors, TimeRange range);
