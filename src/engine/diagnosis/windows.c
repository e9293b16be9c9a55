#include "engine/diagnosis/windows.h"

#include "base/error.h"
#include "base/time_text.h"
#include "base/unjudged.h"
#include "engine/diagnosis/baseline.h"
#include "engine/diagnosis/diagnosis.h"
#include "engine/diagnosis/unused_inputs.h"
#include "engine/slo/missing_data.h"

/* Fewer violating epochs than this are too few to judge by themselves. */
enum { LEAST_VIOLATING = 3 };
/* A cause may come some epochs before its effect, which must not make it old. */
enum { LEAST_LEAD_IN = 12 };

struct Windows {
    const Observations *observations;
    const Frame *frame;
    const DiagnoseOptions *options;
    GPtrArray *objectives;
    GPtrArray *histories; /* per objective, its states */
    GArray *windows;      /* Window */
    GArray *avoided;      /* TimeRange: maintenance and incidents */
    EpochState *states;   /* the worst over all SLOs; NULL if there is none */
    EpochSet candidates;  /* for a baseline */
};

void windows_free(Windows *windows) {
    if (windows) {
        g_ptr_array_unref(windows->objectives);
        g_ptr_array_unref(windows->histories);
        g_array_unref(windows->windows);
        g_array_unref(windows->avoided);
        g_free(windows->states);
        epoch_set_clear(&windows->candidates);
        g_free(windows);
    }
}

size_t windows_count(const Windows *windows) {
    return windows->windows->len;
}

const Window *windows_at(const Windows *windows, size_t index) {
    return &g_array_index(windows->windows, Window, index);
}

const Objective *windows_objective(const Windows *windows, size_t index) {
    return windows->objectives->pdata[index];
}

const EpochState *windows_states(const Windows *windows, size_t index) {
    return windows->histories->pdata[index];
}

EpochSet windows_incident(const Windows *windows, const Window *window) {
    EpochSet all = epoch_set_in_range(windows->frame, window->time);
    size_t violating = 0;
    for (size_t i = 0; i < all.count && window->state == EPOCH_VIOLATING; i++) {
        violating += window->states[all.epochs[i]] == EPOCH_VIOLATING;
    }
    if (violating >= LEAST_VIOLATING && 4 * violating < 3 * all.count) {
        size_t kept = 0;
        for (size_t i = 0; i < all.count; i++) {
            all.epochs[kept] = all.epochs[i];
            kept += window->states[all.epochs[i]] == EPOCH_VIOLATING;
        }
        all.count = kept;
    }
    return all;
}

EpochSet windows_lead_in(const Windows *windows, const Window *window) {
    const Frame *frame = windows->frame;
    size_t end = frame_epoch_from(frame, window->time.start - frame_step(frame) + 1);
    while (window->states && end > 0 && window->states[end - 1] == EPOCH_VIOLATING) {
        end--;
    }
    TimeMs onset =
        end < frame_epoch_count(frame) ? frame_epoch_start(frame, end) : window->time.start;
    TimeMs length = MAX(window->time.end - window->time.start, LEAST_LEAD_IN * frame_step(frame));
    size_t first = MIN(end, frame_epoch_from(frame, onset - length));
    EpochSet lead_in = {g_new(size_t, end - first + 1), end - first};
    for (size_t i = 0; i < lead_in.count; i++) {
        lead_in.epochs[i] = first + i;
    }
    return lead_in;
}

static EpochSet baseline_given(const Windows *windows, TimeRange incident) {
    const Frame *frame = windows->frame;
    EpochSet given = epoch_set_in_range(frame, windows->options->baseline);
    size_t kept = 0;
    for (size_t i = 0; i < given.count; i++) {
        TimeMs middle = frame_epoch_start(frame, given.epochs[i]) + frame_step(frame) / 2;
        if (!time_range_contains(incident, middle)) {
            given.epochs[kept++] = given.epochs[i];
        }
    }
    given.count = kept;
    return given;
}

