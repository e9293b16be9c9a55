#include "serve/watch/outlook.h"

#include "base/error.h"
#include "base/names.h"
#include "base/time_text.h"
#include "config/mismatches.h"
#include "engine/diagnosis/windows.h"
#include "engine/slo/spelling.h"
#include "store/changes.h"
#include "store/incidents.h"
#include "store/learned_bounds.h"
#include "store/session.h"
#include "store/sql.h"
#include "store/templates.h"

/* Of a range to diagnose: what one query to Prometheus can hold. */
enum { MOST_RANGE_EPOCHS = 10000 };
enum { SILENT_EPOCHS = 5 };

static void live_slo_clear(void *data) {
    g_free(((LiveSlo *)data)->problem);
}

/* An SLO whose series are missing must not stop the others. */
static void slo_add(Outlook *outlook, const char *text, Notices *notices) {
    LiveSlo slo = {.text = name_intern(text)};
    g_autoptr(GError) error = NULL;
    g_autoptr(Objective) objective =
        outlook->observations ? objective_new(text, outlook->observations, notices, &error) : NULL;
    if (objective) {
        g_ptr_array_add(outlook->judged, (char *)slo.text);
    } else {
        slo.problem = g_strdup(error ? error->message : "the sources have no data in the window");
        notices_warn(notices, "%s", slo.problem);
    }
    g_array_append_val(outlook->slos, slo);
}

static bool slos_judge(Outlook *outlook, GError **error) {
    outlook->options.objectives = config_list(outlook->judged);
    if (outlook->judged->len == 0) {
        return true;
    }
    outlook->windows = windows_find(outlook->observations, &outlook->options, NULL, error);
    for (guint i = 0, judged = 0; outlook->windows && i < outlook->slos->len; i++) {
        LiveSlo *slo = &g_array_index(outlook->slos, LiveSlo, i);
        if (!slo->problem) {
            slo->objective = windows_objective(outlook->windows, judged);
            slo->states = windows_states(outlook->windows, judged++);
        }
    }
    return outlook->windows != NULL;
}

static void silence_report(const Outlook *outlook, Notices *notices) {
    TimeMs end = outlook_fresh_until(outlook);
    if (remote_config_is_set(&outlook->config->remote) && end &&
        outlook->window.end - end > SILENT_EPOCHS * frame_step(outlook->observations->frame)) {
        g_autofree char *since = instant_format(end);
        notices_warn(notices, "an SLO has had no data since %s", since);
    }
}

static void totals_note(Outlook *outlook, const Outlook *former, Notices *notices) {
    const Observations *observations = outlook->observations;
    if (former) {
        outlook->series_count = former->series_count;
        outlook->changes = g_array_ref(former->changes);
    } else if (observations) {
        outlook->series_count = frame_series_count(observations->frame);
        outlook->changes = g_array_ref(observations->changes);
        config_warn_of_mismatches(outlook->config, observations, notices);
    } else {
        outlook->changes = changes_new();
    }
}

Outlook *outlook_new(const Config *config, Intake *intake, TimeRange window, TimeRange troubled,
                     const Outlook *former, Store *store, Notices *notices, GError **error) {
    sql_begin(store, SQL_READ);
    g_autoptr(GArray) held = learned_bounds_in_force(store, config_instance(config), window);
    Scope scope = former ? SCOPE_OBJECTIVES : SCOPE_ALL;
    Observations *observations = NULL;
    if (!sql_end(store, error) ||
        !intake_observe(intake, window, scope, store, &observations, notices, error)) {
        return NULL;
    }
    g_autoptr(Outlook) outlook = g_atomic_rc_box_new(Outlook);
    *outlook = (Outlook){.config = config_ref(config),
                         .window = window,
                         .observations = observations,
                         .slos = g_array_new(false, false, sizeof(LiveSlo)),
                         .judged = g_ptr_array_new_null_terminated(1, NULL, true),
                         .options = config_diagnose_options(config),
                         .held_bounds = g_array_ref(held),
                         .intake = intake_ref(intake),
                         .scope = scope};
    g_array_set_clear_func(outlook->slos, live_slo_clear);
    outlook->options.troubled = troubled;
    outlook->options.held_bounds = held;
    totals_note(outlook, former, notices);
    for (const char *const *text = intake_objectives(intake); text && *text; text++) {
        slo_add(outlook, *text, former ? NULL : notices);
    }
    if (!slos_judge(outlook, error)) {
        return NULL;
    }
    silence_report(outlook, notices);
    return g_steal_pointer(&outlook);
}

