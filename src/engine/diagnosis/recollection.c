#include "engine/diagnosis/recollection.h"

#include "engine/recall/signing.h"

GArray *diagnosis_recollect(Diagnosis *diagnosis, const Situation *situation,
                            const DiagnoseOptions *options) {
    GArray *precedents = g_array_new(false, false, sizeof(Precedent));
    if (!options->memory) {
        return precedents;
    }
    g_array_unref(diagnosis->signature);
    diagnosis->signature =
        signature_of_incident(situation->input, situation->readings, options->aliases);
    g_array_unref(diagnosis->epochs);
    diagnosis->epochs = signatures_of_epochs(situation->input, situation->readings,
                                             options->aliases, MOST_SIGNED_EPOCHS);
    diagnosis_recall(diagnosis, options->memory);
    const GArray *similar = diagnosis->recollection.similar;
    for (size_t i = 0; i < similar->len; i++) {
        const Match *match = &g_array_index(similar, Match, i);
        const char *component = match->annotation.component;
        Precedent precedent = {.similarity = match->similarity};
        if (component &&
            call_graph_find(situation->input->graph, component, &precedent.component)) {
            g_array_append_val(precedents, precedent);
        }
    }
    return precedents;
}
