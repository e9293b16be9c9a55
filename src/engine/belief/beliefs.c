#include "engine/belief/beliefs.h"

#include "engine/belief/effects.h"
#include "engine/belief/spread.h"

void beliefs_clear(Beliefs *beliefs) {
    g_clear_pointer(&beliefs->origins, g_free);
}

Imprints *beliefs_draft(Draft *draft, const Situation *situation, CauseNodes *nodes) {
    *nodes = causes_draft(draft, situation);
    spread_draft(draft, situation, nodes);
    Imprints *imprints = imprints_draft(draft, situation, nodes);
    effects_draft(draft, situation, nodes, imprints);
    return imprints;
}

bool beliefs_infer(const Situation *situation, Beliefs *beliefs, GError **error) {
    g_auto(Draft) draft = draft_new();
    g_auto(CauseNodes) nodes = {0};
    g_autoptr(Imprints) imprints = beliefs_draft(&draft, situation, &nodes);
    g_auto(Posterior) posterior = {0};
    if (!network_infer(draft.network, (const Finding *)(void *)draft.findings->data,
                       draft.findings->len, &posterior, error)) {
        return false;
    }
    size_t count = situation->input->graph->count;
    *beliefs = (Beliefs){g_new(OriginBelief, count),
                         nodes.workload == NO_NODE ? 0 : posterior.probability[nodes.workload],
                         posterior.exact, imprints_lesson_count(imprints)};
    for (size_t c = 0; c < count; c++) {
        beliefs->origins[c].faulty = posterior.probability[nodes.components[c].faulty];
        beliefs->origins[c].taught = imprints_belief(imprints, c, &posterior);
        NodeId environment = nodes.components[c].environment;
        beliefs->origins[c].environment =
            environment == NO_NODE
                ? 0
                : MIN(posterior.probability[environment], beliefs->origins[c].faulty);
        for (Part part = 0; part < PART_COUNT; part++) {
            beliefs->origins[c].parts[part] =
                posterior.probability[nodes.components[c].origins[part]];
        }
    }
    return true;
}
