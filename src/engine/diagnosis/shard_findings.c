/* The series that are sent are all that the lead could choose for the evidence or the signature,
 * and those that the network looks up: a replica that is well, and one that shows that a component
 * was seen at all. O(S log S) for S series. */
#include "engine/diagnosis/shard_findings.h"

#include <math.h>

#include "base/array.h"
#include "base/names.h"
#include "engine/diagnosis/affected.h"
#include "engine/diagnosis/daily_cycle.h"
#include "engine/diagnosis/symptoms.h"
#include "engine/system/identity.h"

enum { MOST_EVIDENCE = 256 /* besides the best of each signal */, TREND_STEPS = 7 };

enum { MOST_SLICED = 32 }; /* components */

ShardQuestion question_make(void) {
    return (ShardQuestion){.incident = array_new(sizeof(TimeRange), NULL),
                           .recent = array_new(sizeof(TimeRange), NULL),
                           .earlier = array_new(sizeof(TimeRange), NULL),
                           .lead_in = array_new(sizeof(TimeRange), NULL)};
}

void question_clear(ShardQuestion *question) {
    g_free(question->objective);
    g_array_unref(question->incident);
    g_array_unref(question->recent);
    g_array_unref(question->earlier);
    g_array_unref(question->lead_in);
}

ShardFindings *findings_new(void) {
    ShardFindings *findings = g_new(ShardFindings, 1);
    *findings =
        (ShardFindings){evidence_table_new(),
                        array_new(sizeof(SeriesFinding), symptom_clear), /* its first member */
                        array_new(sizeof(Evidence), NULL),
                        array_new(sizeof(Call), NULL),
                        array_new(sizeof(Placement), NULL),
                        changes_new(),
                        blind_spots_new(),
                        ensemble_new(),
                        affected_new()};
    return findings;
}

void findings_free(ShardFindings *findings) {
    if (findings) {
        evidence_table_free(findings->table);
        g_array_unref(findings->series);
        g_array_unref(findings->evidence);
        g_array_unref(findings->calls);
        g_array_unref(findings->placements);
        g_array_unref(findings->changes);
        g_array_unref(findings->blind_spots);
        ensemble_free(findings->learned);
        g_array_unref(findings->affected);
        g_free(findings);
    }
}

void symptom_blur(Symptom *symptom) {
    float low = NAN;
    float high = NAN;
    for (size_t i = 0; i < SYMPTOM_TREND_POINTS; i++) {
        low = fminf(low, symptom->trend[i]);
        high = fmaxf(high, symptom->trend[i]);
    }
    double step = ((double)high - low) / TREND_STEPS;
    for (size_t i = 0; step > 0 && i < SYMPTOM_TREND_POINTS; i++) {
        symptom->trend[i] = (float)(low + step * round(((double)symptom->trend[i] - low) / step));
    }
}

typedef struct {
    const SensorInput *input;
    ShardFindings *findings;
    GHashTable *places; /* from a series to its place in the findings + 1 */
} FindingsBuilder;

static size_t series_include(const FindingsBuilder *builder, size_t series) {
    size_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(builder->places, GSIZE_TO_POINTER(series)));
    if (place) {
        return place - 1;
    }
    const SensorInput *input = builder->input;
    const Shift *shift = &input->shifts[series];
    const SeriesAttribution *by_models = attributions_find(input->attributions, series);
    SeriesFinding found = {symptom_of(input, &(Evidence){.series = series,
                                                         .score = shift->score,
                                                         .baseline = shift->baseline,
                                                         .incident = shift->incident}),
                           input->observations->meanings[series],
                           frame_series(input->observations->frame, series)->kind,
                           shift->baseline_coverage,
                           shift->incident_coverage,
                           by_models ? by_models->overall : ATTRIBUTION_UNUSED};
    place = g_array_append_val(builder->findings->series, found)->len;
    g_hash_table_insert(builder->places, GSIZE_TO_POINTER(series), GSIZE_TO_POINTER(place));
    return place - 1;
}

