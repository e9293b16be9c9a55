#include "serve/watch/watcher.h"

#include "base/error.h"
#include "base/time_text.h"
#include "serve/notify/announcements.h"
#include "serve/watch/alert_incidents.h"
#include "serve/watch/incident_tracking.h"
#include "serve/watch/online_trainer.h"
#include "serve/watch/retention.h"
#include "store/alerts.h"
#include "store/changes.h"
#include "store/standby.h"
#include "store/tracked_incidents.h"

/* An open incident holds the window back, so that it keeps its baseline; but not for ever. */
enum { MOST_WINDOWS = 3 };

/* To interpret all series costs microseconds for each. So an epoch without an incident is judged on
 * the SLOs' series alone, and the learner catches up once per so many series, in epochs; but at
 * least four times a window. */
enum { SERIES_PER_EPOCH = 1000, LEARNING_PASSES_PER_WINDOW = 4 };

/* With so many series, it is worth a snapshot of the SLOs' alone to let go of one of all. */
enum { MANY_SERIES = 10000 };

/* What came late while it was stopped cannot be told from the rest, so this much is judged again.
 */
#define RESTART_OVERLAP_MS (15 * MINUTE_MS)

#define EXPIRY_INTERVAL_MS HOUR_MS
/* A longer time between two polls, or from the clock on to the data, is a wrong clock's doing. */
#define LONGEST_LEAP_MS HOUR_MS
/* For a store that was locked for a whole minute before. */
enum { WRITE_BACK_PATIENCE_MS = 100 };

struct Watcher {
    Config *config;
    const char *instance;
    const char *job; /* whose progress it keeps */
    Store *store;
    Pushes *pushes;
    Ingester *ingester;
    OnlineTrainer *trainer;
    Snapshot *snapshot;
    bool has_narrowed; /* it, or tried to */
    WatchProgress state;
    TimeMs late;           /* the earliest news that has not been judged; or INT64_MAX */
    TimeMs unconfirmed;    /* the earliest that was judged on the SLOs' series alone; likewise */
    TimeMs learned;        /* the end of the last window that the learner saw */
    guint objective_count; /* that all the series allowed to be judged, the last time */
    const int *stop;
    StoreFault fault;       /* for which `store` is a standby, if it is one */
    TimeMs stored_progress; /* what the real store had then */
    TimeMs polled;          /* when that was last done */
    TimeMs steady_since;    /* when the clock last leapt */
    TimeMs expired;         /* when that was last done */
    bool is_out_of_memory;  /* the open incidents' baseline did not fit, and has been let go */
};

static Ingester *ingester_from(const Watcher *watcher, TimeMs progress, GError **error) {
    TimeMs earliest = progress - MOST_WINDOWS * MAX(watcher->config->serve.window_ms, DAY_MS);
    return ingester_new(watcher->config,
                        (IngesterOptions){watcher->pushes, false, MAX(0, earliest), watcher->stop},
                        error);
}

Watcher *watcher_new(const Config *config, Pushes *pushes, const int *stop, GError **error) {
    g_autoptr(Watcher) watcher = g_new(Watcher, 1);
    *watcher = (Watcher){config_ref(config),
                         config_instance(config),
                         config_job(config),
                         store_open(config->store, STORE_EXISTING, error),
                         .trainer = online_trainer_new(),
                         .pushes = pushes,
                         .late = INT64_MAX,
                         .unconfirmed = INT64_MAX,
                         .stop = stop};
    if (!watcher->store) {
        return NULL;
    }
    sql_begin(watcher->store, SQL_READ);
    watcher->state.progress = progress_read(watcher->store, watcher->job);
    if (!sql_end(watcher->store, error)) {
        return NULL;
    }
    watcher->ingester = ingester_from(watcher, watcher->state.progress, error);
    return watcher->ingester ? g_steal_pointer(&watcher) : NULL;
}