Cycle windows_cycle(const Windows *windows, const Window *window) {
    return time_range_is_empty(windows->options->baseline)
               ? cycle_choose(windows->frame, &windows->candidates, window->time,
                              windows->options->zone)
               : (Cycle){0};
}

EpochSet windows_baseline(const Windows *windows, const Window *window) {
    if (!time_range_is_empty(windows->options->baseline)) {
        return baseline_given(windows, window->time);
    }
    EpochSet chosen = baseline_choose(windows->frame, &windows->candidates, window->time,
                                      windows->states != NULL);
    g_auto(Cycle) cycle = windows_cycle(windows, window);
    if (cycle.days > 0) {
        baseline_shorten(windows->frame, &chosen, window->time);
    }
    return chosen;
}

static void states_forget(const Frame *frame, TimeRange range, EpochState *states) {
    g_auto(EpochSet) epochs = epoch_set_in_range(frame, range);
    for (size_t i = 0; i < epochs.count; i++) {
        states[epochs.epochs[i]] = EPOCH_UNKNOWN;
    }
}

/* From the user's baseline. Failing that, from everything but the marked incident and maintenance,
 * and then once more without the incidents that this first bound reveals. */
static void bound_learn(const Windows *windows, Objective *objective, Notices *notices) {
    const DiagnoseOptions *options = windows->options;
    if (!time_range_is_empty(options->baseline)) {
        g_auto(EpochSet) given = baseline_given(windows, options->incident);
        objective_learn(objective, &given);
        return;
    }
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(TimeRange));
    g_array_append_val(ranges, options->incident);
    g_array_append_val(ranges, options->troubled);
    g_array_append_vals(ranges, options->maintenance, (guint)options->maintenance_count);
    g_auto(EpochSet) epochs = baseline_candidates(windows->frame, NULL, ranges);
    objective_learn(objective, &epochs);
    if (time_range_is_empty(options->incident)) {
        objective_allow_for_lasting_trouble(objective, &epochs, notices);
    }
    g_autofree EpochState *states = objective_states(objective);
    g_autoptr(GArray) found = incidents_find(windows->frame, states, &options->incidents);
    g_array_append_vals(ranges, found->data, found->len);
    g_auto(EpochSet) calm = baseline_candidates(windows->frame, NULL, ranges);
    objective_learn(objective, &calm);
}

/* An SLO broke in a marked window if most of it violates, or enough to be an incident. */
static EpochState marked_state(const Windows *windows, const EpochState *states) {
    const Frame *frame = windows->frame;
    g_auto(EpochSet) marked = epoch_set_in_range(frame, windows->options->incident);
    g_autofree EpochState *within = g_new0(EpochState, frame_epoch_count(frame));
    size_t counts[EPOCH_VIOLATING + 1] = {0};
    for (size_t i = 0; i < marked.count; i++) {
        within[marked.epochs[i]] = states[marked.epochs[i]];
        counts[states[marked.epochs[i]]]++;
    }
    g_autoptr(GArray) found = incidents_find(frame, within, &windows->options->incidents);
    if (found->len > 0 || counts[EPOCH_VIOLATING] > counts[EPOCH_HEALTHY]) {
        return EPOCH_VIOLATING;
    }
    return counts[EPOCH_HEALTHY] > 0 ? EPOCH_HEALTHY : EPOCH_UNKNOWN;
}

static void miss_warn(TimeRange miss, const char *text, const char *how, Notices *notices) {
    if (!time_range_is_empty(miss)) {
        g_autofree char *range = time_range_format(miss);
        notices_warn(notices, "the SLO \"%s\" broke %s; to examine that, add --incident %s", text,
                     how, range);
    }
}

/* Whether no healthy epoch follows the violation. */
static bool is_unfinished(const Frame *frame, const EpochState *states, TimeRange violation) {
    size_t epoch = frame_epoch_from(frame, violation.end);
    while (epoch < frame_epoch_count(frame) && states[epoch] != EPOCH_HEALTHY) {
        epoch++;
    }
    return !time_range_is_empty(violation) && epoch == frame_epoch_count(frame);
}

