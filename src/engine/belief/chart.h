/* engine/belief/chart.h: a trained network of either kind, as it is shown and asked "what if". */
#pragma once

#include "engine/belief/network_builder.h"
#include "engine/belief/network_spec.h"

typedef struct {
    const char *name; /* interned, and unique */
    ElementKind kind;
    const char *component; /* interned: its tier; or NULL */
    bool observed;
    double given; /* if observed */
} ChartNode;

/* Strengths are from 0 to 1, on the scale of an expert's dependency values. */
typedef struct {
    NodeId from;
    NodeId to;
    ArcKind kind;
    bool inverse;
    double prior;
    double learned;
    size_t labelled_examples; /* that bear on it */
    bool pruned;
} ChartArc;

typedef struct ChartRanking ChartRanking;

typedef struct Chart {
    bool by_expert;
    ChartRanking *ranking; /* otherwise this gives its probabilities */
    void (*ranking_infer)(struct Chart *chart);
    void (*ranking_free)(ChartRanking *ranking);
    size_t labelled_example_count;
    NetworkBuilder builder;
    GArray *nodes;       /* ChartNode, per node of the network */
    GArray *arcs;        /* ChartArc */
    Posterior posterior; /* after chart_infer */
} Chart;

Chart *chart_new(void);
void chart_free(Chart *chart);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Chart, chart_free)

static inline const ChartNode *chart_node(const Chart *chart, NodeId node) {
    return &g_array_index(chart->nodes, ChartNode, node);
}

/* In place of any earlier finding there. A sensor's confidence counts only as far as its means
 * reach: further out, the wider Gaussian would win, whichever that is. */
void chart_observe(Chart *chart, NodeId node, double value);

/* What the engine is given: NaN if the node has no finding. */
double chart_finding(const Chart *chart, NodeId node);

/* "NAME=yes", "NAME=no", or for a sensor also "NAME=0.7". */
bool chart_suppose(Chart *chart, const char *supposition, GError **error);

bool chart_infer(Chart *chart, GError **error);
