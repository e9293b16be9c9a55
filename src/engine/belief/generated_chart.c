/* A generated network is drafted for one incident, and leaves out what cannot matter there. So this
 * drafts it for an incident in which every signal is notable and the load has doubled. */
#include "engine/belief/generated_chart.h"

#include <math.h>

#include "base/error.h"
#include "base/names.h"
#include "engine/belief/beliefs.h"
#include "engine/belief/imprints.h"
#include "engine/sensors/move.h"

static Readings readings_suppose(const Observations *observations, const CallGraph *graph) {
    static const Signal usual[] = {SIGNAL_CPU,     SIGNAL_MEMORY,  SIGNAL_DISK,
                                   SIGNAL_NETWORK, SIGNAL_LATENCY, SIGNAL_ERRORS};
    Readings readings = {g_malloc0_n(graph->count, sizeof *readings.of),
                         g_array_new(false, false, sizeof(Evidence)), NAN};
    size_t count = frame_series_count(observations->frame);
    for (size_t series = 0; series < count; series++) {
        Signal signal = observations_messages(observations, series)
                            ? SIGNAL_MESSAGES
                            : move_of(&observations->meanings[series], 1).signal;
        readings_report(&readings, graph->component_of[series], signal, SCORE_PLAIN, SCORE_PLAIN);
    }
    for (size_t c = 0; c < graph->count && count == 0; c++) {
        for (size_t i = 0; i < G_N_ELEMENTS(usual); i++) {
            readings_report(&readings, c, usual[i], SCORE_PLAIN, SCORE_PLAIN);
        }
    }
    return readings;
}

static ChartNode *node_at(Chart *chart, NodeId node) {
    return &g_array_index(chart->nodes, ChartNode, node);
}

/* A name that is taken gets a number. */
static void nodes_describe(Chart *chart, const CallGraph *graph) {
    g_autoptr(GHashTable) uses = g_hash_table_new(g_str_hash, g_str_equal);
    for (NodeId id = 0; id < network_node_count(chart->draft.network); id++) {
        const Node *node = network_node(chart->draft.network, id);
        guint use = GPOINTER_TO_UINT(g_hash_table_lookup(uses, node->name)) + 1;
        g_hash_table_insert(uses, (char *)node->name, GUINT_TO_POINTER(use));
        g_autofree char *numbered = g_strdup_printf("%s %u", node->name, use);
        g_autofree char *owner = g_strndup(node->name, strcspn(node->name, "/"));
        size_t c = 0;
        ChartNode shown = {
            .name = name_intern(use > 1 ? numbered : node->name),
            .kind = node->kind == NODE_GAUSSIAN ? ELEMENT_SENSOR : ELEMENT_HIDDEN,
            .component = call_graph_find(graph, owner, &c) ? graph->components[c].name : NULL};
        g_array_append_val(chart->nodes, shown);
    }
}

static void causes_describe(Chart *chart, const CallGraph *graph, const CauseNodes *nodes) {
    *node_at(chart, nodes->workload) =
        (ChartNode){.name = name_intern(WORKLOAD_NAME), .kind = ELEMENT_WORKLOAD};
    for (size_t c = 0; c < graph->count; c++) {
        const char *name = graph->components[c].name;
        *node_at(chart, nodes->components[c].faulty) =
            (ChartNode){.name = name, .kind = ELEMENT_TIER, .component = name};
        for (Part part = 0; part < PART_COUNT; part++) {
            node_at(chart, nodes->components[c].origins[part])->kind = ELEMENT_COMPONENT;
        }
    }
}

static void arc_describe(Chart *chart, NodeId id, size_t k, const GArray *taught) {
    const Node *node = network_node(chart->draft.network, id);
    ElementKind from = chart_node(chart, node->parents[k])->kind;
    ElementKind to = chart_node(chart, id)->kind;
    double strength = node->kind == NODE_NOISY_OR ? node->strengths[k] : 1;
    ChartArc arc = {.from = node->parents[k],
                    .to = id,
                    .kind = from == ELEMENT_WORKLOAD                     ? ARC_INPUT
                            : to == ELEMENT_SENSOR || to == ELEMENT_TIER ? ARC_STRUCTURAL
                                                                         : ARC_CAUSAL,
                    .prior = strength,
                    .learned = strength};
    for (size_t i = 0; i < taught->len; i++) {
        const TaughtArc *found = &g_array_index(taught, TaughtArc, i);
        if (found->from == arc.from && found->to == chart_node(chart, id)->name) {
            arc.prior = found->prior;
            arc.lessons = found->lessons;
        }
    }
    g_array_append_val(chart->arcs, arc);
}

Chart *generated_chart(const Observations *observations, const Topology *topology,
                       const GArray *lessons, GError **error) {
    g_autoptr(Observations) nothing = observations_new(frame_new(MINUTE_MS), NULL, 0, NULL);
    observations = observations ? observations : nothing;
    g_autoptr(CallGraph) graph = call_graph_new(observations, topology);
    if (graph->count == 0) {
        error_set(error, ERROR_INPUT,
                  "there is no network to show; describe one under \"network:\" in culprit.yaml, "
                  "or give inputs or a --topology to generate one from");
        return NULL;
    }
    Observations unchanged = *observations;
    unchanged.changes = nothing->changes;
    g_autofree Shift *shifts = g_new0(Shift, frame_series_count(observations->frame) + 1);
    const EpochSet never = {0};
    SensorInput input = {.observations = &unchanged,
                         .graph = graph,
                         .incident = &never,
                         .baseline = &never,
                         .shifts = shifts,
                         .load = {.measured = true, .score = SCORE_PLAIN, .ratio = 2}};
    g_auto(Readings) readings = readings_suppose(observations, graph);
    Situation situation = {
        .input = &input, .readings = &readings, .broke = NAN, .lessons = lessons};
    Chart *chart = chart_new();
    g_auto(CauseNodes) nodes = {0};
    g_autoptr(Imprints) imprints = beliefs_draft(&chart->draft, &situation, &nodes);
    g_array_set_size(chart->draft.findings, 0);
    chart->lesson_count = imprints_lesson_count(imprints);
    nodes_describe(chart, graph);
    causes_describe(chart, graph, &nodes);
    for (NodeId id = 0; id < chart->nodes->len; id++) {
        for (size_t k = 0; k < network_node(chart->draft.network, id)->parent_count; k++) {
            arc_describe(chart, id, k, imprints_arcs(imprints));
        }
    }
    return chart;
}
