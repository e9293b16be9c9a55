/* Leader clustering. Every labelled incident is a leader. Each other incident in turn joins its
 * nearest leader if that is near enough, and else becomes one.
 *
 * Leaders are filed under the series that moved most, and an incident is compared with the latest
 * few under each of its own, so its cost does not grow with the number of leaders. */
#include "engine/recall/clusters.h"

#include "engine/recall/similarity.h"

enum { FILING_SERIES = 4, SEARCHED_SERIES = 8, LEADERS_PER_SERIES = 64 };

/* This alike, two incidents are one problem even if culprit blamed different components. */
static const double NEAR_TWINS = 0.9;

typedef struct {
    const PastIncidents *past;
    GHashTable *by_series; /* GArray of the leaders' indexes */
    Probe *probe;
    const PastIncident **compared_with; /* per leader: the last, so that none is compared twice */
} Leaders;

/* Those under an entry's series and direction. Signatures start with what moved most. */
static GArray *leaders_under(Leaders *leaders, const Signature *signature, size_t index) {
    const SignatureEntry *entry = signature_entry(signature, index);
    void *series = GSIZE_TO_POINTER(2 * (size_t)entry->series + (entry->deviation > 0));
    GArray *filed = g_hash_table_lookup(leaders->by_series, series);
    if (!filed) {
        filed = g_array_new(false, false, sizeof(size_t));
        g_hash_table_insert(leaders->by_series, series, filed);
    }
    return filed;
}

static void leader_add(Leaders *leaders, size_t index) {
    const Signature *signature = past_incident_at(leaders->past, index)->signature;
    for (size_t i = 0; i < MIN(signature->len, FILING_SERIES); i++) {
        g_array_append_val(leaders_under(leaders, signature, i), index);
    }
}

/* 0 unless they are the same problem. */
static double likeness(const Leaders *leaders, const PastIncident *incident, size_t index) {
    const PastIncident *leader = past_incident_at(leaders->past, index);
    double similarity = probe_similarity(leaders->probe, leader->signature);
    bool blamed_apart =
        incident->suspect && leader->suspect && incident->suspect != leader->suspect;
    bool same = probe_confirms(leaders->probe, leader->signature, similarity) &&
                (!blamed_apart || similarity >= NEAR_TWINS);
    return same ? similarity : 0;
}

/* False if none is near enough. */
static bool leader_find(Leaders *leaders, const PastIncident *incident, size_t *nearest) {
    double best = 0;
    probe_aim(leaders->probe, incident->signature);
    for (size_t i = 0; i < MIN(incident->signature->len, SEARCHED_SERIES) && best < NEAR_TWINS;
         i++) {
        const GArray *filed = leaders_under(leaders, incident->signature, i);
        for (size_t n = filed->len - MIN(filed->len, LEADERS_PER_SERIES); n < filed->len; n++) {
            size_t leader = g_array_index(filed, size_t, n);
            if (leaders->compared_with[leader] == incident) {
                continue;
            }
            leaders->compared_with[leader] = incident;
            double similarity = likeness(leaders, incident, leader);
            if (similarity > best) {
                best = similarity;
                *nearest = leader;
            }
        }
    }
    return best > 0;
}

const PastIncident **past_incidents_cluster(const PastIncidents *past) {
    g_autoptr(GHashTable) by_label = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) by_series =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(Probe) probe = probe_new();
    g_autofree const PastIncident **compared_with = g_new0(const PastIncident *, past->len);
    Leaders leaders = {past, by_series, probe, compared_with};
    const PastIncident **firsts = g_new0(const PastIncident *, past->len);
    for (size_t i = 0; i < past->len; i++) {
        const PastIncident *incident = past_incident_at(past, i);
        char *label = incident->annotation.label;
        if (label) {
            const PastIncident *first = g_hash_table_lookup(by_label, label);
            firsts[i] = first ? first : incident;
            g_hash_table_insert(by_label, label, (PastIncident *)firsts[i]);
            leader_add(&leaders, i);
        }
    }
    for (size_t i = 0; i < past->len; i++) {
        const PastIncident *incident = past_incident_at(past, i);
        size_t leader = 0;
        if (firsts[i]) {
            continue;
        }
        const PastIncident *first =
            leader_find(&leaders, incident, &leader) ? firsts[leader] : NULL;
        if (first && (!incident->healthy || first->annotation.label)) {
            firsts[i] = first;
        } else if (!incident->healthy) {
            firsts[i] = incident;
            leader_add(&leaders, i);
        }
    }
    return firsts;
}
