/* The whole instance is given observations of its own: a frame that names the series which the
 * shards sent, and has no values. A series that several shards read counts once, and a component
 * that several read has the strongest of their readings. */
#include "engine/diagnosis/panel.h"

#include <math.h>

#include "base/names.h"
#include "engine/sensors/replicas.h"

struct Panel {
    GPtrArray *findings; /* Findings; the lead's first */
    const SensorInput *lead;
    Observations *observations;
    GPtrArray *origins; /* per series: its SeriesFinding */
    CallGraph *graph;
    Shift *shifts;
    bool *in_objective;
    Impacts *impacts;
    Attributions attributions;
    int8_t *no_attributions; /* per epoch of the incident */
    Readings readings;
    SensorInput input;
};

void panel_free(Panel *panel) {
    if (panel) {
        g_ptr_array_unref(panel->findings);
        observations_free(panel->observations);
        g_ptr_array_unref(panel->origins);
        call_graph_free(panel->graph);
        g_free(panel->shifts);
        g_free(panel->in_objective);
        g_free(panel->impacts);
        g_array_unref(panel->attributions.series);
        ensemble_free(panel->attributions.learned);
        g_free(panel->no_attributions);
        readings_clear(&panel->readings);
        g_free(panel);
    }
}

static void series_seat(Panel *panel, const Findings *findings) {
    Frame *frame = panel->observations->frame;
    size_t first = frame_series_count(frame);
    g_autofree size_t *places = g_new(size_t, findings->series->len);
    for (guint i = 0; i < findings->series->len; i++) {
        SeriesFinding *found = &g_array_index(findings->series, SeriesFinding, i);
        if (!frame_find_series(frame, found->symptom.series, &places[i])) {
            SeriesInfo *info = series_info_new(found->symptom.series);
            info->kind = found->kind;
            info->unit = found->symptom.unit;
            info->query = name_intern(found->symptom.query);
            places[i] = frame_add_series(frame, info);
            g_ptr_array_add(panel->origins, found);
        }
    }
    for (guint i = 0; i < findings->evidence->len; i++) {
        Evidence evidence = g_array_index(findings->evidence, Evidence, i);
        evidence.series = places[evidence.series];
        g_array_append_vals(panel->readings.evidence, &evidence, evidence.series >= first);
    }
}

static void surroundings_seat(Panel *panel, const Findings *findings) {
    Observations *whole = panel->observations;
    for (guint i = 0; i < findings->calls->len; i++) {
        Call call = g_array_index(findings->calls, Call, i);
        topology_add_call(whole->calls, call.caller, call.callee);
    }
    g_array_append_vals(whole->placements, findings->placements->data, findings->placements->len);
    changes_add_all(whole->changes, findings->changes);
    for (guint i = 0; i < findings->blind_spots->len; i++) {
        const BlindSpot *spot = &g_array_index(findings->blind_spots, BlindSpot, i);
        blind_spots_add(whole->blind_spots, spot->kind, spot->component, spot->time, "%s",
                        spot->text);
    }
    for (size_t i = 0; i < ensemble_size(findings->learned); i++) {
        const Member *member = ensemble_member(findings->learned, i);
        ensemble_add(panel->attributions.learned, &member->model, member->origin, &member->trust);
    }
}

static void series_describe(Panel *panel) {
    size_t count = panel->origins->len;
    panel->observations->meanings = g_new(Meaning, count);
    panel->shifts = g_new(Shift, count);
    panel->in_objective = g_new(bool, count);
    for (size_t series = 0; series < count; series++) {
        const SeriesFinding *found = panel->origins->pdata[series];
        panel->observations->meanings[series] = found->meaning;
        panel->shifts[series] = (Shift){.baseline = (float)found->symptom.baseline,
                                        .incident = (float)found->symptom.incident,
                                        .score = (float)found->symptom.score,
                                        .baseline_coverage = (float)found->baseline_coverage,
                                        .incident_coverage = (float)found->incident_coverage};
        size_t own = 0;
        panel->in_objective[series] =
            frame_find_series(panel->lead->observations->frame, found->symptom.series, &own) &&
            panel->lead->in_objective[own];
        SeriesAttribution by_models = {.series = series,
                                       .overall = found->attribution,
                                       .by_epoch = panel->no_attributions,
                                       .learned_on = name_intern(found->symptom.learned_on)};
        g_array_append_vals(panel->attributions.series, &by_models,
                            found->attribution != ATTRIBUTION_UNUSED);
    }
}

static void component_seat(Panel *panel, const ComponentFinding *found, size_t c) {
    for (Signal signal = 0; signal < SIGNAL_COUNT; signal++) {
        const Reading *reading = &found->readings[signal];
        if (reading->measured) {
            readings_report(&panel->readings, c, signal, reading->score, reading->beyond_load);
        }
    }
    Impacts *impacts = &panel->impacts[c];
    impacts->requests = fmax(impacts->requests, found->impacts.requests);
    for (SymptomKind kind = 0; kind < SYMPTOM_KIND_COUNT; kind++) {
        if (found->impacts.of[kind].added > impacts->of[kind].added) {
            impacts->of[kind] = found->impacts.of[kind];
        }
    }
}

