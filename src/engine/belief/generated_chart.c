/* The ranking, drawn as a network. Each sensor is a row of its signal; an arc's
 * strength is 1 - 1 / the factor by which a half-sure row alone raises its component's odds. What
 * is supposed becomes a table of evidence, which is ranked like any other. */
#include "engine/belief/generated_chart.h"

#include "base/error.h"
#include "base/names.h"
#include "engine/belief/ranking.h"
#include "engine/belief/resemblance.h"
#include "engine/sensors/confidence.h"
#include "engine/sensors/move.h"
#include "engine/system/interpretation.h"

/* What a node stands for. */
typedef struct {
    size_t component; /* of the table; NO_COMPONENT for the workload */
    Part part;        /* PART_COUNT unless it is one */
    Signal signal;    /* SIGNAL_COUNT unless it is a sensor */
} NodeMeaning;

struct ChartRanking {
    EvidenceTable *table; /* its rows are the latest suppositions */
    RankingModel model;
    GArray *labelled_examples; /* or NULL */
    GArray *meanings;          /* NodeMeaning, per node */
};

static void chart_ranking_free(ChartRanking *ranking) {
    evidence_table_free(ranking->table);
    g_clear_pointer(&ranking->labelled_examples, g_array_unref);
    g_array_unref(ranking->meanings);
    g_free(ranking);
}

static EvidenceRow row_suppose(const char *component, Signal signal, double confidence) {
    double score = confidence_score(confidence);
    return (EvidenceRow){.component = component,
                         .signal = signal,
                         .unit = UNIT_NONE,
                         .baseline = 1,
                         .incident = 1 + score,
                         .standing = score,
                         .surprise = score,
                         .rarity = score,
                         .size = confidence,
                         .onset = NAN};
}

/* Of a component with one caller, and no callee: in a system of one, slowness is no news. */
static double log_odds_with(Signal signal, double confidence, const Weights *weights) {
    g_autoptr(EvidenceTable) table = evidence_table_new();
    const char *name = name_intern("component");
    EvidenceRow row = row_suppose(name, signal, confidence);
    evidence_table_add(table, &row);
    g_array_append_vals(table->components, &(EvidenceComponent){name, false}, 1);
    const char *caller = name_intern("caller");
    g_array_append_vals(table->components, &(EvidenceComponent){caller, false}, 1);
    g_array_append_vals(table->calls, &(Call){.caller = caller, .callee = name}, 1);
    g_autoptr(SystemView) view = system_view_new(table);
    g_autoptr(GArray) hypotheses = hypotheses_form(view);
    return hypothesis_log_odds(hypothesis_of_origin(hypotheses, 0), weights);
}

static double signal_strength(Signal signal, const Weights *weights) {
    return fmax(0, -expm1(log_odds_with(signal, 0, weights) -
                          log_odds_with(signal, PROBABILITY_LIKELY, weights)));
}

typedef struct {
    Chart *chart;
    double shipped[SIGNAL_COUNT]; /* strengths */
    double learned[SIGNAL_COUNT];
} ChartBuilder;

/* `from` may be NO_NODE. */
static NodeId node_add(const ChartBuilder *builder, ChartNode shown, NodeMeaning meaning,
                       NodeId from) {
    Chart *chart = builder->chart;
    bool is_sensor = meaning.signal != SIGNAL_COUNT;
    ChartArc arc = {.from = from,
                    .kind = ARC_STRUCTURAL,
                    .prior = is_sensor ? builder->shipped[meaning.signal] : 1.0 / PART_COUNT,
                    .learned = is_sensor ? builder->learned[meaning.signal] : 1.0 / PART_COUNT};
    arc.labelled_examples = arc.learned != arc.prior ? chart->labelled_example_count : 0;
    arc.to = network_add_noisy_or(chart->builder.network, shown.name,
                                  &(OrParent){from, arc.learned}, from != NO_NODE, 0);
    g_array_append_vals(chart->arcs, &arc, from != NO_NODE);
    g_array_append_val(chart->nodes, shown);
    g_array_append_val(chart->ranking->meanings, meaning);
    return arc.to;
}

static ChartNode node_under(const char *component, const char *what, ElementKind kind) {
    g_autofree char *name = g_strconcat(component, "/", what, NULL);
    return (ChartNode){.name = name_intern(name), .kind = kind, .component = component};
}

/* A bit for each signal that its series feed; without any series, the usual ones. */
static unsigned signals_fed(const Observations *observations, const Component *component) {
    bool any = frame_series_count(observations->frame) > 0;
    unsigned fed = 1U << SIGNAL_LATENCY | 1U << SIGNAL_ERRORS | (any ? 0 : (1U << SIGNAL_CODE) - 1);
    for (size_t i = 0; i < component->series.count; i++) {
        size_t series = component->series.items[i];
        fed |= observations_messages(observations, series)
                   ? 1U << SIGNAL_MESSAGES | 1U << SIGNAL_ERROR_MESSAGES
                   : 1U << move_of(&observations->meanings[series], 1).signal;
    }
    return fed;
}

