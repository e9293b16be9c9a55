/* engine/belief/factor_graph.h: a network with its findings put in, as a product of factors.
 *
 * Variable i is node i. A node that was observed, or is a Gaussian leaf, keeps its number but
 * drops out of the other nodes' factors. */
#pragma once

#include "engine/belief/network.h"

/* 2^variable_count logarithms, where bit i of the index is the state of variable i. */
typedef struct {
    size_t first_variable;
    size_t variable_count;
    size_t first_value;
} TableFactor;

/* P(child is false) = exp(log_quiet) * product over true causes of (1 - strength). */
typedef struct {
    NodeId child;
    size_t first_cause;
    size_t cause_count; /* at least 1 */
    double log_quiet;
} OrFactor;

typedef struct {
    size_t variable_count;
    GArray *tables;    /* TableFactor */
    GArray *ors;       /* OrFactor */
    GArray *variables; /* NodeId, of the tables; none twice in one */
    GArray *values;    /* double, of the tables */
    GArray *causes;    /* OrParent, of the ORs */
} FactorGraph;

/* `observed` has a value per node, NaN where there is none. */
FactorGraph *factor_graph_new(const Network *network, const double *observed);
void factor_graph_free(FactorGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FactorGraph, factor_graph_free)

/* Turns every OR into a chain of tables of three variables, adding one variable per link. The
 * chain takes the causes in ascending `rank`, which has an entry per variable. */
FactorGraph *factor_graph_chain_ors(const FactorGraph *graph, const uint32_t *rank);

static inline const NodeId *factor_variables(const FactorGraph *graph, const TableFactor *table) {
    return (const NodeId *)(void *)graph->variables->data + table->first_variable;
}

static inline const double *factor_values(const FactorGraph *graph, const TableFactor *table) {
    return &g_array_index(graph->values, double, table->first_value);
}

static inline const OrParent *factor_causes(const FactorGraph *graph, const OrFactor *factor) {
    return &g_array_index(graph->causes, OrParent, factor->first_cause);
}