static bool is_examined(const Windows *windows, TimeRange time) {
    TimeRange examined = windows->options->examined;
    return time_range_is_empty(examined) || time_range_overlaps(examined, time);
}

static void objective_apply(Windows *windows, const char *text, Objective *objective,
                            Notices *notices) {
    const DiagnoseOptions *options = windows->options;
    const Frame *frame = windows->frame;
    if (objective_is_learned(objective)) {
        bound_learn(windows, objective, notices);
        objective_hold(objective, text, options->held_bounds);
    }
    EpochState *states = objective_states(objective);
    g_ptr_array_add(windows->histories, states);
    size_t unknown = 0;
    for (size_t epoch = 0; epoch < frame_epoch_count(frame); epoch++) {
        windows->states[epoch] = MAX(windows->states[epoch], states[epoch]);
        unknown += states[epoch] == EPOCH_UNKNOWN;
    }
    if (unknown == frame_epoch_count(frame)) {
        notices_unjudged(notices, frame_span(frame), "there is no data to judge the SLO \"%s\" by",
                         text);
    }
    if (!time_range_is_empty(options->incident)) { /* it goes to the first SLO that broke in it */
        Window *marked = &g_array_index(windows->windows, Window, 0);
        EpochState state = marked_state(windows, states);
        if (!marked->objective || state > marked->state) {
            *marked = (Window){options->incident, text, objective, states, state};
        }
        missing_data_warn(&(JudgedObjective){windows->observations, text, objective, states,
                                             options->incident, .is_marked = true},
                          state == EPOCH_VIOLATING ? NULL : notices);
    }
    for (size_t i = 0; i < options->maintenance_count; i++) {
        states_forget(frame, options->maintenance[i], states);
    }
    g_autoptr(GArray) found = incidents_find(frame, states, &options->incidents);
    g_array_append_vals(windows->avoided, found->data, found->len);
    if (!time_range_is_empty(options->incident)) {
        return;
    }
    TimeRange miss = incidents_near_miss(frame, states, found);
    if (is_examined(windows, miss) && is_unfinished(frame, states, miss)) {
        g_autofree char *range = time_range_format(miss);
        notices_unjudged(notices, miss,
                         "the SLO \"%s\" is broken where the data ends, so far too briefly for an "
                         "incident; to examine that, add --incident %s",
                         text, range);
    } else if (is_examined(windows, miss)) {
        miss_warn(miss, text, "too briefly for an incident", notices);
    }
    TimeRange passed_over = {0};
    for (guint i = 0; i < found->len;) {
        if (is_examined(windows, g_array_index(found, TimeRange, i))) {
            i++;
        } else {
            passed_over = g_array_index(found, TimeRange, i);
            g_array_remove_index(found, i);
        }
    }
    if (found->len == 0) {
        miss_warn(passed_over, text, "before the time that was searched", notices);
    }
    missing_data_warn(&(JudgedObjective){windows->observations, text, objective, states,
                                         options->examined, options->maintenance,
                                         options->maintenance_count, found->len > 0, false},
                      notices);
    for (size_t i = 0; i < found->len; i++) {
        Window window = {g_array_index(found, TimeRange, i), text, objective, states,
                         EPOCH_VIOLATING};
        if (!options->settled || window.time.end > options->settled) {
            g_array_append_val(windows->windows, window);
        }
    }
}

static bool range_check(const Frame *frame, TimeRange range, const char *what, GError **error) {
    g_auto(EpochSet) epochs = epoch_set_in_range(frame, range);
    if (time_range_is_empty(range) || epochs.count > 0) {
        return true;
    }
    g_autofree char *asked = time_range_format(range);
    g_autofree char *span = time_range_format(frame_span(frame));
    return error_set(error, ERROR_INPUT,
                     "there is no data in the %s, %s; the inputs run %s. If that looks off by "
                     "whole hours, give the inputs' zone with --timezone",
                     what, asked, span);
}

