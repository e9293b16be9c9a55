#include "report/chart_report.h"

#include <math.h>

#include "report/json_fields.h"

static void rows_write(JsonWriter *writer, const Node *node) {
    json_begin_array(writer, "rows");
    for (size_t row = 0; row < (size_t)1 << node->parent_count; row++) {
        json_begin_object(writer, NULL);
        if (node->kind == NODE_TABLE) {
            json_write_number(writer, "anomalous", node->rows[row].true_count);
            json_write_number(writer, "healthy", node->rows[row].false_count);
        } else {
            json_write_number(writer, "mean", node->gaussians[row].mean);
            json_write_number(writer, "deviation", node->gaussians[row].deviation);
        }
        json_end_object(writer);
    }
    json_end_array(writer);
}

static void strengths_write(JsonWriter *writer, const Node *node) {
    json_begin_array(writer, "strengths");
    for (size_t i = 0; i < node->parent_count; i++) {
        json_write_number(writer, NULL, node->strengths[i]);
    }
    json_end_array(writer);
    json_write_number(writer, "leak", node->leak);
}

static void node_write(JsonWriter *writer, const Chart *chart, NodeId id) {
    static const char *const forms[] = {
        [NODE_TABLE] = "table", [NODE_GAUSSIAN] = "gaussian", [NODE_NOISY_OR] = "noisy_or"};
    const ChartNode *shown = chart_node(chart, id);
    const Node *node = network_node(chart->builder.network, id);
    json_begin_object(writer, NULL);
    json_write_string(writer, "name", shown->name);
    json_write_string(writer, "kind", element_kind_name(shown->kind));
    json_write_string(writer, "component", shown->component);
    json_write_number(writer, "probability", chart->posterior.probability[id]);
    json_write_number(writer, "given", shown->observed ? shown->given : NAN);
    json_write_number(writer, "finding", chart_finding(chart, id));
    json_write_string(writer, "form", forms[node->kind]);
    json_begin_array(writer, "parents");
    for (size_t i = 0; i < node->parent_count; i++) {
        json_write_string(writer, NULL, chart_node(chart, node->parents[i])->name);
    }
    json_end_array(writer);
    (node->kind == NODE_NOISY_OR ? strengths_write : rows_write)(writer, node);
    json_end_object(writer);
}

static void arc_write(JsonWriter *writer, const Chart *chart, const ChartArc *arc) {
    json_begin_object(writer, NULL);
    json_write_string(writer, "from", chart_node(chart, arc->from)->name);
    json_write_string(writer, "to", chart_node(chart, arc->to)->name);
    json_write_string(writer, "kind", arc_kind_name(arc->kind));
    json_write_bool(writer, "inverse", arc->inverse);
    json_write_float(writer, "prior", (float)arc->prior);
    json_write_float(writer, "learned", (float)arc->learned);
    json_write_integer(writer, "lessons", (int64_t)arc->labelled_examples);
    json_write_bool(writer, "pruned", arc->pruned);
    json_end_object(writer);
}

char *chart_json(const Chart *chart, const Notices *notices) {
    JsonWriter *writer = json_writer_new();
    json_begin_object(writer, NULL);
    json_write_string(writer, "source", chart->by_expert ? "expert" : "generated");
    json_write_integer(writer, "lessons", (int64_t)chart->labelled_example_count);
    json_write_bool(writer, "exact", true);
    json_begin_array(writer, "nodes");
    for (NodeId id = 0; id < chart->nodes->len; id++) {
        node_write(writer, chart, id);
    }
    json_end_array(writer);
    json_begin_array(writer, "arcs");
    for (size_t i = 0; i < chart->arcs->len; i++) {
        arc_write(writer, chart, &g_array_index(chart->arcs, ChartArc, i));
    }
    json_end_array(writer);
    json_write_warnings(writer, notices);
    json_end_object(writer);
    return json_writer_finish(writer);
}
