#include "engine/system/observations.h"

#include "engine/system/requests.h"
#include "engine/traces/trace_digest.h"

Observations *observations_new_empty(void) {
    Observations *observations = g_new0(Observations, 1);
    observations->changes = changes_new();
    observations->access_traces = g_ptr_array_new_with_free_func((GDestroyNotify)accesses_free);
    observations->calls = topology_new();
    observations->requests = request_families_new();
    observations->placements = g_array_new(false, false, sizeof(Placement));
    observations->originals = g_hash_table_new(NULL, NULL);
    observations->blind_spots = blind_spots_new();
    return observations;
}

void observations_free(Observations *observations) {
    if (observations) {
        frame_free(observations->frame);
        g_free(observations->meanings);
        log_digest_free(observations->logs);
        trace_digest_free(observations->spans);
        g_array_unref(observations->changes);
        g_ptr_array_unref(observations->access_traces);
        topology_free(observations->calls);
        g_ptr_array_unref(observations->requests);
        g_array_unref(observations->placements);
        g_hash_table_unref(observations->originals);
        g_array_unref(observations->blind_spots);
        g_free(observations);
    }
}

const Occurrences *observations_messages(const Observations *observations, size_t series) {
    if (!observations->logs) {
        return NULL;
    }
    const GPtrArray *all = observations->logs->occurrences;
    size_t first = frame_series_count(observations->frame) - all->len;
    return series >= first ? all->pdata[series - first] : NULL;
}