void watcher_free(Watcher *watcher) {
    if (watcher) {
        snapshot_free(watcher->snapshot);
        online_trainer_free(watcher->trainer);
        ingester_free(watcher->ingester);
        store_free(watcher->store);
        config_free(watcher->config);
        g_free(watcher);
    }
}

/* Where judging goes on. A first run takes what the files hold, or one window of a server's. */
static TimeMs resumption(const Watcher *watcher, TimeMs horizon, Notices *notices) {
    const SourceStatus *sources = &watcher->state.sources;
    TimeMs progress = watcher->state.progress;
    TimeMs earliest =
        MAX(horizon - watcher->config->serve.catch_up_ms, watcher->config->keep.start);
    if (progress == 0) {
        bool has_start = !sources->has_server || watcher->config->keep.start;
        return MAX(earliest, has_start ? sources->held.start : horizon - sources->window_ms);
    }
    if (progress < earliest) {
        g_autofree char *skipped = duration_format(earliest - progress);
        notices_warn(
            notices,
            "%s are too long ago to catch up on, and are skipped; see catch_up in the config",
            skipped);
    }
    return MAX(progress, earliest);
}

static TimeRange window_until(const SourceStatus *sources, TimeMs end, TimeRange trouble) {
    TimeMs start = end - sources->window_ms;
    TimeMs held = trouble.start - sources->window_ms / 2;
    if (!time_range_is_empty(trouble) && end - held <= MOST_WINDOWS * sources->window_ms) {
        start = MIN(start, held);
    }
    return (TimeRange){MAX(0, start) / sources->step_ms * sources->step_ms, end};
}

/* Of the first incident that is open, or that goes on past `from`; 0 if there is none. */
static TimeMs onset_of(const Snapshot *snapshot, TimeMs from) {
    g_autoptr(GArray) incidents = snapshot_incidents(snapshot);
    for (guint i = 0; time_range_is_empty(snapshot->options.troubled) && i < incidents->len; i++) {
        if (g_array_index(incidents, TimeRange, i).end > from) {
            return g_array_index(incidents, TimeRange, i).start;
        }
    }
    return snapshot->options.troubled.start;
}

/* They are diagnosed from a whole window. So they are if the store cannot tell. */
static bool has_alerts(const Watcher *watcher) {
    sql_begin(watcher->store, SQL_READ);
    g_autoptr(GArray) alerts = alerts_read_unsettled(watcher->store, watcher->instance);
    return !sql_end(watcher->store, NULL) || alerts->len > 0;
}

/* An open incident gets the window held back and earlier days, as far as they fit; the days give
 * way first. */
static TimeRange window_choose(Watcher *watcher, TimeMs end, TimeRange trouble, Notices *notices) {
    TimeRange window = window_until(&watcher->state.sources, end, trouble);
    if (!ingester_fits(watcher->ingester, time_range_length(window))) {
        ingester_look_back(watcher->ingester, 0, window, NULL);
    }
    watcher->is_out_of_memory =
        !time_range_is_empty(trouble) &&
        (watcher->is_out_of_memory || !ingester_fits(watcher->ingester, time_range_length(window)));
    if (watcher->is_out_of_memory) {
        notices_warn(notices, INGESTER_BASELINE_CUT);
        return window_until(&watcher->state.sources, end, (TimeRange){0});
    }
    return window;
}

static bool is_time_to_learn(const Watcher *watcher, TimeMs end) {
    const SourceStatus *sources = &watcher->state.sources;
    return end - watcher->learned >=
           MIN(sources->window_ms / LEARNING_PASSES_PER_WINDOW,
               (TimeMs)(sources->series_count / SERIES_PER_EPOCH) * sources->step_ms);
}

