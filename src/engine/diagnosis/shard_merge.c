/* The whole instance is given observations of its own: a frame that names the series which the
 * shards sent, and has no values. A series that several shards read counts once, and a component
 * that several read has the rows of all. */
#include "engine/diagnosis/shard_merge.h"

#include <math.h>

#include "base/names.h"
#include "engine/diagnosis/affected.h"
#include "engine/sensors/replicas.h"

struct ShardMerge {
    GPtrArray *findings; /* ShardFindings; the lead's first */
    const SensorInput *lead;
    Observations *observations;
    GPtrArray *origins; /* per series: its SeriesFinding */
    CallGraph *graph;
    Shift *shifts;
    bool *in_objective;
    Attributions attributions;
    int8_t *no_attributions; /* per epoch of the incident */
    Readings readings;
    SensorInput input;
    GArray *affected; /* Affected; their members are the findings' */
};

void shard_merge_free(ShardMerge *merge) {
    if (merge) {
        g_ptr_array_unref(merge->findings);
        observations_free(merge->observations);
        g_ptr_array_unref(merge->origins);
        call_graph_free(merge->graph);
        g_free(merge->shifts);
        g_free(merge->in_objective);
        g_array_unref(merge->attributions.series);
        ensemble_free(merge->attributions.learned);
        g_free(merge->no_attributions);
        g_array_unref(merge->readings.evidence);
        g_free(merge->readings.allowances);
        g_array_unref(merge->affected);
        g_free(merge);
    }
}

static void series_merge(ShardMerge *merge, const ShardFindings *findings) {
    Frame *frame = merge->observations->frame;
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
            g_ptr_array_add(merge->origins, found);
        }
    }
    for (guint i = 0; i < findings->evidence->len; i++) {
        Evidence evidence = g_array_index(findings->evidence, Evidence, i);
        evidence.series = places[evidence.series];
        g_array_append_vals(merge->readings.evidence, &evidence, evidence.series >= first);
    }
}

static void surroundings_merge(ShardMerge *merge, const ShardFindings *findings) {
    Observations *whole = merge->observations;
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
        const EnsembleMember *member = ensemble_member(findings->learned, i);
        ensemble_add_member(merge->attributions.learned, member, &member->trust);
    }
}

static void series_describe(ShardMerge *merge) {
    size_t count = merge->origins->len;
    merge->observations->meanings = g_new(Meaning, count);
    merge->shifts = g_new(Shift, count);
    merge->in_objective = g_new(bool, count);
    merge->readings.allowances = g_new(float, count);
    for (size_t series = 0; series < count; series++) {
        const SeriesFinding *found = merge->origins->pdata[series];
        merge->observations->meanings[series] = found->meaning;
        merge->shifts[series] = (Shift){.baseline = (float)found->symptom.baseline,
                                        .incident = (float)found->symptom.incident,
                                        .score = (float)found->symptom.score,
                                        .baseline_coverage = (float)found->baseline_coverage,
                                        .incident_coverage = (float)found->incident_coverage};
        merge->readings.allowances[series] = 1;
        size_t own = 0;
        merge->in_objective[series] =
            frame_find_series(merge->lead->observations->frame, found->symptom.series, &own) &&
            merge->lead->in_objective[own];
        SeriesAttribution by_models = {.series = series,
                                       .overall = found->attribution,
                                       .by_epoch = merge->no_attributions,
                                       .learned_on = name_intern(found->symptom.learned_on)};
        g_array_append_vals(merge->attributions.series, &by_models,
                            found->attribution != ATTRIBUTION_UNUSED);
    }
}

static void rows_merge(ShardMerge *merge, const ShardFindings *findings) {
    for (guint i = 0; i < findings->table->rows->len; i++) {
        const EvidenceRow *row = evidence_row(findings->table, i);
        if (row->component) { /* the load is the lead's to judge */
            evidence_table_add(merge->readings.table, row);
        }
    }
}

static void affected_merge(ShardMerge *merge, const ShardFindings *findings) {
    guint earlier = merge->affected->len;
    for (guint i = 0; i < findings->affected->len; i++) {
        const Affected *slice = &g_array_index(findings->affected, Affected, i);
        bool is_new = true;
        for (guint k = 0; k < earlier && is_new; k++) {
            const Affected *known = &g_array_index(merge->affected, Affected, k);
            is_new = known->kind != slice->kind || !g_str_equal(known->component, slice->component);
        }
        g_array_append_vals(merge->affected, slice, is_new);
    }
}

