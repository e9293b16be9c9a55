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

/* Adds a cause to the next effect. NO_NODE and a strength of 0 are ignored. */
void draft_cause(Draft *draft, NodeId parent, double strength);

/* The noisy-OR of the causes added since the last effect, named "owner/what"; NO_NODE if it could
 * never be true. */
NodeId draft_effect(Draft *draft, const char *owner, const char *what, double leak);

/* NaN is no finding. */
void draft_find(Draft *draft, NodeId node, double value);
