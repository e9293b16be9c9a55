/* A harmful change is one more way for a fault to start, and a likelier one than chance. It has no
 * leaf of its own: it is believed only as far as its component's sensors ask for a fault, so a
 * deploy to a component that is well, or that only waits for another, stays at or below its prior.
 */
#include "engine/belief/environment.h"

/* The chance that a change does harm, when its timing fits an incident's onset perfectly. */
static const double HARMFUL = 0.15;

/* CPU, memory, disk, network, code. */
static const double CODE_EFFECTS[PART_COUNT] = {0.15, 0.15, 0.05, 0.03, 0.8};
static const double JOB_EFFECTS[PART_COUNT] = {0.5, 0.2, 0.5, 0.2, 0.1};
static const double ANY_EFFECTS[PART_COUNT] = {0.2, 0.2, 0.2, 0.15, 0.6};

Environment environment_draft(Draft *draft, const GArray *suspicions, const CallGraph *graph,
                              size_t component) {
    Environment environment = {NO_NODE, ANY_EFFECTS};
    double highest = 0;
    for (guint i = 0; i < suspicions->len; i++) {
        const Suspicion *found = &g_array_index(suspicions, Suspicion, i);
        ChangeKind kind = found->change->kind;
        if (suspicion_on(found, graph, component) > highest) {
            highest = suspicion_on(found, graph, component);
            environment.effects = kind == CHANGE_DEPLOY ? CODE_EFFECTS
                                  : kind == CHANGE_JOB  ? JOB_EFFECTS
                                                        : ANY_EFFECTS;
        }
    }
    if (highest > 0) {
        environment.node =
            draft_prior(draft, graph->components[component].name, "environment", HARMFUL * highest);
    }
    return environment;
}