/* To a new watcher, all that it has read is news. */
static void news_take(Watcher *watcher) {
    TimeMs first = ingester_take_changes(watcher->ingester, watcher->store);
    if (!watcher->snapshot) {
        first = watcher->state.progress ? watcher->state.progress - RESTART_OVERLAP_MS : INT64_MAX;
    }
    watcher->late = MIN(watcher->late, first);
}

/* `from` is where the new epochs start. Logs say nothing of being late, but an SLO on them does. */
static PollProgress advance_of(const Watcher *watcher, const Snapshot *snapshot, TimeMs from) {
    TimeMs late = MIN(watcher->late, snapshot->scope == SCOPE_ALL ? watcher->unconfirmed : from);
    TimeMs fresh = watcher->state.fresh_until;
    late = fresh && snapshot_fresh_until(snapshot) > fresh ? MIN(late, fresh) : late;
    TimeMs horizon = sources_horizon(&watcher->state.sources, watcher->polled);
    TimeMs earliest =
        MAX(watcher->config->keep.start, horizon - watcher->config->serve.catch_up_ms);
    return (PollProgress){from, MIN(from, MAX(late, MAX(earliest, snapshot->window.start))),
                          watcher->is_out_of_memory};
}

/* Of all the series only if they are needed. */
static Snapshot *snapshot_for(Watcher *watcher, TimeRange news, Notices *notices, GError **error) {
    sql_begin(watcher->store, SQL_READ);
    TimeRange trouble = tracking_trouble(watcher->store, watcher->instance);
    if (!sql_end(watcher->store, error)) {
        return NULL;
    }
    bool is_troubled = !time_range_is_empty(trouble);
    TimeRange window = window_choose(watcher, news.end, trouble, notices);
    if (!ingester_move(watcher->ingester, window, is_troubled, notices, error)) {
        return NULL;
    }
    news_take(watcher);
    bool needs_all = is_troubled || is_time_to_learn(watcher, news.end) || has_alerts(watcher);
    g_autoptr(Snapshot) snapshot =
        snapshot_new(watcher->config, watcher->ingester, window, trouble,
                     needs_all ? NULL : watcher->snapshot, watcher->store, notices, error);
    if (!snapshot) {
        return NULL;
    }
    PollProgress advance = advance_of(watcher, snapshot, news.start);
    TimeMs onset = watcher->is_out_of_memory ? 0 : onset_of(snapshot, advance.late);
    bool has_more = ingester_look_back(watcher->ingester, onset, window, notices);
    bool suffices =
        snapshot->scope == SCOPE_ALL ||
        (snapshot->judged->len >= watcher->objective_count && !tracking_is_due(snapshot, advance));
    if (suffices && !has_more) {
        return g_steal_pointer(&snapshot);
    }
    g_clear_pointer(&snapshot, snapshot_free);
    return snapshot_new(watcher->config, watcher->ingester, window, trouble, NULL, watcher->store,
                        notices, error);
}

/* A shard other than the lead only reads and learns, and is asked about incidents. */
static bool is_lead(const Watcher *watcher) {
    return watcher->config->fleet.shard == 0;
}

static void trainer_renew(Watcher *watcher) {
    online_trainer_free(watcher->trainer);
    watcher->trainer = online_trainer_new();
}

