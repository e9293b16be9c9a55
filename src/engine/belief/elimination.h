/* engine/belief/elimination.h: exact posteriors by variable elimination. */
#pragma once

#include "engine/belief/ordering.h"

/* `graph` has no ORs, and `ordering` is its own. Fills `probability` for the first `count`
 * variables. False if every state is impossible. */
bool elimination_run(const FactorGraph *graph, const Ordering *ordering, size_t count,
                     double *probability);
