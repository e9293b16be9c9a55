/* Factors hold logarithms, so that thousands of strong findings cannot underflow and an
 * impossible state is exactly minus infinity. Linear in the size of the network. */
#include "engine/belief/factor_graph.h"

#include <math.h>

/* In deviations. Further out the square would overflow and call the finding impossible. */
static const double MAX_DISTANCE = 1e100;

static FactorGraph *graph_new(size_t variable_count) {
    FactorGraph *graph = g_new(FactorGraph, 1);
    *graph = (FactorGraph){
        .variable_count = variable_count,
        .tables = g_array_new(false, false, sizeof(TableFactor)),
        .ors = g_array_new(false, false, sizeof(OrFactor)),
        .variables = g_array_sized_new(false, false, sizeof(NodeId), 1),
        .values = g_array_new(false, false, sizeof(double)),
        .causes = g_array_new(false, false, sizeof(OrParent)),
    };
    return graph;
}

void factor_graph_free(FactorGraph *graph) {
    if (graph) {
        g_array_unref(graph->tables);
        g_array_unref(graph->ors);
        g_array_unref(graph->variables);
        g_array_unref(graph->values);
        g_array_unref(graph->causes);
        g_free(graph);
    }
}

/* Returns its values, for the caller to fill before the next table is added. */
static double *add_table(FactorGraph *graph, const NodeId *variables, size_t count) {
    TableFactor table = {graph->variables->len, count, graph->values->len};
    g_array_append_val(graph->tables, table);
    g_array_append_vals(graph->variables, variables, (guint)count);
    g_array_set_size(graph->values, graph->values->len + (1U << count));
    return &g_array_index(graph->values, double, table.first_value);
}

static void add_single(FactorGraph *graph, NodeId variable, double if_false, double if_true) {
    double *values = add_table(graph, &variable, 1);
    values[0] = if_false;
    values[1] = if_true;
}

static double log_complement(double log_probability) {
    return log(-expm1(log_probability));
}

static double log_likelihood(const Node *node, size_t row, double value) {
    if (node->kind == NODE_GAUSSIAN) {
        Gaussian gaussian = node->gaussians[row];
        double distance = fmin(fabs(value - gaussian.mean) / gaussian.deviation, MAX_DISTANCE);
        return -0.5 * distance * distance - log(gaussian.deviation);
    }
    Beta beta = node->rows[row];
    return log((value != 0 ? beta.true_count : beta.false_count) /
               (beta.true_count + beta.false_count));
}

/* A table node or an observed Gaussian leaf. */
static void add_rows(FactorGraph *graph, NodeId id, const Node *node, const double *observed) {
    NodeId variables[32];
    size_t row_bits[32] = {0}; /* per variable: the parents that it is */
    size_t count = 0;
    size_t fixed_row = 0;
    for (size_t i = 0; i < node->parent_count; i++) {
        NodeId parent = node->parents[i];
        if (!isnan(observed[parent])) {
            fixed_row |= (size_t)(observed[parent] != 0) << i;
            continue;
        }
        size_t slot = 0;
        while (slot < count && variables[slot] != parent) {
            slot++;
        }
        variables[slot] = parent;
        row_bits[slot] |= (size_t)1 << i;
        count = MAX(count, slot + 1);
    }
    bool hidden = isnan(observed[id]);
    variables[count] = id;
    double *values = add_table(graph, variables, count + hidden);
    size_t size = (size_t)1 << (count + hidden);
    double largest = -INFINITY;
    for (size_t state = 0; state < size; state++) {
        size_t row = fixed_row;
        for (size_t slot = 0; slot < count; slot++) {
            row |= (state >> slot & 1) ? row_bits[slot] : 0;
        }
        values[state] = log_likelihood(node, row, hidden ? (double)(state >> count) : observed[id]);
        largest = fmax(largest, values[state]);
    }
    /* A huge constant would swallow the digits of every factor that it is added to. */
    for (size_t state = 0; isfinite(largest) && state < size; state++) {
        values[state] -= largest;
    }
}

