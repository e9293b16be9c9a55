#include "serve/watch/snapshot.h"

#include "base/array.h"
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
static void slo_add(Snapshot *snapshot, const char *text, Notices *notices) {
    LiveSlo slo = {.text = name_intern(text)};
    g_autoptr(GError) error = NULL;
    g_autoptr(Objective) objective =
        snapshot->observations ? objective_new(text, snapshot->observations, notices, &error)
                               : NULL;
    if (objective) {
        g_ptr_array_add(snapshot->judged, (char *)slo.text);
    } else {
        slo.problem = g_strdup(error ? error->message : "the sources have no data in the window");
        notices_warn(notices, "%s", slo.problem);
    }
    g_array_append_val(snapshot->slos, slo);
}

static bool slos_judge(Snapshot *snapshot, GError **error) {
    snapshot->options.objectives = config_list(snapshot->judged);
    if (snapshot->judged->len == 0) {
        return true;
    }
    snapshot->windows = windows_find(snapshot->observations, &snapshot->options, NULL, error);
    for (guint i = 0, judged = 0; snapshot->windows && i < snapshot->slos->len; i++) {
        LiveSlo *slo = &g_array_index(snapshot->slos, LiveSlo, i);
        if (!slo->problem) {
            slo->objective = windows_objective(snapshot->windows, judged);
            slo->states = windows_states(snapshot->windows, judged++);
        }
    }
    return snapshot->windows != NULL;
}

static void silence_report(const Snapshot *snapshot, Notices *notices) {
    TimeMs end = snapshot_fresh_until(snapshot);
    if (remote_config_is_set(&snapshot->config->remote) && end &&
        snapshot->window.end - end > SILENT_EPOCHS * frame_step(snapshot->observations->frame)) {
        g_autofree char *since = instant_format(end);
        notices_warn(notices, "an SLO has had no data since %s", since);
    }
}

static void totals_note(Snapshot *snapshot, const Snapshot *former, Notices *notices) {
    const Observations *observations = snapshot->observations;
    if (former) {
        snapshot->series_count = former->series_count;
        snapshot->changes = g_array_ref(former->changes);
    } else if (observations) {
        snapshot->series_count = frame_series_count(observations->frame);
        snapshot->changes = g_array_ref(observations->changes);
        config_warn_of_mismatches(snapshot->config, observations, notices);
    } else {
        snapshot->changes = changes_new();
    }
}

Snapshot *snapshot_new(const Config *config, Ingester *ingester, TimeRange window,
                       TimeRange troubled, const Snapshot *former, Store *store, Notices *notices,
                       GError **error) {
    sql_begin(store, SQL_READ);
    g_autoptr(GArray) held = learned_bounds_in_force(store, config_instance(config), window);
    Scope scope = former ? SCOPE_OBJECTIVES : SCOPE_ALL;
    Observations *observations = NULL;
    if (!sql_end(store, error) ||
        !ingester_observe(ingester, window, scope, store, &observations, notices, error)) {
        return NULL;
    }
    g_autoptr(Snapshot) snapshot = g_atomic_rc_box_new(Snapshot);
    *snapshot = (Snapshot){.config = config_ref(config),
                           .window = window,
                           .observations = observations,
                           .slos = array_new(sizeof(LiveSlo), live_slo_clear),
                           .judged = g_ptr_array_new_null_terminated(1, NULL, true),
                           .options = config_diagnose_options(config),
                           .held_bounds = g_array_ref(held),
                           .ingester = ingester_ref(ingester),
                           .scope = scope};
    snapshot->options.troubled = troubled;
    snapshot->options.held_bounds = held;
    totals_note(snapshot, former, notices);
    for (const char *const *text = ingester_objectives(ingester); text && *text; text++) {
        slo_add(snapshot, *text, former ? NULL : notices);
    }
    if (!slos_judge(snapshot, error)) {
        return NULL;
    }
    silence_report(snapshot, notices);
    return g_steal_pointer(&snapshot);
}

Snapshot *snapshot_widen(const Snapshot *snapshot, Store *store, GError **error) {
    return snapshot->scope == SCOPE_ALL
               ? snapshot_ref(snapshot)
               : snapshot_new(snapshot->config, snapshot->ingester, snapshot->window,
                              snapshot->options.troubled, NULL, store, NULL, error);
}

Snapshot *snapshot_ref(const Snapshot *snapshot) {
    return snapshot ? g_atomic_rc_box_acquire((Snapshot *)snapshot) : NULL;
}

static void snapshot_clear(void *data) {
    Snapshot *snapshot = data;
    windows_free(snapshot->windows);
    g_ptr_array_unref(snapshot->judged);
    g_array_unref(snapshot->slos);
    g_array_unref(snapshot->held_bounds);
    observations_free(snapshot->observations);
    g_array_unref(snapshot->changes);
    ingester_free(snapshot->ingester);
    config_free(snapshot->config);
}

void snapshot_free(Snapshot *snapshot) {
    if (snapshot) {
        g_atomic_rc_box_release_full(snapshot, snapshot_clear);
    }
}

