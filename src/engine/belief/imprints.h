/* engine/belief/imprints.h: what lessons add to a generated network: the signals in which each
 * taught fault showed, and those that fire when nothing is wrong. */
#pragma once

#include "engine/belief/causes.h"
#include "engine/belief/lesson.h"

typedef struct Imprints Imprints;

/* Adds a node per taught fault. A lesson about a component that the graph lacks is passed over. */
Imprints *imprints_draft(Draft *draft, const Situation *situation, const CauseNodes *nodes);
void imprints_free(Imprints *imprints);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Imprints, imprints_free)

/* One component's signal, with the strengths that it has untrained. */
typedef struct {
    size_t component;
    const char *what;
    bool is_resource;
    bool notable; /* in the incident at hand */
    double origins[PART_COUNT];
    double leak;
} SignalCauses;

/* Trains the strengths in `signal`, and adds the causes that were learned to the next effect. */
void imprints_apply(Imprints *imprints, Draft *draft, SignalCauses *signal);

size_t imprints_lesson_count(const Imprints *imprints);

/* That the component has a taught fault, which shows as it did then. */
double imprints_belief(const Imprints *imprints, size_t component, const Posterior *posterior);

/* An arc that lessons changed or added. */
typedef struct {
    NodeId from;
    const char *to; /* interned: a node's name */
    double prior;
    size_t lessons;
} TaughtArc;

const GArray *imprints_arcs(const Imprints *imprints);
