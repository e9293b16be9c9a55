/* engine/belief/draft.h: a network being generated, together with its findings. */
#pragma once

#include "engine/belief/inference.h"

/* Stands for a node that was left out because it could never be true. */
#define NO_NODE ((NodeId)-1)

typedef struct {
    Network *network;
    GArray *findings; /* Finding */
    GArray *causes;   /* Cause, for the next effect */
} Draft;

Draft draft_new(void);
void draft_clear(Draft *draft);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Draft, draft_clear)

/* A node is named "owner/what". */
NodeId draft_prior(Draft *draft, const char *owner, const char *what, double probability);

/* Adds a cause to the next effect. NO_NODE and a strength of 0 are ignored. */
void draft_cause(Draft *draft, NodeId parent, double strength);

/* The noisy-OR of the causes added since the last effect; NO_NODE if it could never be true. */
NodeId draft_effect(Draft *draft, const char *owner, const char *what, double leak);

/* NaN is no finding. */
void draft_find(Draft *draft, NodeId node, double value);

/* An effect that `cause` would have with this chance, and that is absent. */
void draft_rule_out(Draft *draft, NodeId cause, double strength);

/* A Gaussian leaf whose mean is `means[0]` while `parent` is false and `means[1]` while it is
 * true, plus `offset` while `modifier` is true. `modifier` may be NO_NODE. */
typedef struct {
    NodeId parent;
    double means[2];
    double deviation;
    NodeId modifier;
    double offset;
} Leaf;

/* Adds the leaf and its finding, unless its parent is NO_NODE. */
void draft_observe(Draft *draft, const char *owner, const char *what, Leaf leaf, double value);