/* The same series of the replica that moved least. */
static void peer_include(const FindingsBuilder *builder, size_t series) {
    const SensorInput *input = builder->input;
    const Frame *frame = input->observations->frame;
    const Component *owner = &input->graph->components[input->graph->component_of[series]];
    if (!input->observations->meanings[series].replica) {
        return;
    }
    g_autofree char *family = series_family(frame_series(frame, series), owner->name);
    size_t best = series;
    float least = INFINITY;
    for (size_t i = 0; i < owner->series.count; i++) {
        size_t peer = owner->series.items[i];
        const SeriesInfo *info = frame_series(frame, peer);
        bool is_calmer = fabsf(input->shifts[peer].score) < least &&
                         g_str_equal(info->metric, frame_series(frame, series)->metric);
        g_autofree char *other = is_calmer ? series_family(info, owner->name) : NULL;
        if (other && g_str_equal(other, family)) {
            best = peer;
            least = fabsf(input->shifts[peer].score);
        }
    }
    series_include(builder, best);
}

static int stronger_first(const void *a, const void *b) {
    double x = fabs(((const Evidence *)a)->score);
    double y = fabs(((const Evidence *)b)->score);
    return (x < y) - (x > y);
}

static void evidence_include(const FindingsBuilder *builder, const Readings *readings) {
    const CallGraph *graph = builder->input->graph;
    g_autoptr(GArray) ranked = g_array_copy(readings->evidence);
    g_array_sort(ranked, stronger_first);
    g_autofree bool *witnessed = g_new0(bool, graph->count *SIGNAL_COUNT);
    for (guint i = 0; i < ranked->len; i++) {
        Evidence evidence = g_array_index(ranked, Evidence, i);
        bool *has_witness =
            &witnessed[graph->component_of[evidence.series] * SIGNAL_COUNT + evidence.signal];
        if (!*has_witness) {
            peer_include(builder, evidence.series);
        }
        if (!*has_witness || i < MOST_EVIDENCE) {
            evidence.series = series_include(builder, evidence.series);
            g_array_append_val(builder->findings->evidence, evidence);
        }
        *has_witness = true;
    }
}

static void signature_include(const FindingsBuilder *builder) {
    const SensorInput *input = builder->input;
    g_autoptr(GArray) ranked = g_array_new(false, false, sizeof(Evidence));
    for (size_t series = 0; series < frame_series_count(input->observations->frame); series++) {
        const SeriesAttribution *by_models = attributions_find(input->attributions, series);
        bool is_attributed = by_models && by_models->overall == ATTRIBUTION_ATTRIBUTED;
        Evidence move = {.series = series,
                         .score = is_attributed ? INFINITY : input->shifts[series].score};
        if (!isnan(move.score)) {
            g_array_append_val(ranked, move);
        }
    }
    g_array_sort(ranked, stronger_first);
    for (guint i = 0; i < MIN(ranked->len, SIGNATURE_MOST_ENTRIES); i++) {
        series_include(builder, g_array_index(ranked, Evidence, i).series);
    }
}

static double visibility(const Shift *shift) {
    return (isnan(shift->score) ? 0.0 : 4) + (shift->incident_coverage > 0 ? 2 : 0) +
           shift->baseline_coverage;
}

static void components_include(const FindingsBuilder *builder) {
    const SensorInput *input = builder->input;
    for (size_t c = 0; c < input->graph->count; c++) {
        IndexList series = input->graph->components[c].series;
        if (series.count == 0) {
            continue;
        }
        size_t best = series.items[0];
        double seen = 0; /* of the series that are included already */
        for (size_t i = 0; i < series.count; i++) {
            double own = visibility(&input->shifts[series.items[i]]);
            best = own > visibility(&input->shifts[best]) ? series.items[i] : best;
            bool included =
                g_hash_table_contains(builder->places, GSIZE_TO_POINTER(series.items[i]));
            seen = included ? MAX(seen, own + 1) : seen;
        }
        if (seen < visibility(&input->shifts[best]) + 1) {
            series_include(builder, best);
        }
    }
}

static void surroundings_include(ShardFindings *findings, const SensorInput *input) {
    const Observations *observations = input->observations;
    for (size_t i = 0; i < topology_call_count(observations->calls); i++) {
        Call call = topology_call(observations->calls, i);
        g_array_append_vals(findings->calls,
                            &(Call){name_intern(call.caller), name_intern(call.callee)}, 1);
    }
    g_array_append_vals(findings->placements, observations->placements->data,
                        observations->placements->len);
    changes_add_all(findings->changes, observations->changes);
    for (guint i = 0; i < observations->blind_spots->len; i++) {
        const BlindSpot *spot = &g_array_index(observations->blind_spots, BlindSpot, i);
        if (time_range_is_empty(spot->time) || time_range_overlaps(spot->time, input->time)) {
            blind_spots_add(findings->blind_spots, spot->kind, spot->component, spot->time, "%s",
                            spot->text);
        }
    }
}

