/* Clusters are told by the labels of `up`: on other series, `cluster` may be a database's. */
#include "ingest/prometheus/other_clusters.h"

#include "ingest/prometheus/matchers.h"

static const char *const KEYS[] = {"cluster", "k8s_cluster_name", "cluster_name"};

char *other_clusters_exclude(Api *api, const GPtrArray *selectors, TimeRange range) {
    for (size_t i = 0; i < G_N_ELEMENTS(KEYS); i++) {
        const char *own = selectors_fixed_value(selectors, KEYS[i]);
        g_autoptr(GPtrArray) all = own ? api_label_values(api, KEYS[i], "up", range, NULL) : NULL;
        guint place = 0;
        if (all && all->len > 1 &&
            g_ptr_array_find_with_equal_func(all, own, g_str_equal, &place)) {
            g_ptr_array_remove_index(all, place);
            return promql_among(KEYS[i], (const char *const *)all->pdata, all->len, true);
        }
    }
    return NULL;
}
