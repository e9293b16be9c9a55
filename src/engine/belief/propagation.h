/* engine/belief/propagation.h: approximate posteriors, for a graph too dense for elimination. */
#pragma once

#include "engine/belief/factor_graph.h"

/* Fills `probability` for every variable. Deterministic, and exact on a graph without loops.
 * False if the factors rule out both states of some variable. */
bool propagation_run(const FactorGraph *graph, double *probability);
