/* Per window: compare every series with the baseline, let the sensors read that, ask the network,
 * and put its answer into words. */
#include "engine/diagnosis/diagnose.h"

#include <math.h>
#include <xxhash.h>

#include "base/error.h"
#include "base/names.h"
#include "engine/belief/resemblance.h"
#include "engine/diagnosis/added_time.h"
#include "engine/diagnosis/change_blame.h"
#include "engine/diagnosis/expert_query.h"
#include "engine/diagnosis/plot_builder.h"
#include "engine/diagnosis/ranking_query.h"
#include "engine/diagnosis/recall_result.h"
#include "engine/diagnosis/shard_merge.h"
#include "engine/diagnosis/symptoms.h"
#include "engine/diagnosis/unseen.h"
#include "engine/diagnosis/windows.h"
#include "engine/sensors/load.h"
#include "engine/sensors/log_gaps.h"
#include "engine/sensors/move.h"
#include "engine/sensors/replicas.h"

/* With fewer epochs than this, a baseline's spread is little more than a guess. */
enum { SHORT_BASELINE = 10 };

typedef struct {
    const Observations *observations;
    const DiagnoseOptions *options;
    const CallGraph *graph;
    const Windows *windows;
    RankingModel model;
    Notices *notices;
} DiagnosisRun;

static Diagnosis *diagnosis_open(const DiagnosisRun *run, const Window *window,
                                 const EpochSet *baseline, const Cycle *cycle) {
    const DiagnoseOptions *options = run->options;
    Diagnosis *diagnosis = diagnosis_new();
    diagnosis->instance = g_strdup(options->instance ? options->instance : DEFAULT_INSTANCE);
    diagnosis->time = window->time;
    diagnosis->marked = !time_range_is_empty(options->incident);
    diagnosis->baseline =
        (BaselineSummary){.span = epoch_set_span(baseline, run->observations->frame),
                          .epoch_count = baseline->count,
                          .chosen = time_range_is_empty(options->baseline),
                          .earlier_days = cycle->days,
                          .weekly = cycle->weekly};
    g_autofree char *identity =
        g_strdup_printf("%s\n%s\n%" G_GINT64_FORMAT, diagnosis->instance,
                        window->text ? window->text : "", window->time.start);
    diagnosis->id = XXH3_64bits(identity, strlen(identity));
    if (baseline->count < SHORT_BASELINE) {
        notices_warn(run->notices,
                     "too few healthy epochs to compare with (%zu); add data from when all was "
                     "well, or name it with --baseline",
                     baseline->count);
    }
    return diagnosis;
}

/* Fills in what the SLO says, for the network and for the reader. */
static EvidenceObjective objective_consult(const Window *window, bool *in_objective,
                                           SensorResults *sensed, ObjectiveSummary *summary) {
    const SensorInput *input = sensed->input;
    size_t count = 0;
    const size_t *series = objective_series(window->objective, &count);
    for (size_t i = 0; i < count; i++) {
        in_objective[series[i]] = true;
    }
    ObjectiveBreach breach = objective_breach(window->objective, input->incident, input->baseline);
    *summary = (ObjectiveSummary){.text = g_strdup(window->text),
                                  .broke = window->state == EPOCH_VIOLATING,
                                  .learned = objective_is_learned(window->objective),
                                  .subject = breach.subject,
                                  .bound = breach.bound,
                                  .unit = breach.unit,
                                  .baseline = breach.baseline,
                                  .incident = breach.incident};
    sensed->objective = &input->observations->meanings[breach.series];
    bool is_time = breach.unit.dimension == DIMENSION_TIME && !breach.unit.per_second &&
                   sensed->objective->role != ROLE_RESOURCE;
    double added = fabs(breach.incident - breach.baseline);
    return (EvidenceObjective){.outcome = window->state == EPOCH_UNKNOWN ? SLO_ABSENT
                                          : summary->broke               ? SLO_BROKE
                                                                         : SLO_HELD,
                               .component = sensed->objective->component,
                               .signal =
                                   is_time ? SIGNAL_LATENCY : move_of(sensed->objective, 1).signal,
                               .unit = breach.unit,
                               .added = added < G_MAXFLOAT ? added : 0};
}