static void add_noisy_or(FactorGraph *graph, NodeId id, const Node *node, const double *observed) {
    OrFactor factor = {id, graph->causes->len, 0, log1p(-node->leak)};
    for (size_t i = 0; i < node->parent_count; i++) {
        OrParent cause = {node->parents[i], node->strengths[i]};
        if (!isnan(observed[cause.parent])) {
            factor.log_quiet += observed[cause.parent] != 0 ? log1p(-cause.strength) : 0;
        } else if (observed[id] == 0) {
            /* A false child says that every cause failed, each on its own. */
            add_single(graph, cause.parent, 0, log1p(-cause.strength));
        } else if (cause.strength > 0) {
            g_array_append_val(graph->causes, cause);
            factor.cause_count++;
        }
    }
    if (factor.cause_count > 0) {
        g_array_append_val(graph->ors, factor);
    } else {
        add_single(graph, id, factor.log_quiet, log_complement(factor.log_quiet));
    }
    if (!isnan(observed[id])) {
        add_single(graph, id, observed[id] == 0 ? 0 : -INFINITY, observed[id] == 0 ? -INFINITY : 0);
    }
}

FactorGraph *factor_graph_new(const Network *network, const double *observed) {
    FactorGraph *graph = graph_new(network_node_count(network));
    for (NodeId id = 0; id < graph->variable_count; id++) {
        const Node *node = network_node(network, id);
        if (node->kind == NODE_NOISY_OR) {
            add_noisy_or(graph, id, node, observed);
        } else if (node->kind == NODE_TABLE || !isnan(observed[id])) {
            add_rows(graph, id, node, observed);
        }
    }
    return graph;
}

static int compare_ranks(const void *a, const void *b, void *data) {
    const uint32_t *rank = data;
    uint32_t left = rank[((const OrParent *)a)->parent];
    uint32_t right = rank[((const OrParent *)b)->parent];
    return (left > right) - (left < right);
}

/* Link i is true if the leak or one of the first i causes took effect; the last is the child. */
static void add_chain(FactorGraph *graph, const OrFactor *factor, const OrParent *causes) {
    NodeId previous = 0;
    for (size_t i = 0; i < factor->cause_count; i++) {
        NodeId link = i + 1 < factor->cause_count ? (NodeId)graph->variable_count++ : factor->child;
        double *values = add_table(graph, (NodeId[]){link, causes[i].parent, previous}, i ? 3 : 2);
        values[0] = i ? 0 : factor->log_quiet;
        values[1] = i ? -INFINITY : log_complement(values[0]);
        values[2] = values[0] + log1p(-causes[i].strength);
        values[3] = log_complement(values[2]);
        if (i) {
            values[4] = values[6] = -INFINITY;
            values[5] = values[7] = 0;
        }
        previous = link;
    }
}

FactorGraph *factor_graph_chain_ors(const FactorGraph *graph, const uint32_t *rank) {
    FactorGraph *chained = graph_new(graph->variable_count);
    g_array_append_vals(chained->tables, graph->tables->data, graph->tables->len);
    g_array_append_vals(chained->variables, graph->variables->data, graph->variables->len);
    g_array_append_vals(chained->values, graph->values->data, graph->values->len);
    g_autoptr(GArray) causes = g_array_new(false, false, sizeof(OrParent));
    for (size_t i = 0; i < graph->ors->len; i++) {
        const OrFactor *factor = &g_array_index(graph->ors, OrFactor, i);
        g_array_set_size(causes, 0);
        g_array_append_vals(causes, factor_causes(graph, factor), (guint)factor->cause_count);
        g_array_sort_with_data(causes, compare_ranks, (void *)rank);
        add_chain(chained, factor, &g_array_index(causes, OrParent, 0));
    }
    return chained;
}
