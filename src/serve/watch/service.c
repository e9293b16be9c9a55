#include "serve/watch/service.h"

#include <math.h>

#include "base/error.h"

/* Between looks at the files, the clock and the store; a failed poll is tried again as often. */
#define LONGEST_NAP_MS (10 * SECOND_MS)
#define RECEIVING_NAP_MS SECOND_MS /* real time, since it bounds what a crash loses */
#define SHORTEST_NAP_MS 20
/* Nothing is watched or delivered while a new config is tried, so a server gets only this long. */
#define TRIAL_MS (10 * SECOND_MS)

enum { MOST_HELD_WEBHOOKS = 100 }; /* Alertmanager repeats the others */

typedef struct {
    Service *service;
    Notifier *notifier; /* NULL for the watcher's */
    GThread *thread;
} ServiceThread;

/* All that a reload replaces. */
typedef struct {
    Config *config;
    Watcher *watcher; /* NULL off duty; and, with no workers, if there is no source */
    GArray *workers;  /* ServiceThread */
} ServiceThreads;

struct Service {
    ClockSetting clock;
    gint64 born; /* on the monotonic clock */
    Teller *tell;
    char *path;
    GAsyncQueue *stores; /* that are not on loan */
    GAsyncQueue *alerts; /* arrays of them, that the store could not take */
    Pushes *pushes;
    ServiceThreads *threads;
    int halting;
    GMutex lock; /* guards the rest */
    GCond changed;
    uint64_t wakes; /* for the watcher */
    uint64_t polls; /* for the notifiers */
    bool is_off_duty;
    bool is_resting;
    ServiceStatus status;
    StandbyImage standby;
};

TimeMs service_now(const Service *service) {
    if (!service->clock.origin) {
        return g_get_real_time() / G_TIME_SPAN_MILLISECOND;
    }
    return service->clock.origin +
           (TimeMs)(service->clock.speed * (double)(g_get_monotonic_time() - service->born) /
                    G_TIME_SPAN_MILLISECOND);
}

Store *service_borrow_store(Service *service, GError **error) {
    Store *store = g_async_queue_try_pop(service->stores);
    return store ? store : store_open(service->path, STORE_EXISTING, error);
}

void service_return_store(Service *service, Store *store) {
    if (store_is_snapshot(store)) {
        store_free(store);
    } else {
        g_async_queue_push_front(service->stores, store);
    }
}

void service_hold_alerts(Service *service, GArray *alerts) {
    if (g_async_queue_length(service->alerts) < MOST_HELD_WEBHOOKS) {
        g_async_queue_push(service->alerts, g_array_ref(alerts));
        service_wake(service);
    }
}

Pushes *service_pushes(const Service *service) {
    return service->pushes;
}

void service_wake(Service *service) {
    g_mutex_lock(&service->lock);
    service->wakes++;
    g_cond_broadcast(&service->changed);
    g_mutex_unlock(&service->lock);
}

void service_set_duty(Service *service, bool on) {
    g_mutex_lock(&service->lock);
    service->is_off_duty = !on;
    g_mutex_unlock(&service->lock);
    service_wake(service);
}

bool service_is_resting(Service *service) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&service->lock);
    return service->is_off_duty && service->is_resting;
}

/* For real milliseconds, or until `*count` is not `*seen`; both may be NULL. False when halting. */
static bool nap(Service *service, TimeMs length, const uint64_t *count, uint64_t *seen) {
    gint64 end = g_get_monotonic_time() + length * G_TIME_SPAN_MILLISECOND;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&service->lock);
    while (!g_atomic_int_get(&service->halting) && (!count || *count == *seen) &&
           g_cond_wait_until(&service->changed, &service->lock, end)) {
    }
    if (count) {
        *seen = *count;
    }
    return !g_atomic_int_get(&service->halting);
}