static Attributions *window_attribute(const DiagnosisRun *run, const Window *window,
                                      const SensorInput *input, const char *instance) {
    AttributionRequest request = {.observations = run->observations,
                                  .incident = input->incident,
                                  .baseline = input->baseline,
                                  .instance = instance,
                                  .known = run->options->models,
                                  .aliases = run->options->aliases};
    if (window->objective) {
        request.excluded = objective_series(window->objective, &request.excluded_count);
    }
    return attribute_window(&request);
}

static bool network_consult(const DiagnosisRun *run, const SensorResults *sensed, Beliefs *beliefs,
                            Diagnosis *diagnosis, GError **error) {
    const EvidenceTable *table = sensed->readings->table;
    signals_note(table, diagnosis->confidences.signals);
    if (run->options->network_spec) {
        return expert_query(run->options->network_spec, run->options->labelled_examples, sensed,
                            beliefs, diagnosis, run->notices, error);
    }
    g_autoptr(Ranking) ranking = ranking_new(table, &run->model);
    ranking_query(ranking, diagnosis);
    diagnosis->trained = run->model.labelled_example_count > 0;
    for (guint i = 0; i < diagnosis->suspects->len; i++) {
        Suspect *suspect = &g_array_index(diagnosis->suspects, Suspect, i);
        size_t c = system_view_find(ranking->view, name_intern(suspect->component));
        suspect->replica = g_strdup(replica_alone(sensed->input, sensed->readings, c));
    }
    *beliefs = ranking->beliefs;
    ranking->beliefs.origins = NULL;
    return true;
}

/* Among the requests of the SLO's component, and then of the likeliest causes. */
static void affected_note(const SensorInput *input, const Meaning *objective,
                          const ShardMerge *merge, Diagnosis *diagnosis) {
    g_autoptr(GPtrArray) suspects = g_ptr_array_new_null_terminated(1, NULL, true);
    for (guint i = 0; i < diagnosis->suspects->len; i++) {
        const Suspect *suspect = &g_array_index(diagnosis->suspects, Suspect, i);
        if (i == 0 || suspect->probability > 0.5) {
            g_ptr_array_add(suspects, suspect->component);
        }
    }
    if (diagnosis->verdict != VERDICT_NONE) {
        affected_find(&(AffectedQuery){input->observations, input->graph, input->baseline,
                                       input->incident, objective,
                                       (const char *const *)suspects->pdata,
                                       merge ? shard_merge_affected(merge) : NULL},
                      diagnosis->affected);
    }
}