Outlook *outlook_widen(const Outlook *outlook, Store *store, GError **error) {
    return outlook->scope == SCOPE_ALL
               ? outlook_ref(outlook)
               : outlook_new(outlook->config, outlook->intake, outlook->window,
                             outlook->options.troubled, NULL, store, NULL, error);
}

Outlook *outlook_ref(const Outlook *outlook) {
    return outlook ? g_atomic_rc_box_acquire((Outlook *)outlook) : NULL;
}

static void outlook_clear(void *data) {
    Outlook *outlook = data;
    windows_free(outlook->windows);
    g_ptr_array_unref(outlook->judged);
    g_array_unref(outlook->slos);
    g_array_unref(outlook->held_bounds);
    observations_free(outlook->observations);
    g_array_unref(outlook->changes);
    intake_free(outlook->intake);
    config_free(outlook->config);
}

void outlook_free(Outlook *outlook) {
    if (outlook) {
        g_atomic_rc_box_release_full(outlook, outlook_clear);
    }
}

Outlook *outlook_around(const Config *config, Pushes *pushes, TimeRange range, TimeMs now,
                        const int *stop, Store *store, Notices *notices, GError **error) {
    TimeMs earliest = MAX(0, range.start - MAX(config->serve.window_ms, DAY_MS));
    g_autoptr(Intake) intake =
        intake_new(config, (IntakeOptions){pushes, true, earliest, stop}, error);
    if (!intake) {
        return NULL;
    }
    g_autoptr(GError) failure = NULL;
    intake_survey(intake, MIN(now, range.end), notices, &failure);
    Supply supply = intake_supply(intake);
    TimeMs step = supply.step_ms;
    if (step == 0) {
        if (!failure) {
            error_set(&failure, ERROR_INPUT, "nothing has been pushed yet");
        }
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    if (failure) {
        notices_warn(notices, "%s", failure->message);
    }
    if ((range.end - range.start) / step > MOST_RANGE_EPOCHS) {
        g_autofree char *longest = duration_format(MOST_RANGE_EPOCHS * step);
        error_set(error, ERROR_LIMIT, "the range is longer than the limit of %s; narrow it",
                  longest);
        return NULL;
    }
    TimeRange window = {
        MAX(0, range.start - supply.window_ms) / step * step,
        MIN((range.end + supply.window_ms / 4) / step * step, supply_horizon(&supply, now))};
    window.end = MAX(window.start + step, window.end);
    if (!intake_move(intake, window, false, notices, error)) {
        return NULL;
    }
    intake_look_back(intake, range.start, window, notices);
    return outlook_new(config, intake, window, (TimeRange){0}, NULL, store, notices, error);
}

TimeRange outlook_span(const Outlook *outlook) {
    const Frame *frame = outlook && outlook->observations ? outlook->observations->frame : NULL;
    size_t first = frame ? frame_epoch_from(frame, outlook->window.start) : 0;
    return frame && first < frame_epoch_count(frame)
               ? (TimeRange){frame_epoch_start(frame, first), frame_span(frame).end}
               : (TimeRange){0};
}

bool outlook_covers(const Outlook *outlook, TimeRange range) {
    TimeRange window = outlook->window;
    return outlook->observations && range.start >= window.start + (window.end - window.start) / 4;
}

static bool is_in_maintenance(const Outlook *outlook, TimeMs time) {
    bool within = false;
    for (size_t i = 0; i < outlook->options.maintenance_count; i++) {
        within |= time_range_contains(outlook->options.maintenance[i], time);
    }
    return within;
}

TimeMs outlook_fresh_until(const Outlook *outlook) {
    if (!outlook->observations) {
        return 0;
    }
    const Frame *frame = outlook->observations->frame;
    size_t least = frame_epoch_count(frame);
    for (guint i = 0; i < outlook->slos->len; i++) {
        const EpochState *states = g_array_index(outlook->slos, LiveSlo, i).states;
        size_t count = states ? frame_epoch_count(frame) : 0;
        while (count > 0 && states[count - 1] == EPOCH_UNKNOWN &&
               !is_in_maintenance(outlook, frame_epoch_start(frame, count - 1))) {
            count--;
        }
        least = MIN(least, count);
    }
    return least ? frame_epoch_start(frame, least - 1) + frame_step(frame) : 0;
}

bool outlook_is_broken_since(const Outlook *outlook, TimeMs since) {
    bool broken = false;
    for (guint i = 0; i < outlook->slos->len; i++) {
        const EpochState *states = g_array_index(outlook->slos, LiveSlo, i).states;
        const Frame *frame = states ? outlook->observations->frame : NULL;
        for (size_t epoch = frame ? frame_epoch_from(frame, since) : 0;
             frame && epoch < frame_epoch_count(frame); epoch++) {
            broken |= states[epoch] == EPOCH_VIOLATING;
        }
    }
    return broken;
}

const LiveSlo *outlook_slo(const Outlook *outlook, const char *text) {
    for (guint i = 0; i < outlook->slos->len; i++) {
        const LiveSlo *slo = &g_array_index(outlook->slos, LiveSlo, i);
        if (objective_is_same(slo->text, text)) {
            return slo;
        }
    }
    return NULL;
}

GArray *outlook_incidents(const Outlook *outlook) {
    GArray *ranges = g_array_new(false, false, sizeof(TimeRange));
    for (size_t i = 0; outlook->windows && i < windows_count(outlook->windows); i++) {
        g_array_append_vals(ranges, &windows_at(outlook->windows, i)->time, 1);
    }
    return ranges;
}

/* With those that the store has been told of since the outlook was made. */
static GArray *outlook_changes(const Outlook *outlook, Store *store, GError **error) {
    g_autoptr(GArray) changes = changes_new();
    changes_add_all(changes, outlook->observations->changes);
    return store_load_changes(store, config_instance(outlook->config), outlook->window, changes,
                              error)
               ? g_steal_pointer(&changes)
               : NULL;
}

GPtrArray *outlook_diagnose(const Outlook *outlook, DiagnoseOptions options, Store *store,
                            Notices *notices, GError **error) {
    g_autoptr(GArray) changes = outlook_changes(outlook, store, error);
    if (!changes) {
        return NULL;
    }
    Observations informed = *outlook->observations;
    informed.changes = changes;
    g_autoptr(StoreSession) session = store_session_borrow(outlook->config, store);
    g_autoptr(GPtrArray) diagnoses =
        store_session_consult(session, &informed, options, notices, error);
    return diagnoses && store_session_check(session, error) ? g_steal_pointer(&diagnoses) : NULL;
}

bool outlook_record(const Outlook *outlook, GPtrArray *diagnoses, bool window_given, Store *store,
                    Notices *notices, GError **error) {
    const Observations *observations = outlook->observations;
    sql_begin(store, SQL_WRITE);
    if (observations->logs) {
        store_save_templates(store, observations->logs->templates, NULL);
    }
    Vantage vantage = {
        .data = outlook_span(outlook), .window_given = window_given, .watched = true};
    store_record(store, diagnoses, vantage, notices, NULL);
    return sql_end(store, error);
}