static void poll_publish(Service *service, uint64_t epochs, const Notices *notices,
                         const GError *error) {
    StandbyImage standby =
        standby_image(watcher_standby(service->threads->watcher), service->threads->config);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&service->lock);
    standby_image_clear(&service->standby);
    service->standby = standby;
    ServiceStatus *status = &service->status;
    const Snapshot *snapshot = watcher_snapshot(service->threads->watcher);
    WatchProgress before = status->watch;
    status->watch.epochs += epochs;
    if (g_atomic_int_get(&service->halting)) {
        return; /* what went wrong in a poll that was cut short is no news */
    }
    status->watch = watcher_progress(service->threads->watcher);
    status->watch.epochs = before.epochs + epochs;
    /* An SLO that has never had data grows stale too, or nobody would be alerted to it. */
    if (!status->watch.fresh_until) {
        status->watch.fresh_until = before.fresh_until ? before.fresh_until : service_now(service);
    }
    status->is_ready = !status->watch.is_behind;
    status->failed_polls += error != NULL;
    trouble_tell(service->tell, status->error, error ? error->message : NULL,
                 "polling works again");
    g_free(status->error);
    status->error = error ? g_strdup(error->message) : NULL;
    service_status_warn(status, notices, epochs > 0 && snapshot && snapshot->scope == SCOPE_ALL,
                        service->tell);
    if (snapshot) {
        snapshot_free(status->snapshot);
        status->snapshot = snapshot_ref(snapshot);
    }
    service->polls++;
    g_cond_broadcast(&service->changed);
}

/* In real milliseconds, until the next epoch is complete. */
static TimeMs nap_length(const Service *service, const WatchProgress *watch, TimeMs polled) {
    const SourceStatus *sources = &watch->sources;
    TimeMs step = sources->step_ms ? sources->step_ms : SECOND_MS;
    TimeMs due = (polled - sources->delay_ms) / step * step + step + sources->delay_ms;
    double length = (double)MIN(due - service_now(service), LONGEST_NAP_MS) / service->clock.speed;
    length = service->pushes ? MIN(length, RECEIVING_NAP_MS) : length;
    return watch->is_behind ? 0 : MAX((TimeMs)ceil(length), SHORTEST_NAP_MS);
}

/* Makes or drops the watcher, to suit the duty. A new one goes on from what the store says. */
static Watcher *watcher_sync_with_duty(Service *service) {
    ServiceThreads *threads = service->threads;
    g_autoptr(GError) error = NULL;
    g_mutex_lock(&service->lock);
    bool rests = service->is_resting = service->is_off_duty;
    g_mutex_unlock(&service->lock);
    if (rests) {
        g_clear_pointer(&threads->watcher, watcher_free);
    } else if (!threads->watcher) {
        threads->watcher = watcher_new(threads->config, service->pushes, &service->halting, &error);
    }
    if (!threads->watcher) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&service->lock);
        if (error) {
            trouble_tell(service->tell, service->status.error, error->message, NULL);
        }
        service_status_drop_watcher(&service->status, error);
        standby_image_clear(&service->standby);
    }
    return threads->watcher;
}

/* What cannot go through the store goes round it. */
static void watcher_poll(Service *service, TimeMs now, Notices *notices, GError **error) {
    ServiceThreads *threads = service->threads;
    for (GArray *alerts = NULL; (alerts = g_async_queue_try_pop(service->alerts));) {
        watcher_receive(threads->watcher, alerts, now);
        g_array_unref(alerts);
    }
    watcher_advance(threads->watcher, now, notices, error);
    Store *standby = watcher_standby(threads->watcher);
    for (guint i = 0; standby && i < threads->workers->len; i++) {
        Notifier *notifier = g_array_index(threads->workers, ServiceThread, i).notifier;
        if (notifier) {
            notifier_take_over(notifier, standby, now);
        }
    }
}