ShardFindings *findings_gather(const SensorInput *input, const Readings *readings) {
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    FindingsBuilder builder = {input, findings_new(), places};
    evidence_include(&builder, readings);
    signature_include(&builder);
    components_include(&builder);
    surroundings_include(builder.findings, input);
    const Ensemble *learned = input->attributions->learned;
    for (size_t i = 0; i < ensemble_size(learned); i++) {
        const EnsembleMember *member = ensemble_member(learned, i);
        ensemble_add_member(builder.findings->learned, member, &member->trust);
    }
    return builder.findings;
}

/* Only the lead will know the suspects, but they have strong evidence, which comes first. */
static void affected_include(ShardFindings *findings, const SensorInput *input) {
    AffectedQuery query = {input->observations, input->graph, input->baseline,
                           .incident = input->incident};
    g_autoptr(GHashTable) sliced = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < findings->evidence->len && g_hash_table_size(sliced) < MOST_SLICED; i++) {
        size_t series = g_array_index(findings->evidence, Evidence, i).series;
        const char *name = g_array_index(findings->series, SeriesFinding, series).meaning.component;
        size_t c = 0;
        if (g_hash_table_add(sliced, (char *)name) && call_graph_find(input->graph, name, &c)) {
            affected_offer(&query, &input->graph->components[c], findings->affected);
        }
    }
}

static EpochSet epochs_within(const Frame *frame, const GArray *stretches) {
    g_autofree bool *chosen = g_new0(bool, frame_epoch_count(frame));
    for (guint i = 0; i < stretches->len; i++) {
        g_auto(EpochSet) some = epoch_set_in_range(frame, g_array_index(stretches, TimeRange, i));
        for (size_t k = 0; k < some.count; k++) {
            chosen[some.epochs[k]] = true;
        }
    }
    return epoch_set_from_flags(chosen, frame_epoch_count(frame));
}

ShardFindings *question_answer(const ShardQuestion *question, const Observations *observations,
                               const DiagnoseOptions *options) {
    const Frame *frame = observations->frame;
    g_auto(EpochSet) incident = epochs_within(frame, question->incident);
    if (incident.count == 0) {
        return NULL;
    }
    g_auto(EpochSet) recent = epochs_within(frame, question->recent);
    g_auto(Cycle) cycle = {.epochs = epochs_within(frame, question->earlier)};
    cycle.days = cycle.epochs.count > 0;
    g_auto(EpochSet) baseline = epoch_set_union(&recent, &cycle.epochs);
    g_autoptr(CallGraph) graph = call_graph_new(observations, options->topology);
    g_autofree Shift *shifts = shifts_measure(observations, &incident, &recent);
    g_auto(EpochSet) lead_in = epochs_within(frame, question->lead_in);
    shifts_measure_lead_in(shifts, frame, &lead_in);
    g_autofree bool *in_objective = g_new0(bool, frame_series_count(frame));
    SensorInput input = {observations, graph,        question->time, &incident, &baseline,
                         shifts,       in_objective, question->load, NULL};
    cycle_allow_for(&cycle, &input, shifts, NULL);
    input.load = question->load;
    AttributionRequest request = {observations,
                                  &incident,
                                  &baseline,
                                  options->instance ? options->instance : DEFAULT_INSTANCE,
                                  .known = options->models,
                                  .aliases = options->aliases};
    g_autoptr(Objective) objective =
        question->objective ? objective_new(question->objective, observations, NULL, NULL) : NULL;
    request.excluded = objective ? objective_series(objective, &request.excluded_count) : NULL;
    for (size_t i = 0; i < request.excluded_count; i++) {
        in_objective[request.excluded[i]] = true;
    }
    g_autoptr(Attributions) attributions = attribute_window(&request);
    input.attributions = attributions;
    g_auto(Readings) readings = sensors_read(&input);
    ShardFindings *findings = findings_gather(&input, &readings);
    affected_include(findings, &input);
    evidence_table_free(findings->table);
    findings->table = g_steal_pointer(&readings.table);
    for (guint i = 0; i < findings->series->len; i++) {
        symptom_blur(&g_array_index(findings->series, SeriesFinding, i).symptom);
    }
    return findings;
}
