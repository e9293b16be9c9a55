#include "serve/watch/watcher.h"

#include "base/error.h"
#include "base/time_text.h"
#include "serve/notify/announcing.h"
#include "serve/watch/alerting.h"
#include "serve/watch/glance.h"
#include "serve/watch/retention.h"
#include "serve/watch/tracking.h"
#include "serve/watch/tutor.h"
#include "store/alerts.h"
#include "store/cases.h"
#include "store/changes.h"
#include "store/standby.h"

/* An open incident holds the window back, so that it keeps its baseline; but not for ever. */
enum { MOST_WINDOWS = 3 };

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
    Intake *intake;
    Tutor *tutor;
    Outlook *outlook;
    WatchProgress state;
    const int *stop;
    StoreFault fault;       /* for which `store` is a standby, if it is one */
    TimeMs stored_progress; /* what the real store had then */
    TimeMs polled;          /* when that was last done */
    TimeMs steady_since;    /* when the clock last leapt */
    TimeMs expired;         /* when that was last done */
    bool is_cramped;        /* the open incidents' baseline did not fit, and has been let go */
};

static Intake *intake_from(const Watcher *watcher, TimeMs progress, GError **error) {
    TimeMs earliest = progress - MOST_WINDOWS * MAX(watcher->config->serve.window_ms, DAY_MS);
    return intake_new(watcher->config, MAX(0, earliest), watcher->stop, error);
}

Watcher *watcher_new(const Config *config, const int *stop, GError **error) {
    g_autoptr(Watcher) watcher = g_new(Watcher, 1);
    *watcher = (Watcher){config_ref(config),   config_instance(config),
                         config_job(config),   store_open(config->store, STORE_EXISTING, error),
                         .tutor = tutor_new(), .stop = stop};
    if (!watcher->store) {
        return NULL;
    }
    sql_begin(watcher->store, SQL_READ);
    watcher->state.progress = progress_read(watcher->store, watcher->job);
    if (!sql_end(watcher->store, error)) {
        return NULL;
    }
    watcher->intake = intake_from(watcher, watcher->state.progress, error);
    return watcher->intake ? g_steal_pointer(&watcher) : NULL;
}

void watcher_free(Watcher *watcher) {
    if (watcher) {
        outlook_free(watcher->outlook);
        tutor_free(watcher->tutor);
        intake_free(watcher->intake);
        store_free(watcher->store);
        config_free(watcher->config);
        g_free(watcher);
    }
}