static void watch_loop(Service *service) {
    uint64_t seen = 0;
    for (TimeMs length = 0; nap(service, length, &service->wakes, &seen);) {
        Watcher *watcher = watcher_sync_with_duty(service);
        if (!watcher) {
            if (service->pushes) {
                pushes_stand_by(service->pushes, service_now(service));
            }
            length = service->pushes ? RECEIVING_NAP_MS : LONGEST_NAP_MS;
            continue;
        }
        g_autoptr(Notices) notices = notices_new(NULL, NULL);
        g_autoptr(GError) error = NULL;
        gint64 start = g_get_monotonic_time();
        uint64_t epochs = watcher_progress(watcher).epochs;
        TimeMs now = service_now(service);
        watcher_poll(service, now, notices, &error);
        WatchProgress watch = watcher_progress(watcher);
        if (watch.epochs > epochs) {
            g_mutex_lock(&service->lock);
            service->status.poll_seconds =
                (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
            g_mutex_unlock(&service->lock);
        }
        poll_publish(service, watch.epochs - epochs, notices, error);
        length = nap_length(service, &watch, now);
    }
}

static void notifier_loop(Service *service, Notifier *notifier) {
    g_autofree char *trouble = NULL;
    uint64_t seen = 0;
    for (bool goes_on = true; goes_on;) {
        g_autoptr(GError) error = NULL;
        Store *store = service_borrow_store(service, NULL);
        Delivery delivery = notifier_deliver(notifier, store, &error);
        if (store) {
            service_return_store(service, store);
        }
        if (g_atomic_int_get(&service->halting)) {
            return;
        }
        g_mutex_lock(&service->lock);
        service->status.deliveries[delivery]++;
        g_mutex_unlock(&service->lock);
        trouble_tell(service->tell, trouble, error ? error->message : NULL,
                     "no message is held up any more");
        g_free(trouble);
        trouble = error && delivery == DELIVERY_FAILED ? g_strdup(error->message) : NULL;
        goes_on = delivery == DELIVERY_IDLE ? nap(service, LONGEST_NAP_MS, &service->polls, &seen)
                                            : nap(service, notifier_pause(notifier), NULL, NULL);
    }
}

static void *worker_run(void *data) {
    ServiceThread *worker = data;
    if (worker->notifier) {
        notifier_loop(worker->service, worker->notifier);
    } else {
        watch_loop(worker->service);
    }
    return NULL;
}

static void threads_free(ServiceThreads *threads) {
    for (guint i = 0; i < threads->workers->len; i++) {
        notifier_free(g_array_index(threads->workers, ServiceThread, i).notifier);
    }
    g_array_unref(threads->workers);
    watcher_free(threads->watcher);
    config_free(threads->config);
    g_free(threads);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ServiceThreads, threads_free)

static ServiceThreads *threads_new(Service *service, const Config *config, GError **error) {
    g_autoptr(ServiceThreads) threads = g_new(ServiceThreads, 1);
    *threads = (ServiceThreads){config_ref(config), NULL,
                                g_array_new(false, false, sizeof(ServiceThread))};
    if (!ingester_is_configured(config)) {
        return g_steal_pointer(&threads);
    }
    for (guint i = 0; i < config->serve.receivers->len; i++) {
        ServiceThread worker = {service,
                                notifier_new(&g_array_index(config->serve.receivers, Receiver, i),
                                             &service->halting, error),
                                NULL};
        if (!worker.notifier) {
            return NULL;
        }
        g_array_append_val(threads->workers, worker);
    }
    g_array_append_vals(threads->workers, &(ServiceThread){.service = service}, 1);
    threads->watcher = watcher_new(config, service->pushes, &service->halting, error);
    return threads->watcher ? g_steal_pointer(&threads) : NULL;
}

void service_start(Service *service) {
    GArray *workers = service->threads->workers;
    for (guint i = 0; i < workers->len; i++) {
        ServiceThread *worker = &g_array_index(workers, ServiceThread, i);
        worker->thread =
            g_thread_new(worker->notifier ? "notifier" : "watcher", worker_run, worker);
    }
}

void service_interrupt(Service *service) {
    g_atomic_int_set(&service->halting, true);
    service_wake(service);
}

static void service_halt(Service *service) {
    service_interrupt(service);
    GArray *workers = service->threads->workers;
    for (guint i = 0; i < workers->len; i++) {
        g_clear_pointer(&g_array_index(workers, ServiceThread, i).thread, g_thread_join);
    }
    g_atomic_int_set(&service->halting, false);
}

static void threads_install(Service *service, ServiceThreads *threads) {
    g_clear_pointer(&service->threads, threads_free);
    service->threads = threads;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&service->lock);
    config_free(service->status.config);
    service->status.config = config_ref(threads->config);
    if (!threads->watcher) {
        service_status_drop_watcher(&service->status, NULL);
    }
}