static Diagnosis *window_diagnose(const DiagnosisRun *run, const Window *window, GError **error) {
    const Observations *observations = run->observations;
    g_auto(EpochSet) incident = windows_incident(run->windows, window);
    g_auto(EpochSet) recent = windows_baseline(run->windows, window);
    g_auto(Cycle) cycle = windows_cycle(run->windows, window);
    g_auto(EpochSet) baseline = epoch_set_union(&recent, &cycle.epochs);
    if (baseline.count < LEAST_BASELINE_EPOCHS && window->state != EPOCH_VIOLATING) {
        error_set(error, ERROR_INPUT,
                  "there is nothing to compare the incident with: only %zu healthy epochs lie "
                  "outside it; "
                  "narrow --incident, or add data from when all was well",
                  baseline.count);
        return NULL;
    }
    g_autoptr(Diagnosis) diagnosis = diagnosis_open(run, window, &baseline, &cycle);
    g_autofree Shift *shifts = shifts_measure(observations, &incident, &recent);
    g_auto(EpochSet) lead_in = windows_lead_in(run->windows, window);
    shifts_measure_lead_in(shifts, observations->frame, &lead_in);
    g_autofree bool *in_objective = g_new0(bool, frame_series_count(observations->frame));
    SensorInput input = {.observations = observations,
                         .graph = run->graph,
                         .time = window->time,
                         .incident = &incident,
                         .baseline = &baseline,
                         .shifts = shifts,
                         .in_objective = in_objective};
    SensorResults sensed = {.input = &input};
    EvidenceObjective objective =
        window->objective ? objective_consult(window, in_objective, &sensed, &diagnosis->objective)
                          : (EvidenceObjective){.unit = UNIT_NONE};
    const char *watched = sensed.objective ? sensed.objective->component : NULL;
    input.load = load_measure(&input, watched);
    cycle_allow_for(&cycle, &input, shifts, watched);
    g_autoptr(Attributions) attributions =
        window_attribute(run, window, &input, diagnosis->instance);
    input.attributions = attributions;
    g_auto(Readings) readings = sensors_read(&input);
    log_gaps_warn(&input, run->notices);
    sensed.readings = &readings;
    g_autoptr(ShardMerge) merge = NULL;
    if (run->options->peers && !(merge = shard_merge_new(run->options, window->text, &recent,
                                                         &cycle, &lead_in, &sensed, error))) {
        return NULL;
    }
    readings.table->objective = objective;
    evidence_table_complete(readings.table, sensed.input, sensed.objective);
    unseen_note(sensed.input, diagnosis->blind_spots);
    g_auto(Beliefs) beliefs = {0};
    if (!network_consult(run, &sensed, &beliefs, diagnosis, error)) {
        return NULL;
    }
    if (readings.table->calls_partial && diagnosis->verdict == VERDICT_FAULT) {
        unseen_callees_note(sensed.input, g_array_index(diagnosis->suspects, Suspect, 0).component,
                            diagnosis->blind_spots);
    }
    diagnosis_sign_and_recall(diagnosis, &sensed, run->options);
    changes_note(sensed.input, &beliefs, diagnosis);
    affected_note(&input, sensed.objective, merge, diagnosis);
    symptoms_select(&sensed, &beliefs, diagnosis);
    diagnosis->learned =
        merge ? shard_merge_finish(merge, diagnosis) : g_steal_pointer(&attributions->learned);
    diagnosis->added_time = added_time_find(observations, &baseline, &incident, sensed.objective);
    added_time_link(diagnosis->added_time, run->options->trace_url);
    plot_data_gather(&diagnosis->plot_data, &sensed, &beliefs, window->objective,
                     diagnosis->symptoms);
    diagnosis->table = g_steal_pointer(&readings.table);
    evidence_table_trim(diagnosis->table);
    return g_steal_pointer(&diagnosis);
}

GPtrArray *diagnose(const Observations *observations, const DiagnoseOptions *options,
                    Notices *notices, GError **error) {
    g_autoptr(Windows) windows = windows_find(observations, options, notices, error);
    if (!windows) {
        return NULL;
    }
    g_autoptr(CallGraph) graph = call_graph_new(observations, options->topology);
    DiagnosisRun run = {
        observations,
        options,
        graph,
        windows,
        ranking_model_train(options->network_spec ? NULL : options->labelled_examples),
        notices};
    g_autoptr(GPtrArray) diagnoses = g_ptr_array_new_with_free_func((GDestroyNotify)diagnosis_free);
    for (size_t i = 0; i < windows_count(windows); i++) {
        notices_progress(notices, "diagnosing", i, windows_count(windows));
        Diagnosis *diagnosis = window_diagnose(&run, windows_at(windows, i), error);
        if (!diagnosis) {
            return NULL;
        }
        g_ptr_array_add(diagnoses, diagnosis);
    }
    return g_steal_pointer(&diagnoses);
}