static bool snapshot_judge(Watcher *watcher, const Snapshot *snapshot, TimeMs from,
                           GError **error) {
    Store *store = watcher->store;
    TimeMs end = snapshot->window.end;
    PollProgress advance = advance_of(watcher, snapshot, from);
    bool is_whole = snapshot->scope == SCOPE_ALL;
    bool learns = is_whole && is_time_to_learn(watcher, end);
    g_autoptr(GPtrArray) diagnoses = is_whole && is_lead(watcher)
                                         ? tracking_diagnose(snapshot, advance, store, error)
                                         : g_ptr_array_new();
    if (!diagnoses ||
        (learns && !online_trainer_learn(watcher->trainer, snapshot, from, store, error))) {
        return false;
    }
    sql_begin(store, SQL_WRITE);
    if (progress_read(store, watcher->job) != watcher->state.progress) {
        watcher->state.progress = progress_read(store, watcher->job);
        sql_fail(
            store, ERROR_INPUT,
            "another culprit watches the instance %s too; stop one, or name another --instance",
            watcher->instance);
    }
    if (is_lead(watcher)) {
        tracking_record(snapshot, advance, diagnoses, store);
    }
    online_trainer_save(watcher->trainer, watcher->config, store);
    if (from < end) {
        retention_advance(snapshot, watcher->state.progress, from, store);
        progress_write(store, watcher->job, end);
    }
    if (!sql_end(store, error)) {
        trainer_renew(watcher);
        return false;
    }
    watcher->late = INT64_MAX;
    watcher->unconfirmed = is_whole ? INT64_MAX : MIN(watcher->unconfirmed, advance.late);
    watcher->learned = learns ? end : watcher->learned;
    watcher->state.progress = from < end ? end : watcher->state.progress;
    watcher->state.backlog = online_trainer_backlog(watcher->trainer);
    watcher->state.epochs += (uint64_t)((end - from) / watcher->state.sources.step_ms);
    return true;
}

/* Without a new epoch. While samples are pouring in, those that are late wait for the next. */
static bool has_work(Watcher *watcher, TimeMs horizon) {
    if (!watcher->snapshot || watcher->snapshot->window.end < horizon) {
        return true;
    }
    news_take(watcher);
    return (watcher->late < horizon && horizon >= watcher->state.progress &&
            !watcher->state.sources.is_flowing) ||
           (watcher->snapshot->scope != SCOPE_ALL && has_alerts(watcher));
}

/* Or what the profiles made of all the series would be held twice while the next is made. The other
 * shards keep theirs for the lead's questions. */
static void snapshot_narrow(Watcher *watcher) {
    const Snapshot *whole = watcher->snapshot;
    if (whole->scope != SCOPE_ALL || whole->series_count < MANY_SERIES || watcher->has_narrowed ||
        !is_lead(watcher) || has_alerts(watcher)) {
        return;
    }
    watcher->has_narrowed = true;
    g_autoptr(Snapshot) narrow =
        snapshot_new(watcher->config, watcher->ingester, whole->window, whole->options.troubled,
                     whole, watcher->store, NULL, NULL);
    if (narrow && narrow->judged->len >= whole->judged->len) {
        snapshot_free(watcher->snapshot);
        watcher->snapshot = g_steal_pointer(&narrow);
    }
}

static bool epochs_judge(Watcher *watcher, TimeMs now, Notices *notices, GError **error) {
    const SourceStatus *sources = &watcher->state.sources;
    TimeMs step = sources->step_ms;
    TimeMs horizon = sources_horizon(sources, now);
    if (horizon == 0) {
        return true;
    }
    TimeMs from = resumption(watcher, horizon, notices);
    if (from >= horizon && !has_work(watcher, horizon)) {
        snapshot_narrow(watcher);
        return true;
    }
    TimeMs end = MIN(horizon, (from + MAX(step, sources->window_ms / 2)) / step * step);
    g_autoptr(Snapshot) snapshot = snapshot_for(watcher, (TimeRange){from, end}, notices, error);
    if (!snapshot || (from <= end && !snapshot_judge(watcher, snapshot, from, error))) {
        return false;
    }
    watcher->state.fresh_until = MAX(watcher->state.fresh_until, snapshot_fresh_until(snapshot));
    watcher->objective_count =
        snapshot->scope == SCOPE_ALL ? snapshot->judged->len : watcher->objective_count;
    snapshot_free(watcher->snapshot);
    watcher->snapshot = g_steal_pointer(&snapshot);
    watcher->has_narrowed = false;
    watcher->state.is_behind = end < horizon;
    if (watcher->state.is_behind) {
        snapshot_narrow(watcher);
    }
    return true;
}