/* Where judging goes on. A first run takes what the files hold, or one window of a server's. */
static TimeMs resumption(const Watcher *watcher, TimeMs horizon, Notices *notices) {
    const Supply *supply = &watcher->state.supply;
    TimeMs progress = watcher->state.progress;
    TimeMs earliest =
        MAX(horizon - watcher->config->serve.catch_up_ms, watcher->config->keep.start);
    if (progress == 0) {
        bool has_start = !supply->has_server || watcher->config->keep.start;
        return MAX(earliest, has_start ? supply->files.start : horizon - supply->window_ms);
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

static TimeRange window_until(const Supply *supply, TimeMs end, TimeRange trouble) {
    TimeMs start = end - supply->window_ms;
    TimeMs held = trouble.start - supply->window_ms / 2;
    if (!time_range_is_empty(trouble) && end - held <= MOST_WINDOWS * supply->window_ms) {
        start = MIN(start, held);
    }
    return (TimeRange){MAX(0, start) / supply->step_ms * supply->step_ms, end};
}

/* Of the first incident that is open, or that goes on past `from`; 0 if there is none. */
static TimeMs onset_of(const Outlook *outlook, TimeMs from) {
    g_autoptr(GArray) incidents = outlook_incidents(outlook);
    for (guint i = 0; time_range_is_empty(outlook->options.troubled) && i < incidents->len; i++) {
        if (g_array_index(incidents, TimeRange, i).end > from) {
            return g_array_index(incidents, TimeRange, i).start;
        }
    }
    return outlook->options.troubled.start;
}

/* They are diagnosed from a whole window. So they are if the store cannot tell. */
static bool has_alerts(const Watcher *watcher) {
    sql_begin(watcher->store, SQL_READ);
    g_autoptr(GArray) alerts = alerts_read_unsettled(watcher->store, watcher->instance);
    return !sql_end(watcher->store, NULL) || alerts->len > 0;
}

static bool may_glance(const Watcher *watcher, TimeRange news, TimeRange trouble) {
    return watcher->outlook && watcher->outlook->window.end == news.start &&
           !time_range_is_empty(news) && time_range_is_empty(trouble) &&
           tutor_has_begun(watcher->tutor) && !has_alerts(watcher);
}

/* With all the baseline that an incident wants: the window held back, and earlier days. */
static Outlook *outlook_ample(Watcher *watcher, TimeRange news, TimeRange trouble, Notices *notices,
                              GError **error) {
    TimeRange window = window_until(&watcher->state.supply, news.end, trouble);
    Outlook *outlook = NULL;
    if (may_glance(watcher, news, trouble) &&
        (!glance_take(watcher->outlook, watcher->intake, window, watcher->store, &outlook, notices,
                      error) ||
         outlook)) {
        return outlook;
    }
    outlook = outlook_new(watcher->config, watcher->intake, window, trouble, watcher->store,
                          notices, error);
    if (!outlook || !intake_look_back(watcher->intake, onset_of(outlook, news.start), notices)) {
        return outlook;
    }
    outlook_free(outlook);
    return outlook_new(watcher->config, watcher->intake, window, trouble, watcher->store, notices,
                       error);
}

/* Of the window alone, if no more fits: a poll that failed for that would fail for ever. */
static Outlook *outlook_for(Watcher *watcher, TimeRange news, Notices *notices, GError **error) {
    sql_begin(watcher->store, SQL_READ);
    TimeRange trouble = tracking_trouble(watcher->store, watcher->instance);
    if (!sql_end(watcher->store, error)) {
        return NULL;
    }
    if (!watcher->is_cramped || time_range_is_empty(trouble)) {
        g_autoptr(GError) failure = NULL;
        Outlook *outlook = outlook_ample(watcher, news, trouble, notices, &failure);
        watcher->is_cramped = g_error_matches(failure, ERROR_DOMAIN, ERROR_LIMIT);
        if (!watcher->is_cramped) {
            if (failure) {
                g_propagate_error(error, g_steal_pointer(&failure));
            }
            return outlook;
        }
    }
    intake_look_back(watcher->intake, 0, notices);
    TimeRange window = window_until(&watcher->state.supply, news.end, (TimeRange){0});
    Outlook *outlook = outlook_new(watcher->config, watcher->intake, window, trouble,
                                   watcher->store, notices, error);
    if (outlook) {
        notices_warn(notices, "an incident's baseline is cut to the window, since no more fits; "
                              "see memory_limit in the config");
    }
    return outlook;
}

/* A shard other than the lead only reads and learns, and is asked about incidents. */
static bool is_lead(const Watcher *watcher) {
    return watcher->config->fleet.shard == 0;
}

static void tutor_renew(Watcher *watcher) {
    tutor_free(watcher->tutor);
    watcher->tutor = tutor_new();
}

static bool outlook_judge(Watcher *watcher, const Outlook *outlook, TimeMs from, GError **error) {
    Store *store = watcher->store;
    g_autoptr(GPtrArray) diagnoses =
        is_lead(watcher) ? tracking_diagnose(outlook, from, store, error) : g_ptr_array_new();
    if (!diagnoses || !tutor_teach(watcher->tutor, outlook, from, store, error)) {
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
        tracking_record(outlook, from, watcher->is_cramped, diagnoses, store);
    }
    tutor_save(watcher->tutor, watcher->instance, store);
    retention_advance(outlook, watcher->state.progress, from, store);
    progress_write(store, watcher->job, outlook->window.end);
    if (!sql_end(store, error)) {
        tutor_renew(watcher);
        return false;
    }
    watcher->state.progress = outlook->window.end;
    watcher->state.backlog = tutor_backlog(watcher->tutor);
    watcher->state.epochs +=
        (uint64_t)((outlook->window.end - from) / watcher->state.supply.step_ms);
    return true;
}

static bool epochs_judge(Watcher *watcher, TimeMs now, Notices *notices, GError **error) {
    const Supply *supply = &watcher->state.supply;
    TimeMs step = supply->step_ms;
    TimeMs horizon = supply_horizon(supply, now);
    if (horizon == 0) {
        return true;
    }
    TimeMs from = resumption(watcher, horizon, notices);
    if (from >= horizon && watcher->outlook && watcher->outlook->window.end >= horizon &&
        !(watcher->outlook->whole && has_alerts(watcher))) {
        return true;
    }
    TimeMs end = MIN(horizon, (from + MAX(step, supply->window_ms / 2)) / step * step);
    g_autoptr(Outlook) outlook = outlook_for(watcher, (TimeRange){from, end}, notices, error);
    if (!outlook || (from < end && !outlook_judge(watcher, outlook, from, error))) {
        return false;
    }
    watcher->state.fresh_until = MAX(watcher->state.fresh_until, outlook_fresh_until(outlook));
    outlook_free(watcher->outlook);
    watcher->outlook = g_steal_pointer(&outlook);
    watcher->state.is_behind = end < horizon;
    return true;
}

static bool progress_rewind(Watcher *watcher, TimeMs progress, GError **error) {
    Intake *intake = intake_from(watcher, progress, error);
    if (!intake) {
        return false;
    }
    intake_free(watcher->intake);
    watcher->intake = intake;
    g_clear_pointer(&watcher->outlook, outlook_free);
    tutor_renew(watcher);
    sql_begin(watcher->store, SQL_WRITE);
    progress_write(watcher->store, watcher->job, progress);
    if (!sql_end(watcher->store, error)) {
        return false;
    }
    watcher->state.progress = progress;
    watcher->state.fresh_until = 0;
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
    cases_announce(watcher->config, watcher->state.supply.step_ms, watcher->state.progress, now,
                   watcher->store);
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
    bool ok = intake_survey(watcher->intake, now, notices, error);
    state->supply = intake_supply(watcher->intake);
    state->is_behind = false;
    if (!is_lead(watcher)) {
        return epochs_judge(watcher, now, notices, ok ? error : NULL) && ok;
    }
    ok &=
        store_check_watched_files(watcher->store, watcher->config, now, notices, ok ? error : NULL);
    ok &= epochs_judge(watcher, now, notices, ok ? error : NULL);
    if (watcher->outlook) {
        ok &= alerts_follow(watcher->outlook, state->supply.step_ms, watcher->store, notices,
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
    tutor_renew(watcher);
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
    store->patience_ms = WRITE_BACK_PATIENCE_MS;
    if (standby_write_back(watcher->store, store, watcher->config, watcher->stored_progress,
                           NULL)) {
        store->patience_ms = SQL_PATIENCE_MS;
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
    intake_survey(watcher->intake, now, NULL, &failure);
    const Supply *supply = &watcher->state.supply;
    watcher->state.supply = intake_supply(watcher->intake);
    TimeMs horizon = supply_horizon(supply, now);
    TimeMs end = horizon ? MIN(horizon, resumption(watcher, horizon, NULL) + supply->step_ms) /
                               supply->step_ms * supply->step_ms
                         : 0;
    g_autoptr(Outlook) outlook =
        !failure && end ? outlook_for(watcher, (TimeRange){end, end}, NULL, &failure) : NULL;
    for (guint i = 0; outlook && outlook->observations && !failure && i < outlook->slos->len; i++) {
        const char *problem = g_array_index(outlook->slos, LiveSlo, i).problem;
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

const Outlook *watcher_outlook(const Watcher *watcher) {
    return watcher->outlook;
}