Service *service_new(const Config *config, ClockSetting clock, Teller *tell, GError **error) {
    Store *store = store_open(config->store, STORE_CREATE, error);
    if (!store) {
        return NULL;
    }
    g_autoptr(Service) service = g_new(Service, 1);
    *service = (Service){clock,
                         g_get_monotonic_time(),
                         tell,
                         g_strdup(config->store),
                         g_async_queue_new_full((GDestroyNotify)store_free),
                         g_async_queue_new_full((GDestroyNotify)g_array_unref),
                         .status.warnings = g_new0(char *, 1)};
    g_mutex_init(&service->lock);
    g_cond_init(&service->changed);
    service_return_store(service, store);
    if (config->serve.receives && !(service->pushes = pushes_open(config, error))) {
        return NULL;
    }
    ServiceThreads *threads = threads_new(service, config, error);
    if (!threads) {
        return NULL;
    }
    threads_install(service, threads);
    return g_steal_pointer(&service);
}

void service_free(Service *service) {
    if (service->threads) {
        service_halt(service);
        threads_free(service->threads);
    }
    service_status_clear(&service->status);
    standby_image_clear(&service->standby);
    pushes_free(service->pushes);
    g_async_queue_unref(service->stores);
    g_async_queue_unref(service->alerts);
    g_cond_clear(&service->changed);
    g_mutex_clear(&service->lock);
    g_free(service->path);
    g_free(service);
}

static void *trial_limit(void *data) {
    Service *service = data;
    nap(service, (TimeMs)(TRIAL_MS / service->clock.speed), NULL, NULL);
    g_atomic_int_set(&service->halting, true);
    return NULL;
}

/* While the service is halted. */
static bool trial_run(Service *service, Watcher *watcher, GError **error) {
    GThread *timer = g_thread_new("trial", trial_limit, service);
    bool ok = watcher_try(watcher, service_now(service), error);
    service_interrupt(service);
    g_thread_join(timer);
    g_atomic_int_set(&service->halting, false);
    return ok;
}

/* A fault that the old config has too is no reason to keep the old. */
static bool threads_try(Service *service, ServiceThreads *threads, GError **error) {
    g_autoptr(GError) failure = NULL;
    if (!threads->watcher || service_is_resting(service) ||
        trial_run(service, threads->watcher, &failure)) {
        return true;
    }
    g_auto(ServiceStatus) status = service_status(service);
    return g_strcmp0(status.error, failure->message) == 0 ||
           g_strv_contains((const char *const *)status.warnings, failure->message) ||
           error_set(error, ERROR_INPUT, "%s", failure->message);
}

bool service_reload(Service *service, const Config *config, GError **error) {
    if (g_strcmp0(config->store, service->path) != 0) {
        return error_set(error, ERROR_INPUT, "it takes a restart to change the store");
    }
    if (config->serve.receives != (service->pushes != NULL)) {
        return error_set(error, ERROR_INPUT, "it takes a restart to begin or end receiving");
    }
    if (service->pushes && !pushes_check_config(service->pushes, config, error)) {
        return false;
    }
    service_halt(service);
    g_autoptr(ServiceThreads) threads = threads_new(service, config, error);
    bool ok = threads && threads_try(service, threads, error);
    if (ok) {
        threads_install(service, g_steal_pointer(&threads));
    }
    if (ok && service->pushes) {
        pushes_configure(service->pushes, config);
    }
    service_start(service);
    return ok;
}

void service_note_reload(Service *service, const GError *error) {
    g_autofree char *line =
        error ? g_strconcat("the old config stays in force: ", error->message, NULL)
              : g_strdup("the config is reloaded");
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&service->lock);
    g_free(service->status.config_error);
    service->status.config_error = error ? g_strdup(error->message) : NULL;
    service->tell(error ? "warning" : "note", line);
}

StandbyImage service_standby(Service *service) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&service->lock);
    StandbyImage copy = service->standby;
    copy.pages = copy.pages ? g_bytes_ref(copy.pages) : NULL;
    return copy;
}

ServiceStatus service_status(Service *service) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&service->lock);
    return service_status_copy(&service->status);
}