static void components_seat(Panel *panel) {
    const CallGraph *graph = panel->graph;
    g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
    panel->readings.of = g_malloc0_n(graph->count, sizeof *panel->readings.of);
    panel->impacts = g_new0(Impacts, graph->count);
    for (size_t c = 0; c < graph->count; c++) {
        g_hash_table_insert(by_name, (char *)graph->components[c].name, GSIZE_TO_POINTER(c));
        panel->impacts[c].requests = NAN;
    }
    for (guint shard = 0; shard < panel->findings->len; shard++) {
        const GArray *all = ((const Findings *)panel->findings->pdata[shard])->components;
        for (guint i = 0; i < all->len; i++) {
            const ComponentFinding *found = &g_array_index(all, ComponentFinding, i);
            void *c = NULL;
            if (g_hash_table_lookup_extended(by_name, found->name, NULL, &c)) {
                component_seat(panel, found, GPOINTER_TO_SIZE(c));
            }
        }
    }
}

static Panel *panel_new(const Situation *situation) {
    const SensorInput *lead = situation->input;
    const Frame *frame = lead->observations->frame;
    Panel *panel = g_new(Panel, 1);
    *panel = (Panel){
        .findings = g_ptr_array_new_with_free_func((GDestroyNotify)findings_free),
        .lead = lead,
        .observations = observations_new_empty(),
        .origins = g_ptr_array_new(),
        .attributions = {g_array_new(false, false, sizeof(SeriesAttribution)), ensemble_new(), 0},
        .no_attributions = g_new0(int8_t, lead->incident->count),
        .readings = {.evidence = g_array_new(false, false, sizeof(Evidence)),
                     .load_mix = situation->readings->load_mix},
        .input = *lead};
    g_ptr_array_add(panel->findings, findings_gather(lead, situation->readings));
    panel->observations->frame = frame_new(frame_step(frame));
    for (size_t epoch = 0; epoch < frame_epoch_count(frame); epoch++) {
        frame_add_epoch(panel->observations->frame, frame_epoch_start(frame, epoch));
    }
    return panel;
}

Panel *panel_convene(const DiagnoseOptions *options, const char *objective, const EpochSet *recent,
                     const Cycle *cycle, Situation *situation, GError **error) {
    const SensorInput *lead = situation->input;
    const Frame *frame = lead->observations->frame;
    g_auto(Question) question = question_make();
    question.time = lead->time;
    question.objective = g_strdup(objective);
    question.load = lead->load;
    epoch_set_stretches(lead->incident, frame, frame_step(frame), question.incident);
    epoch_set_stretches(recent, frame, frame_step(frame), question.recent);
    epoch_set_stretches(&cycle->epochs, frame, frame_step(frame), question.earlier);
    g_autoptr(Panel) panel = panel_new(situation);
    if (!options->peers->ask(options->peers, &question, panel->findings,
                             panel->observations->blind_spots, error)) {
        return NULL;
    }
    for (guint shard = 0; shard < panel->findings->len; shard++) {
        series_seat(panel, panel->findings->pdata[shard]);
        surroundings_seat(panel, panel->findings->pdata[shard]);
    }
    series_describe(panel);
    panel->graph = call_graph_new(panel->observations, options->topology);
    components_seat(panel);
    evidence_sort(&panel->readings, panel->graph);
    panel->input.observations = panel->observations;
    panel->input.graph = panel->graph;
    panel->input.shifts = panel->shifts;
    panel->input.in_objective = panel->in_objective;
    panel->input.attributions = &panel->attributions;
    if (situation->objective) {
        call_graph_find(panel->graph, situation->objective->component, &situation->subject);
    }
    situation->input = &panel->input;
    situation->readings = &panel->readings;
    situation->impacts = panel->impacts;
    return g_steal_pointer(&panel);
}

Ensemble *panel_adjourn(Panel *panel, Diagnosis *diagnosis) {
    for (guint i = 0; i < diagnosis->symptoms->len; i++) {
        Symptom *symptom = &g_array_index(diagnosis->symptoms, Symptom, i);
        size_t series = 0;
        frame_find_series(panel->observations->frame, symptom->series, &series);
        Symptom *known = &((SeriesFinding *)panel->origins->pdata[series])->symptom;
        memcpy(symptom->trend, known->trend, sizeof known->trend);
        symptom->message = g_steal_pointer(&known->message);
        symptom->example = g_steal_pointer(&known->example);
        g_free(symptom->query);
        symptom->query = g_steal_pointer(&known->query);
    }
    g_array_set_size(diagnosis->epochs, 0); /* they were made of no values */
    panel->input.observations = panel->lead->observations;
    panel->input.shifts = panel->lead->shifts;
    return g_steal_pointer(&panel->attributions.learned);
}
