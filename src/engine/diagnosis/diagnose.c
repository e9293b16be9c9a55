/* Per window: compare every series with the baseline, let the sensors read that, ask the network,
 * and put its answer into words. */
#include "engine/diagnosis/diagnose.h"

#include <math.h>
#include <xxhash.h>

#include "base/error.h"
#include "engine/belief/effects.h"
#include "engine/diagnosis/changes.h"
#include "engine/diagnosis/expert_verdict.h"
#include "engine/diagnosis/panel.h"
#include "engine/diagnosis/recollection.h"
#include "engine/diagnosis/symptoms.h"
#include "engine/diagnosis/unseen.h"
#include "engine/diagnosis/verdict.h"
#include "engine/diagnosis/windows.h"
#include "engine/sensors/load.h"
#include "engine/sensors/log_gaps.h"

/* With fewer epochs than this, a baseline's spread is little more than a guess. */
enum { SHORT_BASELINE = 10 };

typedef struct {
    const Observations *observations;
    const DiagnoseOptions *options;
    const CallGraph *graph;
    const Windows *windows;
    Notices *notices;
} Inquiry;

static Diagnosis *diagnosis_open(const Inquiry *inquiry, const Window *window,
                                 const EpochSet *baseline, const Cycle *cycle) {
    const DiagnoseOptions *options = inquiry->options;
    Diagnosis *diagnosis = diagnosis_new();
    diagnosis->instance = g_strdup(options->instance ? options->instance : DEFAULT_INSTANCE);
    diagnosis->time = window->time;
    diagnosis->baseline =
        (BaselineSummary){.span = epoch_set_span(baseline, inquiry->observations->frame),
                          .epoch_count = baseline->count,
                          .chosen = time_range_is_empty(options->baseline),
                          .earlier_days = cycle->days,
                          .weekly = cycle->weekly};
    g_autofree char *identity =
        g_strdup_printf("%s\n%s\n%" G_GINT64_FORMAT, diagnosis->instance,
                        window->text ? window->text : "", window->time.start);
    diagnosis->id = XXH3_64bits(identity, strlen(identity));
    if (baseline->count < SHORT_BASELINE) {
        notices_warn(inquiry->notices,
                     "too few healthy epochs to compare with (%zu); add data from when all was "
                     "well, or name it with --baseline",
                     baseline->count);
    }
    return diagnosis;
}

/* Fills in what the SLO says, for the network and for the reader. */
static void objective_consult(const Window *window, bool *in_objective, Situation *situation,
                              ObjectiveSummary *summary) {
    const SensorInput *input = situation->input;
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
    situation->objective = &input->observations->meanings[breach.series];
    situation->subject = input->graph->component_of[breach.series];
    situation->broke = window->state == EPOCH_UNKNOWN ? NAN : summary->broke;
}

static Attributions *window_attribute(const Inquiry *inquiry, const Window *window,
                                      const SensorInput *input, const char *instance) {
    AttributionRequest request = {.observations = inquiry->observations,
                                  .incident = input->incident,
                                  .baseline = input->baseline,
                                  .instance = instance,
                                  .known = inquiry->options->models,
                                  .aliases = inquiry->options->aliases};
    if (window->objective) {
        request.excluded = objective_series(window->objective, &request.excluded_count);
    }
    return attribute_window(&request);
}

static bool network_consult(const Inquiry *inquiry, const Situation *situation, Beliefs *beliefs,
                            Diagnosis *diagnosis, GError **error) {
    signals_note(situation, diagnosis->confidences.signals);
    if (inquiry->options->expertise) {
        return expert_verdict_reach(inquiry->options->expertise, situation, beliefs, diagnosis,
                                    inquiry->notices, error);
    }
    if (!beliefs_infer(situation, beliefs, error)) {
        return false;
    }
    verdict_reach(situation, beliefs, diagnosis);
    return true;
}

