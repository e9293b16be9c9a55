/* engine/belief/beliefs.h: where an incident started, by a network generated from the call graph.
 */
#pragma once

#include "engine/belief/imprints.h"

typedef struct {
    double faulty; /* the posterior that a fault started here, in any part */
    double parts[PART_COUNT];
    double environment; /* that a change to it, such as a deploy, is the cause */
    double taught;      /* that it is a fault which lessons have shown there */
} OriginBelief;

typedef struct {
    OriginBelief *origins; /* per component */
    double workload;       /* the posterior that the load changed */
    bool exact;
    size_t lesson_count; /* that it was trained on */
} Beliefs;

void beliefs_clear(Beliefs *beliefs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Beliefs, beliefs_clear)

/* The network that beliefs_infer asks. The caller frees what is returned, and `nodes`. */
Imprints *beliefs_draft(Draft *draft, const Situation *situation, CauseNodes *nodes);

bool beliefs_infer(const Situation *situation, Beliefs *beliefs, GError **error);