const GArray *shard_merge_affected(const ShardMerge *merge) {
    return merge->affected;
}

static ShardMerge *merge_open(const SensorResults *sensed) {
    const SensorInput *lead = sensed->input;
    const Frame *frame = lead->observations->frame;
    ShardMerge *merge = g_new(ShardMerge, 1);
    *merge = (ShardMerge){
        .findings = g_ptr_array_new_with_free_func((GDestroyNotify)findings_free),
        .lead = lead,
        .observations = observations_new_empty(),
        .origins = g_ptr_array_new(),
        .attributions = {g_array_new(false, false, sizeof(SeriesAttribution)), ensemble_new(), 0},
        .no_attributions = g_new0(int8_t, lead->incident->count),
        .readings = {.evidence = g_array_new(false, false, sizeof(Evidence)),
                     .table = sensed->readings->table},
        .input = *lead,
        .affected = g_array_new(false, false, sizeof(Affected))};
    g_ptr_array_add(merge->findings, findings_gather(lead, sensed->readings));
    merge->observations->frame = frame_new(frame_step(frame));
    for (size_t epoch = 0; epoch < frame_epoch_count(frame); epoch++) {
        frame_add_epoch(merge->observations->frame, frame_epoch_start(frame, epoch));
    }
    return merge;
}

ShardMerge *shard_merge_new(const DiagnoseOptions *options, const char *objective,
                            const EpochSet *recent, const Cycle *cycle, const EpochSet *lead_in,
                            SensorResults *sensed, GError **error) {
    const SensorInput *lead = sensed->input;
    const Frame *frame = lead->observations->frame;
    g_auto(ShardQuestion) question = question_make();
    question.time = lead->time;
    question.objective = g_strdup(objective);
    question.load = lead->load;
    epoch_set_stretches(lead->incident, frame, frame_step(frame), question.incident);
    epoch_set_stretches(recent, frame, frame_step(frame), question.recent);
    epoch_set_stretches(&cycle->epochs, frame, frame_step(frame), question.earlier);
    epoch_set_stretches(lead_in, frame, frame_step(frame), question.lead_in);
    g_autoptr(ShardMerge) merge = merge_open(sensed);
    if (!options->peers->ask(options->peers, &question, merge->findings,
                             merge->observations->blind_spots, error)) {
        return NULL;
    }
    for (guint shard = 0; shard < merge->findings->len; shard++) {
        series_merge(merge, merge->findings->pdata[shard]);
        surroundings_merge(merge, merge->findings->pdata[shard]);
        rows_merge(merge, merge->findings->pdata[shard]);
        affected_merge(merge, merge->findings->pdata[shard]);
    }
    series_describe(merge);
    merge->graph = call_graph_new(merge->observations, options->topology);
    evidence_sort(&merge->readings, merge->graph);
    merge->input.observations = merge->observations;
    merge->input.graph = merge->graph;
    merge->input.shifts = merge->shifts;
    merge->input.in_objective = merge->in_objective;
    merge->input.attributions = &merge->attributions;
    sensed->input = &merge->input;
    sensed->readings = &merge->readings;
    return g_steal_pointer(&merge);
}

Ensemble *shard_merge_finish(ShardMerge *merge, Diagnosis *diagnosis) {
    for (guint i = 0; i < diagnosis->symptoms->len; i++) {
        Symptom *symptom = &g_array_index(diagnosis->symptoms, Symptom, i);
        size_t series = 0;
        frame_find_series(merge->observations->frame, symptom->series, &series);
        Symptom *known = &((SeriesFinding *)merge->origins->pdata[series])->symptom;
        memcpy(symptom->trend, known->trend, sizeof known->trend);
        symptom->message = g_steal_pointer(&known->message);
        symptom->example = g_steal_pointer(&known->example);
        symptom->first_seen = known->first_seen;
        g_free(symptom->query);
        symptom->query = g_steal_pointer(&known->query);
    }
    g_array_set_size(diagnosis->epochs, 0); /* they were made of no values */
    merge->input.observations = merge->lead->observations;
    merge->input.shifts = merge->lead->shifts;
    return g_steal_pointer(&merge->attributions.learned);
}