static void component_draw(const ChartBuilder *builder, size_t c, const char *name, unsigned fed) {
    NodeId tier =
        node_add(builder, (ChartNode){.name = name, .kind = ELEMENT_TIER, .component = name},
                 (NodeMeaning){c, PART_COUNT, SIGNAL_COUNT}, NO_NODE);
    NodeId parts[PART_COUNT];
    for (Part part = 0; part < PART_COUNT; part++) {
        parts[part] = node_add(builder, node_under(name, part_name(part), ELEMENT_COMPONENT),
                               (NodeMeaning){c, part, SIGNAL_COUNT}, tier);
    }
    for (Signal signal = 0; signal < SIGNAL_CHANGE; signal++) {
        const char *what = signal == SIGNAL_LATENCY  ? "slow"
                           : signal == SIGNAL_CODE   ? "limit"
                           : signal == SIGNAL_ERRORS ? "failing"
                           : signal == SIGNAL_OUTBOUND_ERRORS
                               ? "outbound errors"
                               : signal_labelled_example_name(signal);
        if (fed & 1U << signal) {
            node_add(builder, node_under(name, what, ELEMENT_SENSOR),
                     (NodeMeaning){c, PART_COUNT, signal},
                     signal <= SIGNAL_CODE ? parts[signal] : tier);
        }
    }
}

static ChartRanking *chart_ranking_new(const CallGraph *graph, GArray *labelled_examples) {
    ChartRanking *ranking = g_new(ChartRanking, 1);
    *ranking = (ChartRanking){evidence_table_new(), ranking_model_train(labelled_examples),
                              labelled_examples ? g_array_ref(labelled_examples) : NULL,
                              g_array_new(false, false, sizeof(NodeMeaning))};
    evidence_table_add_graph(ranking->table, graph, NULL);
    return ranking;
}

static NodeMeaning meaning_of(const Chart *chart, NodeId node) {
    return g_array_index(chart->ranking->meanings, NodeMeaning, node);
}

/* Rules out the hypotheses that disagree. That one part is well rules out none. */
static void origin_suppose(Ranking *ranking, NodeMeaning meaning, bool anomalous) {
    for (guint h = 0; h < ranking->hypotheses->len && (anomalous || meaning.part == PART_COUNT);
         h++) {
        Hypothesis *hypothesis = hypothesis_at(ranking->hypotheses, h);
        bool blames = meaning.component == NO_COMPONENT
                          ? hypothesis->kind == HYPOTHESIS_LOAD
                          : hypothesis->origins[0] == meaning.component ||
                                hypothesis->origins[1] == meaning.component;
        hypothesis->log_prior = blames == anomalous ? hypothesis->log_prior : -INFINITY;
    }
}

static double belief_in(const Ranking *ranking, NodeMeaning meaning) {
    if (meaning.component == NO_COMPONENT) {
        return ranking->beliefs.workload;
    }
    const OriginBelief *origin = &ranking->beliefs.origins[meaning.component];
    return meaning.signal != SIGNAL_COUNT ? NAN
           : meaning.part != PART_COUNT   ? origin->parts[meaning.part]
                                          : origin->faulty;
}

static void chart_ranking_infer(Chart *chart) {
    EvidenceTable *table = chart->ranking->table;
    g_array_set_size(table->rows, 0);
    for (NodeId id = 0; id < chart->nodes->len; id++) {
        const ChartNode *node = chart_node(chart, id);
        if (node->observed && node->kind == ELEMENT_SENSOR) {
            EvidenceRow row =
                row_suppose(node->component, meaning_of(chart, id).signal, node->given);
            evidence_table_add(table, &row);
        }
    }
    g_autoptr(Ranking) ranking = ranking_new(table, &chart->ranking->model);
    for (NodeId id = 0; id < chart->nodes->len; id++) {
        const ChartNode *node = chart_node(chart, id);
        if (node->observed && node->kind != ELEMENT_SENSOR) {
            origin_suppose(ranking, meaning_of(chart, id), node->given == 1);
        }
    }
    ranking_update(ranking);
    chart->posterior = (Posterior){g_new(double, chart->nodes->len)};
    for (NodeId id = 0; id < chart->nodes->len; id++) {
        const ChartNode *node = chart_node(chart, id);
        chart->posterior.probability[id] = node->observed && node->kind != ELEMENT_SENSOR
                                               ? node->given
                                               : belief_in(ranking, meaning_of(chart, id));
    }
}

Chart *generated_chart(const Observations *observations, const Topology *topology,
                       GArray *labelled_examples, GError **error) {
    g_autoptr(Observations) nothing = observations_new(frame_new(MINUTE_MS), NULL, 0, NULL);
    observations = observations ? observations : nothing;
    g_autoptr(CallGraph) graph = call_graph_new(observations, topology);
    if (graph->count == 0) {
        error_set(error, ERROR_INPUT,
                  "there is no network to show; describe one under \"network:\" in culprit.yaml, "
                  "or give inputs or a --topology to generate one from");
        return NULL;
    }
    ChartBuilder builder = {.chart = chart_new()};
    builder.chart->ranking = chart_ranking_new(graph, labelled_examples);
    builder.chart->ranking_infer = chart_ranking_infer;
    builder.chart->ranking_free = chart_ranking_free;
    builder.chart->labelled_example_count = builder.chart->ranking->model.labelled_example_count;
    Weights shipped = weights_shipped();
    for (Signal signal = 0; signal < SIGNAL_CHANGE; signal++) {
        builder.shipped[signal] = signal_strength(signal, &shipped);
        builder.learned[signal] = signal_strength(signal, &builder.chart->ranking->model.weights);
    }
    node_add(&builder, (ChartNode){.name = name_intern(WORKLOAD_NAME), .kind = ELEMENT_WORKLOAD},
             (NodeMeaning){NO_COMPONENT, PART_COUNT, SIGNAL_COUNT}, NO_NODE);
    for (size_t c = 0; c < graph->count; c++) {
        const Component *component = &graph->components[c];
        component_draw(&builder, c, component->name, signals_fed(observations, component));
    }
    return builder.chart;
}
