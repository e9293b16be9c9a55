/* engine/belief/network.h: a Bayesian network of true-or-false nodes, with Gaussian leaves.
 *
 * A node's parents must exist before it does, so a network has no cycle. Where parameters are
 * given per state of the parents, bit i of the index is the state of parents[i]. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef uint32_t NodeId;

typedef struct Network Network;

Network *network_new(void);
void network_free(Network *network);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Network, network_free)

/* A Beta prior on a probability, as pseudo-counts; its mean is the probability used. */
typedef struct {
    double true_count;
    double false_count;
} Beta;

typedef struct {
    double mean;
    double deviation; /* the standard deviation; positive */
} Gaussian;

/* One cause of a noisy-OR node. */
typedef struct {
    NodeId parent;
    double strength; /* the chance that this parent alone, when true, makes the node true */
} OrParent;

/* All copy their arguments. `rows` has 2^parent_count entries. */
NodeId network_add_table(Network *network, const char *name, const NodeId *parents,
                         size_t parent_count, const Beta *rows);
NodeId network_add_gaussian(Network *network, const char *name, const NodeId *parents,
                            size_t parent_count, const Gaussian *rows);
/* `leak` is the chance that the node is true with no parent true. Any number of causes. */
NodeId network_add_noisy_or(Network *network, const char *name, const OrParent *causes,
                            size_t cause_count, double leak);

size_t network_node_count(const Network *network);

typedef enum { NODE_TABLE, NODE_GAUSSIAN, NODE_NOISY_OR } NodeKind;

/* A node as it was added. Only the parameters of its own kind are set. */
typedef struct {
    NodeKind kind;
    const char *name;
    const NodeId *parents;
    size_t parent_count;
    const Beta *rows;
    const Gaussian *gaussians;
    const double *strengths; /* per parent */
    double leak;
} Node;

/* Valid until the next node is added. */
const Node *network_node(const Network *network, NodeId node);
