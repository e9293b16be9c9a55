/* engine/belief/network_builder.h: a network being generated, together with its findings. */
#pragma once

#include "engine/belief/inference.h"

/* Stands for a node that was left out because it could never be true. */
#define NO_NODE ((NodeId)-1)

typedef struct {
    Network *network;
    GArray *findings; /* Finding */
    GArray *causes;   /* OrParent, for the next effect */
} NetworkBuilder;

NetworkBuilder network_builder_new(void);
void network_builder_clear(NetworkBuilder *builder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NetworkBuilder, network_builder_clear)

/* Adds a cause to the next effect. NO_NODE and a strength of 0 are ignored. */
void network_builder_cause(NetworkBuilder *builder, NodeId parent, double strength);

/* The noisy-OR of the causes added since the last effect, named "owner/what"; NO_NODE if it could
 * never be true. */
NodeId network_builder_effect(NetworkBuilder *builder, const char *owner, const char *what,
                              double leak);

/* NaN is no finding. */
void network_builder_observe(NetworkBuilder *builder, NodeId node, double value);