Snapshot *snapshot_around(const Config *config, Pushes *pushes, TimeRange range, TimeMs now,
                          const int *stop, Store *store, Notices *notices, GError **error) {
    TimeMs earliest = MAX(0, range.start - MAX(config->serve.window_ms, DAY_MS));
    g_autoptr(Ingester) ingester =
        ingester_new(config, (IngesterOptions){pushes, true, earliest, stop}, error);
    if (!ingester) {
        return NULL;
    }
    g_autoptr(GError) failure = NULL;
    ingester_refresh(ingester, MIN(now, range.end), notices, &failure);
    SourceStatus sources = ingester_status(ingester);
    TimeMs step = sources.step_ms;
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
        MAX(0, range.start - sources.window_ms) / step * step,
        MIN((range.end + sources.window_ms / 4) / step * step, sources_horizon(&sources, now))};
    window.end = MAX(window.start + step, window.end);
    if (!ingester_move(ingester, window, false, notices, error)) {
        return NULL;
    }
    ingester_look_back(ingester, range.start, window, notices);
    return snapshot_new(config, ingester, window, (TimeRange){0}, NULL, store, notices, error);
}

TimeRange snapshot_span(const Snapshot *snapshot) {
    const Frame *frame = snapshot && snapshot->observations ? snapshot->observations->frame : NULL;
    size_t first = frame ? frame_epoch_from(frame, snapshot->window.start) : 0;
    return frame && first < frame_epoch_count(frame)
               ? (TimeRange){frame_epoch_start(frame, first), frame_span(frame).end}
               : (TimeRange){0};
}

bool snapshot_covers(const Snapshot *snapshot, TimeRange range) {
    TimeRange window = snapshot->window;
    return snapshot->observations && range.start >= window.start + (window.end - window.start) / 4;
}

static bool is_in_maintenance(const Snapshot *snapshot, TimeMs time) {
    bool within = false;
    for (size_t i = 0; i < snapshot->options.maintenance_count; i++) {
        within |= time_range_contains(snapshot->options.maintenance[i], time);
    }
    return within;
}

TimeMs snapshot_fresh_until(const Snapshot *snapshot) {
    if (!snapshot->observations) {
        return 0;
    }
    const Frame *frame = snapshot->observations->frame;
    size_t least = frame_epoch_count(frame);
    for (guint i = 0; i < snapshot->slos->len; i++) {
        const EpochState *states = g_array_index(snapshot->slos, LiveSlo, i).states;
        size_t count = states ? frame_epoch_count(frame) : 0;
        while (count > 0 && states[count - 1] == EPOCH_UNKNOWN &&
               !is_in_maintenance(snapshot, frame_epoch_start(frame, count - 1))) {
            count--;
        }
        least = MIN(least, count);
    }
    return least ? frame_epoch_start(frame, least - 1) + frame_step(frame) : 0;
}

bool snapshot_is_broken_since(const Snapshot *snapshot, TimeMs since) {
    bool broken = false;
    for (guint i = 0; i < snapshot->slos->len; i++) {
        const EpochState *states = g_array_index(snapshot->slos, LiveSlo, i).states;
        const Frame *frame = states ? snapshot->observations->frame : NULL;
        for (size_t epoch = frame ? frame_epoch_from(frame, since) : 0;
             frame && epoch < frame_epoch_count(frame); epoch++) {
            broken |= states[epoch] == EPOCH_VIOLATING;
        }
    }
    return broken;
}

const LiveSlo *snapshot_slo(const Snapshot *snapshot, const char *text) {
    for (guint i = 0; i < snapshot->slos->len; i++) {
        const LiveSlo *slo = &g_array_index(snapshot->slos, LiveSlo, i);
        if (objective_is_same(slo->text, text)) {
            return slo;
        }
    }
    return NULL;
}

GArray *snapshot_incidents(const Snapshot *snapshot) {
    GArray *ranges = g_array_new(false, false, sizeof(TimeRange));
    for (size_t i = 0; snapshot->windows && i < windows_count(snapshot->windows); i++) {
        g_array_append_vals(ranges, &windows_at(snapshot->windows, i)->time, 1);
    }
    return ranges;
}

/* With those that the store has been told of since the snapshot was made. */
static GArray *snapshot_changes(const Snapshot *snapshot, Store *store, GError **error) {
    g_autoptr(GArray) changes = changes_new();
    changes_add_all(changes, snapshot->observations->changes);
    return store_load_changes(store, config_instance(snapshot->config), snapshot->window, changes,
                              error)
               ? g_steal_pointer(&changes)
               : NULL;
}

GPtrArray *snapshot_diagnose(const Snapshot *snapshot, DiagnoseOptions options, Store *store,
                             Notices *notices, GError **error) {
    g_autoptr(GArray) changes = snapshot_changes(snapshot, store, error);
    if (!changes) {
        return NULL;
    }
    Observations informed = *snapshot->observations;
    informed.changes = changes;
    g_autoptr(StoreSession) session = store_session_borrow(snapshot->config, store);
    g_autoptr(GPtrArray) diagnoses =
        store_session_consult(session, &informed, options, notices, error);
    return diagnoses && store_session_check(session, error) ? g_steal_pointer(&diagnoses) : NULL;
}

bool snapshot_record(const Snapshot *snapshot, GPtrArray *diagnoses, bool window_given,
                     Store *store, Notices *notices, GError **error) {
    const Observations *observations = snapshot->observations;
    sql_begin(store, SQL_WRITE);
    if (observations->logs) {
        store_save_templates(store, observations->logs->templates, NULL);
    }
    RunCoverage coverage = {
        .data = snapshot_span(snapshot), .window_given = window_given, .watched = true};
    store_record(store, diagnoses, coverage, notices, NULL);
    return sql_end(store, error);
}
