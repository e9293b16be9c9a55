/* A noisy-OR of n causes is a chain of n small tables, but a chain in an arbitrary order ties
 * distant parts of the graph together and makes it dense. So variables are ordered twice: first
 * with each OR as a mere star, which shows the graph's own tree; then with the chains laid along
 * that tree, where each enters and leaves any subtree only once. */
#include "engine/belief/inference.h"

#include <math.h>

#include "base/error.h"
#include "engine/belief/elimination.h"

void posterior_clear(Posterior *posterior) {
    g_clear_pointer(&posterior->probability, g_free);
}

/* False if a node is found to have two values. */
static bool observe(const Finding *findings, size_t finding_count, double *observed,
                    size_t node_count) {
    for (size_t node = 0; node < node_count; node++) {
        observed[node] = NAN;
    }
    for (const Finding *finding = findings; finding_count-- > 0; finding++) {
        g_assert(finding->node < node_count);
        if (!isnan(observed[finding->node]) && observed[finding->node] != finding->value) {
            return false;
        }
        observed[finding->node] = finding->value;
    }
    return true;
}

static bool impossible(GError **error) {
    return error_set(error, ERROR_INPUT,
                     "the belief network holds these findings to be impossible together; "
                     "drop one, or soften a probability of exactly 0 or 1");
}

static bool solve(const Network *network, const double *observed, Posterior *posterior,
                  GError **error) {
    g_autoptr(FactorGraph) graph = factor_graph_new(network, observed);
    g_autoptr(Ordering) stars = ordering_new(graph);
    g_autofree uint32_t *ranks = stars ? ordering_tree_ranks(stars) : NULL;
    g_autoptr(FactorGraph) chained = stars ? factor_graph_chain_ors(graph, ranks) : NULL;
    g_autoptr(Ordering) ordering = stars ? ordering_new(chained) : NULL;
    if (!ordering) {
        return error_set(error, ERROR_LIMIT,
                         "the belief network is too dense for an exact answer; remove some of its "
                         "arcs, or leave out \"network:\"");
    }
    return elimination_run(chained, ordering, graph->variable_count, posterior->probability) ||
           impossible(error);
}

bool network_infer(const Network *network, const Finding *findings, size_t finding_count,
                   Posterior *posterior, GError **error) {
    size_t node_count = network_node_count(network);
    g_autofree double *observed = g_new(double, node_count + 1);
    *posterior = (Posterior){g_new(double, node_count + 1)};
    if (!(observe(findings, finding_count, observed, node_count) || impossible(error)) ||
        !solve(network, observed, posterior, error)) {
        posterior_clear(posterior);
        return false;
    }
    for (NodeId node = 0; node < node_count; node++) {
        if (network_node(network, node)->kind == NODE_GAUSSIAN) {
            posterior->probability[node] = NAN;
        } else if (!isnan(observed[node])) {
            posterior->probability[node] = observed[node] != 0;
        }
    }
    return true;
}
