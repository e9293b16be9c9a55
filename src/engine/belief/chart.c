#include "engine/belief/chart.h"

#include <math.h>

#include "base/error.h"
#include "base/number.h"
#include "base/text.h"

Chart *chart_new(void) {
    Chart *chart = g_new(Chart, 1);
    *chart = (Chart){.builder = network_builder_new(),
                     .nodes = g_array_new(false, true, sizeof(ChartNode)),
                     .arcs = g_array_new(false, false, sizeof(ChartArc))};
    return chart;
}

void chart_free(Chart *chart) {
    if (chart) {
        if (chart->ranking) {
            chart->ranking_free(chart->ranking);
        }
        network_builder_clear(&chart->builder);
        g_array_unref(chart->nodes);
        g_array_unref(chart->arcs);
        posterior_clear(&chart->posterior);
        g_free(chart);
    }
}

static Finding *finding_of(const Chart *chart, NodeId node) {
    GArray *findings = chart->builder.findings;
    for (size_t i = 0; i < findings->len; i++) {
        if (g_array_index(findings, Finding, i).node == node) {
            return &g_array_index(findings, Finding, i);
        }
    }
    return NULL;
}

double chart_finding(const Chart *chart, NodeId node) {
    const Finding *finding = finding_of(chart, node);
    return finding ? finding->value : NAN;
}

static double within_means(const Node *node, double value) {
    double least = INFINITY;
    double most = -INFINITY;
    for (size_t row = 0; row < (size_t)1 << node->parent_count; row++) {
        least = fmin(least, node->gaussians[row].mean);
        most = fmax(most, node->gaussians[row].mean);
    }
    return CLAMP(value, least, most);
}

void chart_observe(Chart *chart, NodeId node, double value) {
    const Node *described = network_node(chart->builder.network, node);
    g_array_index(chart->nodes, ChartNode, node).observed = true;
    g_array_index(chart->nodes, ChartNode, node).given = value;
    value = described->kind == NODE_GAUSSIAN ? within_means(described, value) : value;
    Finding *earlier = finding_of(chart, node);
    if (earlier) {
        earlier->value = value;
    } else {
        network_builder_observe(&chart->builder, node, value);
    }
}

static NodeId node_find(const Chart *chart, const char *name, GError **error) {
    NearestWord nearest = {.typed = name};
    for (NodeId node = 0; node < chart->nodes->len; node++) {
        if (g_ascii_strcasecmp(chart_node(chart, node)->name, name) == 0) {
            return node;
        }
        nearest_word_offer(&nearest, chart_node(chart, node)->name);
    }
    g_autofree char *shown = text_excerpt(name, -1);
    error_set(error, ERROR_INPUT, "the network has no \"%s\"; the nearest name is \"%s\"", shown,
              nearest.word);
    return NO_NODE;
}

/* NaN if it is none. */
static double value_parse(const char *text) {
    static const char *const words[] = {"no",      "yes",       "false",     "true",
                                        "healthy", "anomalous", "unchanged", "changed"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (g_ascii_strcasecmp(text, words[i]) == 0) {
            return (double)(i % 2);
        }
    }
    double value = NAN;
    return number_parse(text, strlen(text), &value) && value >= 0 && value <= 1 ? value : NAN;
}

bool chart_suppose(Chart *chart, const char *supposition, GError **error) {
    g_autofree char *name = g_strdup(supposition);
    g_autofree char *shown = text_excerpt(supposition, -1);
    char *equals = strrchr(name, '=');
    if (!equals) {
        return error_set(error, ERROR_INPUT, "\"%s\" has no value; write NAME=yes or NAME=no",
                         shown);
    }
    *equals = '\0';
    NodeId node = node_find(chart, g_strstrip(name), error);
    if (node == NO_NODE) {
        return false;
    }
    double value = value_parse(g_strstrip(equals + 1));
    bool sensor = chart_node(chart, node)->kind == ELEMENT_SENSOR;
    if (isnan(value) || (!sensor && value != floor(value))) {
        return error_set(error, ERROR_INPUT, "in \"%s\", the value must be yes or no%s", shown,
                         sensor ? ", or a confidence from 0 to 1" : "");
    }
    chart_observe(chart, node, value);
    return true;
}

bool chart_infer(Chart *chart, GError **error) {
    const GArray *findings = chart->builder.findings;
    posterior_clear(&chart->posterior);
    if (chart->ranking) {
        chart->ranking_infer(chart);
        return true;
    }
    return network_infer(chart->builder.network, (const Finding *)(void *)findings->data,
                         findings->len, &chart->posterior, error);
}
