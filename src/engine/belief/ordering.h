/* engine/belief/ordering.h: the order in which to eliminate variables, and the tree that it makes.
 */
#pragma once

#include "engine/belief/factor_graph.h"

/* The most entries that the tables of an exact answer may have together: 64 MB, and about a tenth
 * of a second. A denser graph gets an approximate answer. */
enum { MAX_TABLE_ENTRIES_LOG2 = 23, MAX_TABLE_ENTRIES = 1 << MAX_TABLE_ENTRIES_LOG2 };

/* Step s eliminates one variable. Its clique is that variable and its neighbours at the time,
 * given as steps in ascending order: s comes first, and s's parent in the tree second. */
typedef struct {
    size_t step_count;
    uint32_t *step_of;    /* per variable */
    size_t *clique_start; /* per step, and one more: where its clique begins in `cliques` */
    uint32_t *cliques;
} Ordering;

/* NULL if the graph is too dense. An OR counts as an edge from its child to each cause. */
Ordering *ordering_new(const FactorGraph *factors);
void ordering_free(Ordering *ordering);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ordering, ordering_free)

/* A number per variable, such that those of every subtree are consecutive. The caller frees it. */
uint32_t *ordering_tree_ranks(const Ordering *ordering);

static inline size_t ordering_clique_size(const Ordering *ordering, size_t step) {
    return ordering->clique_start[step + 1] - ordering->clique_start[step];
}

static inline const uint32_t *ordering_clique(const Ordering *ordering, size_t step) {
    return ordering->cliques + ordering->clique_start[step];
}
