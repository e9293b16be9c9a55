/* An incident's own signature blurs problems that follow one another. So each epoch takes the label
 * of the nearest labelled incident, if that is near enough, and a run of one label is a phase. */
#include "engine/recall/phases.h"

#include "base/names.h"
#include "engine/recall/similarity.h"

/* One epoch is noisy, and a problem's first and last are not typical of it. */
enum { LEAST_RUN = 4 };

/* Interned; NULL if none is near enough. */
static const char *nearest_label(const GPtrArray *labelled, const Probe *probe) {
    const char *label = NULL;
    double best = 0;
    for (size_t i = 0; i < labelled->len; i++) {
        const PastIncident *stored = g_ptr_array_index(labelled, i);
        double similarity = probe_similarity(probe, stored->signature);
        if (similarity > best && probe_confirms(probe, stored->signature, similarity)) {
            best = similarity;
            label = stored->annotation.label;
        }
    }
    return label ? name_intern(label) : NULL;
}

GArray *phases_find(const PastIncidents *past, const PastIncident *incident, const GArray *epochs) {
    g_autoptr(GPtrArray) labelled = g_ptr_array_new();
    g_autoptr(GPtrArray) precedents = past_incidents_precedents(past, incident);
    for (size_t i = 0; i < precedents->len; i++) {
        const PastIncident *stored = precedents->pdata[i];
        if (stored->annotation.label) {
            g_ptr_array_add(labelled, (PastIncident *)stored);
        }
    }
    g_autoptr(Probe) probe = probe_new();
    GArray *phases = g_array_new(false, false, sizeof(Phase));
    const char *latest = NULL; /* the label of the last phase */
    Phase run = {0};
    size_t length = 0;
    for (size_t i = 0; i < epochs->len; i++) {
        const EpochSignature *epoch = &g_array_index(epochs, EpochSignature, i);
        probe_aim(probe, epoch->signature);
        const char *label = nearest_label(labelled, probe);
        if (label != run.label) {
            run = (Phase){epoch->start, label};
            length = 0;
        }
        if (++length == LEAST_RUN && label && label != latest) {
            g_array_append_val(phases, run);
            latest = label;
        }
    }
    return phases->len > 1 ? phases : g_array_set_size(phases, 0);
}