static bool progress_rewind(Watcher *watcher, TimeMs progress, GError **error) {
    Ingester *ingester = ingester_from(watcher, progress, error);
    if (!ingester) {
        return false;
    }
    ingester_free(watcher->ingester);
    watcher->ingester = ingester;
    g_clear_pointer(&watcher->snapshot, snapshot_free);
    trainer_renew(watcher);
    sql_begin(watcher->store, SQL_WRITE);
    progress_write(watcher->store, watcher->job, progress);
    if (!sql_end(watcher->store, error)) {
        return false;
    }
    watcher->state.progress = progress;
    watcher->state.fresh_until = watcher->learned = 0;
    return true;
}

/* A clock that was ahead has left the progress in the future, and nothing would be judged until
 * then. The epochs that had no data are judged again. */
static bool clock_check(Watcher *watcher, TimeMs now, GError **error) {
    TimeMs progress = watcher->state.progress;
    if (ABS(now - watcher->polled) > LONGEST_LEAP_MS) {
        watcher->steady_since = watcher->expired = 0;
    }
    watcher->steady_since = watcher->steady_since ? watcher->steady_since : now;
    watcher->polled = now;
    if (progress <= now) {
        return true;
    }
    sql_begin(watcher->store, SQL_READ);
    WatchClock clock = watch_clock_read(watcher->store, watcher->job);
    if (!sql_end(watcher->store, error)) {
        return false;
    }
    TimeMs data = clock.progress == progress ? clock.data : progress;
    if (data <= now) {
        return progress_rewind(watcher, data, error);
    }
    if (data - now <= LONGEST_LEAP_MS) {
        return true;
    }
    TimeMs since = watcher->config->keep.start;
    if (since && since <= now) {
        return progress_rewind(watcher, since, error);
    }
    g_autofree char *time = instant_format(data);
    return error_set(error, ERROR_INPUT,
                     "nothing is watched, since the clock is behind the data that was last judged, "
                     "at %s; set the clock or, if it is right, start once with --since",
                     time);
}

static bool news_tell(Watcher *watcher, TimeMs now, Notices *notices, GError **error) {
    sql_begin(watcher->store, SQL_WRITE);
    tracked_incidents_announce(watcher->config, watcher->state.sources.step_ms,
                               watcher->state.progress, now, watcher->store);
    if (now - watcher->expired >= EXPIRY_INTERVAL_MS) {
        watcher->expired = now;
        retention_apply(watcher->config, watcher->store, notices);
        waiting_expire(watcher->config, watcher->steady_since, now, watcher->store, notices);
    }
    return sql_end(watcher->store, error);
}

/* Each part runs even if one before it failed: an outage of a source must not end an alert. */
static bool poll_run(Watcher *watcher, TimeMs now, Notices *notices, GError **error) {
    WatchProgress *state = &watcher->state;
    if (!clock_check(watcher, now, error)) {
        return false;
    }
    bool ok = ingester_refresh(watcher->ingester, now, notices, error);
    state->sources = ingester_status(watcher->ingester);
    state->is_behind = false;
    if (!is_lead(watcher)) {
        return epochs_judge(watcher, now, notices, ok ? error : NULL) && ok;
    }
    ok &=
        store_check_watched_files(watcher->store, watcher->config, now, notices, ok ? error : NULL);
    ok &= epochs_judge(watcher, now, notices, ok ? error : NULL);
    if (watcher->snapshot) {
        ok &= alerts_follow(watcher->snapshot, state->sources.step_ms, watcher->store, notices,
                            ok ? error : NULL);
    }
    return (state->is_behind || news_tell(watcher, now, notices, ok ? error : NULL)) && ok;
}

/* Takes `store`, and goes on from its progress. */
static void store_switch(Watcher *watcher, Store *store) {
    store_free(watcher->store);
    watcher->store = store;
    sql_begin(store, SQL_READ);
    watcher->state.progress = progress_read(store, watcher->job);
    sql_end(store, NULL);
    watcher->state.store_error = store->stands_in_for;
}

