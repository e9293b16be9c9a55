#include "engine/diagnosis/plot_builder.h"

#include <math.h>

#include "base/statistics.h"
#include "engine/diagnosis/diagnosis.h"

enum {
    LEAST_SIDE_EPOCHS = 20, /* of context, before and after the incident */
    WIDEST_VIEW = 4,        /* times the incident with its context: beyond, it would be a sliver */
    LEADING_COMPONENTS = 10,
};

/* The incident with its context, and the baseline too if it is near. */
static TimeRange view_choose(const SensorInput *input) {
    const Frame *frame = input->observations->frame;
    TimeRange incident = epoch_set_span(input->incident, frame);
    TimeMs side = MAX(incident.end - incident.start, LEAST_SIDE_EPOCHS * frame_step(frame));
    TimeRange near = {incident.start - 2 * side, incident.end + side};
    TimeRange wide = time_range_hull(near, epoch_set_span(input->baseline, frame));
    bool fits = wide.end - wide.start <= WIDEST_VIEW * (near.end - near.start);
    g_auto(EpochSet) covered = epoch_set_in_range(frame, fits ? wide : near);
    return epoch_set_span(&covered, frame);
}

/* Holes are closed, the shortest first, until few enough stretches are left. */
static void stretches_find(const Frame *frame, const EpochSet *epochs, GArray *stretches) {
    TimeMs least_hole = frame_step(frame);
    do {
        g_array_set_size(stretches, 0);
        epoch_set_stretches(epochs, frame, least_hole, stretches);
        least_hole *= 2;
    } while (stretches->len > PLOT_DATA_MOST_STRETCHES);
}

static void normal_range_measure(const SensorInput *input, const Term *term, Curve *curve) {
    g_autofree float *values = g_new(float, input->baseline->count);
    for (size_t i = 0; i < input->baseline->count; i++) {
        values[i] = (float)term_value(term, input->observations->frame, input->baseline->epochs[i]);
    }
    size_t count = statistics_drop_missing(values, input->baseline->count);
    curve->normal_low = (float)statistics_quantile(values, count, 0.05);
    curve->normal_high = (float)statistics_quantile(values, count, 0.95);
}

static Curve curve_of(const SensorInput *input, const Term *term, TimeRange range) {
    const Frame *frame = input->observations->frame;
    Curve curve =
        curve_sample(frame, term, range, frame_epoch_start(frame, input->incident->epochs[0]));
    normal_range_measure(input, term, &curve);
    return curve;
}

static void objective_draw(PlotData *plot_data, const SensorInput *input,
                           const Objective *objective, TimeRange view) {
    ObjectiveBreach breach = objective_breach(objective, input->incident, input->baseline);
    TimeRange baseline = epoch_set_span(input->baseline, input->observations->frame);
    plot_data->allowed = breach.allowed;
    plot_data->objective = curve_of(input, breach.term, view);
    if (!time_range_overlaps(view, baseline)) {
        plot_data->distant_baseline = curve_of(input, breach.term, baseline);
    }
    objective_breach_clear(&breach);
}

static Curve symptom_draw(const SensorInput *input, const Symptom *symptom, TimeRange view) {
    Term term = {.kind = TERM_SERIES, .unit = symptom->unit};
    if (!frame_find_series(input->observations->frame, symptom->series, &term.series)) {
        return (Curve){.unit = symptom->unit, .normal_low = NAN, .normal_high = NAN};
    }
    Curve curve = curve_of(input, &term, view);
    const Shift *shift = &input->shifts[term.series];
    if (isnan(curve.normal_low) && !isnan(shift->baseline)) { /* a new replica has its peers' */
        curve.normal_low = shift->low;
        curve.normal_high = shift->high;
    }
    return curve;
}

typedef struct {
    size_t items[PLOT_DATA_MOST_COMPONENTS];
    size_t count;
} Selection;

static bool selection_has(const Selection *selection, size_t component) {
    for (size_t i = 0; i < selection->count; i++) {
        if (selection->items[i] == component) {
            return true;
        }
    }
    return false;
}

static void selection_add(Selection *selection, IndexList components) {
    for (size_t i = 0; i < components.count && selection->count < PLOT_DATA_MOST_COMPONENTS; i++) {
        if (!selection_has(selection, components.items[i])) {
            selection->items[selection->count++] = components.items[i];
        }
    }
}

static int likeliest_first(const void *a, const void *b, void *beliefs) {
    const OriginBelief *origins = ((const Beliefs *)beliefs)->origins;
    double x = origins[*(const size_t *)a].faulty;
    double y = origins[*(const size_t *)b].faulty;
    return (x < y) - (x > y);
}

/* The likeliest and the SLO's own, then their neighbours, breadth first, then the rest. */
static Selection components_select(const SensorResults *sensed, const Beliefs *beliefs) {
    const CallGraph *graph = sensed->input->graph;
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(size_t));
    for (size_t c = 0; c < graph->count; c++) {
        g_array_append_val(order, c);
    }
    g_array_sort_with_data(order, likeliest_first, (void *)beliefs);
    const size_t *ranked = &g_array_index(order, size_t, 0);
    Selection selection = {0};
    selection_add(&selection, (IndexList){ranked, MIN(graph->count, LEADING_COMPONENTS)});
    size_t subject = 0;
    bool watched =
        sensed->objective && call_graph_find(graph, sensed->objective->component, &subject);
    selection_add(&selection, (IndexList){&subject, watched});
    for (size_t i = 0; i < selection.count; i++) {
        selection_add(&selection, graph->components[selection.items[i]].callers);
        selection_add(&selection, graph->components[selection.items[i]].callees);
    }
    selection_add(&selection, (IndexList){ranked, graph->count});
    return selection;
}

static void topology_draw(PlotData *plot_data, const SensorResults *sensed,
                          const Beliefs *beliefs) {
    const CallGraph *graph = sensed->input->graph;
    Selection selection = components_select(sensed, beliefs);
    for (size_t i = 0; i < selection.count; i++) {
        size_t c = selection.items[i];
        const Component *component = &graph->components[c];
        ShownComponent shown = {g_strdup(component->name), (float)beliefs->origins[c].faulty,
                                sensed->objective &&
                                    component->name == sensed->objective->component};
        g_array_append_val(plot_data->components, shown);
        for (size_t k = 0; k < component->callees.count; k++) {
            size_t callee = component->callees.items[k];
            if (plot_data->calls->len < PLOT_DATA_MOST_CALLS && selection_has(&selection, callee)) {
                ShownCall call = {g_strdup(component->name),
                                  g_strdup(graph->components[callee].name)};
                g_array_append_val(plot_data->calls, call);
            }
        }
    }
    plot_data->omitted = graph->count - selection.count;
}

void plot_data_gather(PlotData *plot_data, const SensorResults *sensed, const Beliefs *beliefs,
                      const Objective *objective, const GArray *symptoms) {
    const SensorInput *input = sensed->input;
    TimeRange view = view_choose(input);
    stretches_find(input->observations->frame, input->baseline, plot_data->baseline);
    if (objective) {
        objective_draw(plot_data, input, objective, view);
    }
    for (size_t i = 0; i < symptoms->len; i++) {
        Curve curve = symptom_draw(input, &g_array_index(symptoms, Symptom, i), view);
        g_array_append_val(plot_data->evidence, curve);
    }
    topology_draw(plot_data, sensed, beliefs);
}