static int window_compare(const void *a, const void *b) {
    TimeMs x = ((const Window *)a)->time.start;
    TimeMs y = ((const Window *)b)->time.start;
    return (x > y) - (x < y);
}

/* What the store knows to have been incidents, whichever SLO showed them; but not if that would
 * leave next to nothing. */
static EpochSet candidates_find(const Windows *windows) {
    const DiagnoseOptions *options = windows->options;
    EpochSet all = baseline_candidates(windows->frame, windows->states, windows->avoided);
    const char *instance = options->instance ? options->instance : DEFAULT_INSTANCE;
    g_autoptr(GArray) avoided = g_array_copy(windows->avoided);
    for (size_t i = 0; options->past && i < options->past->len; i++) {
        const PastIncident *past = past_incident_at(options->past, i);
        if (!past->healthy && g_str_equal(past->instance, instance)) {
            g_array_append_val(avoided, past->time);
        }
    }
    EpochSet fewer = baseline_candidates(windows->frame, windows->states, avoided);
    bool enough = 3 * fewer.count >= all.count;
    epoch_set_clear(enough ? &all : &fewer);
    return enough ? fewer : all;
}

static void flags_set(bool *flags, EpochSet epochs) {
    for (size_t i = 0; i < epochs.count; i++) {
        flags[epochs.epochs[i]] = true;
    }
    epoch_set_clear(&epochs);
}

static void inputs_check(const Frame *frame, const Windows *windows, Notices *notices) {
    if (!notices || windows_count(windows) == 0) {
        return;
    }
    g_autofree bool *compared = g_new0(bool, frame_epoch_count(frame));
    for (size_t i = 0; i < windows_count(windows); i++) {
        flags_set(compared, epoch_set_in_range(frame, windows_at(windows, i)->time));
        flags_set(compared, windows_baseline(windows, windows_at(windows, i)));
    }
    unused_inputs_warn(frame, compared, notices);
}

Windows *windows_find(const Observations *observations, const DiagnoseOptions *options,
                      Notices *notices, GError **error) {
    const Frame *frame = observations->frame;
    bool has_objective = options->objectives && options->objectives[0];
    if (!has_objective && time_range_is_empty(options->incident)) {
        error_set(error, ERROR_INPUT,
                  "nothing says when the trouble was: give --slo (such as 'latency < 500ms') "
                  "or --incident START..END");
        return NULL;
    }
    if (!range_check(frame, options->incident, "incident", error) ||
        !range_check(frame, options->baseline, "baseline", error)) {
        return NULL;
    }
    g_autoptr(Windows) windows = g_new(Windows, 1);
    *windows = (Windows){observations,
                         frame,
                         options,
                         g_ptr_array_new_with_free_func((GDestroyNotify)objective_free),
                         g_ptr_array_new_with_free_func(g_free),
                         g_array_new(false, false, sizeof(Window)),
                         g_array_new(false, false, sizeof(TimeRange)),
                         has_objective ? g_new0(EpochState, frame_epoch_count(frame)) : NULL,
                         {0}};
    g_array_append_vals(windows->avoided, options->maintenance, (guint)options->maintenance_count);
    if (!time_range_is_empty(options->incident)) {
        g_array_append_vals(windows->windows, &(Window){.time = options->incident}, 1);
    }
    for (const char *const *text = options->objectives; has_objective && *text; text++) {
        Objective *objective = objective_new(*text, observations, notices, error);
        if (!objective) {
            return NULL;
        }
        g_ptr_array_add(windows->objectives, objective);
        objective_apply(windows, *text, objective, notices);
    }
    g_array_sort(windows->windows, window_compare);
    windows->candidates = candidates_find(windows);
    inputs_check(frame, windows, notices);
    return g_steal_pointer(&windows);
}