/* Whether the store has failed, and a standby has taken its place. */
static bool standby_start(Watcher *watcher) {
    StoreFault fault = watcher->store->fault;
    if (fault == FAULT_NONE) {
        return false;
    }
    store_switch(watcher, standby_new(watcher->store));
    watcher->fault = fault;
    watcher->stored_progress = watcher->state.progress;
    trainer_renew(watcher);
    return true;
}

/* A damaged store may well take the writes, but is not to be trusted with them. */
static void standby_end(Watcher *watcher) {
    if (watcher->fault == FAULT_NONE || watcher->fault == FAULT_DAMAGED) {
        return;
    }
    g_autoptr(Store) store = store_open(watcher->config->store, STORE_EXISTING, NULL);
    if (!store) {
        return;
    }
    store->timeout_ms = WRITE_BACK_PATIENCE_MS;
    if (standby_write_back(watcher->store, store, watcher->config, watcher->stored_progress,
                           NULL)) {
        store->timeout_ms = SQL_TIMEOUT_MS;
        store_switch(watcher, g_steal_pointer(&store));
        watcher->fault = FAULT_NONE;
    }
}

bool watcher_advance(Watcher *watcher, TimeMs now, Notices *notices, GError **error) {
    g_autoptr(GError) failure = NULL;
    standby_end(watcher);
    bool ok = poll_run(watcher, now, notices, &failure);
    /* The second standby is for damage that the first has copied. */
    for (int standbys = 0; standbys < 2 && standby_start(watcher); standbys++) {
        g_clear_error(&failure);
        ok = poll_run(watcher, now, notices, &failure);
    }
    if (watcher->state.store_error) {
        if (failure) {
            notices_warn(notices, "%s", failure->message);
        }
        return error_set(error, ERROR_SYSTEM,
                         "the store has failed, so incidents are told but kept only in memory: %s",
                         watcher->state.store_error);
    }
    if (failure) {
        g_propagate_error(error, g_steal_pointer(&failure));
    }
    return ok;
}

void watcher_receive(Watcher *watcher, const GArray *alerts, TimeMs now) {
    if (!store_receive_alerts(watcher->store, watcher->instance, alerts, now, NULL) &&
        standby_start(watcher)) {
        store_receive_alerts(watcher->store, watcher->instance, alerts, now, NULL);
    }
}

Store *watcher_standby(const Watcher *watcher) {
    return watcher->state.store_error ? watcher->store : NULL;
}

bool watcher_try(Watcher *watcher, TimeMs now, GError **error) {
    g_autoptr(GError) failure = NULL;
    ingester_refresh(watcher->ingester, now, NULL, &failure);
    const SourceStatus *sources = &watcher->state.sources;
    watcher->state.sources = ingester_status(watcher->ingester);
    TimeMs horizon = sources_horizon(sources, now);
    TimeMs end = horizon ? MIN(horizon, resumption(watcher, horizon, NULL) + sources->step_ms) /
                               sources->step_ms * sources->step_ms
                         : 0;
    g_autoptr(Snapshot) snapshot =
        !failure && end ? snapshot_for(watcher, (TimeRange){end, end}, NULL, &failure) : NULL;
    for (guint i = 0; snapshot && snapshot->observations && !failure && i < snapshot->slos->len;
         i++) {
        const char *problem = g_array_index(snapshot->slos, LiveSlo, i).problem;
        if (problem) {
            error_set(&failure, ERROR_INPUT, "%s", problem);
        }
    }
    if (failure && error_is_input(failure)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    return true;
}

WatchProgress watcher_progress(const Watcher *watcher) {
    return watcher->state;
}

const Snapshot *watcher_snapshot(const Watcher *watcher) {
    return watcher->snapshot;
}
