#include "engine/belief/network.h"

#include "base/array.h"

/* A table of more parents would not fit in memory: use a noisy-OR. */
enum { MAX_TABLE_PARENTS = 24 };

struct Network {
    GArray *nodes; /* Node */
    GStringChunk *names;
};

static void node_clear(void *data) {
    Node *node = data;
    g_free((void *)node->parents);
    g_free((void *)node->rows);
    g_free((void *)node->gaussians);
    g_free((void *)node->strengths);
}

Network *network_new(void) {
    Network *network = g_new(Network, 1);
    network->nodes = array_new(sizeof(Node), node_clear);
    network->names = g_string_chunk_new(4096);
    return network;
}

void network_free(Network *network) {
    if (network) {
        g_array_unref(network->nodes);
        g_string_chunk_free(network->names);
        g_free(network);
    }
}

static NodeId add_node(Network *network, const char *name, Node node) {
    for (size_t i = 0; i < node.parent_count; i++) {
        g_assert(network_node(network, node.parents[i])->kind != NODE_GAUSSIAN);
    }
    node.name = g_string_chunk_insert(network->names, name);
    g_array_append_val(network->nodes, node);
    return network->nodes->len - 1;
}

static size_t row_count(size_t parent_count) {
    g_assert(parent_count <= MAX_TABLE_PARENTS);
    return (size_t)1 << parent_count;
}

NodeId network_add_table(Network *network, const char *name, const NodeId *parents,
                         size_t parent_count, const Beta *rows) {
    Node node = {
        .kind = NODE_TABLE,
        .parents = g_memdup2(parents, parent_count * sizeof *parents),
        .parent_count = parent_count,
        .rows = g_memdup2(rows, row_count(parent_count) * sizeof *rows),
    };
    return add_node(network, name, node);
}

NodeId network_add_gaussian(Network *network, const char *name, const NodeId *parents,
                            size_t parent_count, const Gaussian *rows) {
    Node node = {
        .kind = NODE_GAUSSIAN,
        .parents = g_memdup2(parents, parent_count * sizeof *parents),
        .parent_count = parent_count,
        .gaussians = g_memdup2(rows, row_count(parent_count) * sizeof *rows),
    };
    return add_node(network, name, node);
}

NodeId network_add_noisy_or(Network *network, const char *name, const OrParent *causes,
                            size_t cause_count, double leak) {
    NodeId *parents = g_new(NodeId, cause_count);
    double *strengths = g_new(double, cause_count);
    for (size_t i = 0; i < cause_count; i++) {
        parents[i] = causes[i].parent;
        strengths[i] = causes[i].strength;
    }
    Node node = {
        .kind = NODE_NOISY_OR,
        .parents = parents,
        .parent_count = cause_count,
        .strengths = strengths,
        .leak = leak,
    };
    return add_node(network, name, node);
}

size_t network_node_count(const Network *network) {
    return network->nodes->len;
}

const Node *network_node(const Network *network, NodeId node) {
    g_assert(node < network->nodes->len);
    return &g_array_index(network->nodes, Node, node);
}
