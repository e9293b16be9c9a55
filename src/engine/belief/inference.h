/* engine/belief/inference.h: every node's posterior, given what was observed. */
#pragma once

#include "engine/belief/network.h"

/* A Gaussian leaf's value, or 0 or 1 for any other node. NaN is no finding at all. */
typedef struct {
    NodeId node;
    double value;
} Finding;

typedef struct {
    double *probability; /* per node, that it is true; NaN for a Gaussian leaf */
} Posterior;

void posterior_clear(Posterior *posterior);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Posterior, posterior_clear)

/* Exact. Fails if the findings are impossible together, or the graph is too dense. */
bool network_infer(const Network *network, const Finding *findings, size_t finding_count,
                   Posterior *posterior, GError **error);