static Diagnosis *window_diagnose(const Inquiry *inquiry, const Window *window, GError **error) {
    const Observations *observations = inquiry->observations;
    g_auto(EpochSet) incident = windows_incident(inquiry->windows, window);
    g_auto(EpochSet) recent = windows_baseline(inquiry->windows, window);
    g_auto(Cycle) cycle = windows_cycle(inquiry->windows, window);
    g_auto(EpochSet) baseline = epoch_set_union(&recent, &cycle.epochs);
    if (baseline.count < LEAST_BASELINE_EPOCHS && window->state != EPOCH_VIOLATING) {
        error_set(error, ERROR_INPUT,
                  "there is nothing to compare the incident with: only %zu healthy epochs lie "
                  "outside it; "
                  "narrow --incident, or add data from when all was well",
                  baseline.count);
        return NULL;
    }
    g_autoptr(Diagnosis) diagnosis = diagnosis_open(inquiry, window, &baseline, &cycle);
    g_autofree Shift *shifts = shifts_measure(observations, &incident, &recent);
    g_autofree bool *in_objective = g_new0(bool, frame_series_count(observations->frame));
    SensorInput input = {.observations = observations,
                         .graph = inquiry->graph,
                         .time = window->time,
                         .incident = &incident,
                         .baseline = &baseline,
                         .shifts = shifts,
                         .in_objective = in_objective};
    Situation situation = {.input = &input, .broke = NAN, .lessons = inquiry->options->lessons};
    if (window->objective) {
        objective_consult(window, in_objective, &situation, &diagnosis->objective);
    }
    const char *watched = situation.objective ? situation.objective->component : NULL;
    input.load = load_measure(&input, watched);
    cycle_allow_for(&cycle, &input, shifts, watched);
    g_autoptr(Attributions) attributions =
        window_attribute(inquiry, window, &input, diagnosis->instance);
    input.attributions = attributions;
    g_auto(Readings) readings = sensors_read(&input);
    log_gaps_warn(&input, inquiry->notices);
    situation.readings = &readings;
    g_autoptr(Panel) panel = NULL;
    if (inquiry->options->peers && !(panel = panel_convene(inquiry->options, window->text, &recent,
                                                           &cycle, &situation, error))) {
        return NULL;
    }
    unseen_note(situation.input, diagnosis->blind_spots);
    g_autoptr(GArray) precedents = diagnosis_recollect(diagnosis, &situation, inquiry->options);
    situation.precedents = (const Precedent *)precedents->data;
    situation.precedent_count = precedents->len;
    g_auto(Beliefs) beliefs = {0};
    if (!network_consult(inquiry, &situation, &beliefs, diagnosis, error)) {
        return NULL;
    }
    changes_note(situation.input, &beliefs, diagnosis);
    symptoms_select(&situation, &beliefs, diagnosis);
    diagnosis->learned =
        panel ? panel_adjourn(panel, diagnosis) : g_steal_pointer(&attributions->learned);
    exhibits_gather(&diagnosis->exhibits, &situation, &beliefs, window->objective,
                    diagnosis->symptoms);
    return g_steal_pointer(&diagnosis);
}

GPtrArray *diagnose(const Observations *observations, const DiagnoseOptions *options,
                    Notices *notices, GError **error) {
    g_autoptr(Windows) windows = windows_find(observations, options, notices, error);
    if (!windows) {
        return NULL;
    }
    g_autoptr(CallGraph) graph = call_graph_new(observations, options->topology);
    Inquiry inquiry = {observations, options, graph, windows, notices};
    g_autoptr(GPtrArray) diagnoses = g_ptr_array_new_with_free_func((GDestroyNotify)diagnosis_free);
    for (size_t i = 0; i < windows_count(windows); i++) {
        notices_progress(notices, "diagnosing", i, windows_count(windows));
        Diagnosis *diagnosis = window_diagnose(&inquiry, windows_at(windows, i), error);
        if (!diagnosis) {
            return NULL;
        }
        g_ptr_array_add(diagnoses, diagnosis);
    }
    return g_steal_pointer(&diagnoses);
}
