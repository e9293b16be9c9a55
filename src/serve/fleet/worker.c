#include "serve/fleet/worker.h"

#include "base/text.h"
#include "serve/fleet/fleet_message.h"

void worker_clear(FleetWorker *worker) {
    for (TroubleKind kind = 0; kind < TROUBLE_KIND_COUNT; kind++) {
        g_free(worker->errors[kind]);
    }
    g_cond_clear(&worker->changed);
    g_mutex_clear(&worker->lock);
}

void worker_stop(FleetWorker *worker) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&worker->lock);
    g_atomic_int_set(&worker->stop, true);
    g_cond_broadcast(&worker->changed);
}

bool worker_nap(FleetWorker *worker, TimeMs length) {
    gint64 end = g_get_monotonic_time() + length * G_TIME_SPAN_MILLISECOND;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&worker->lock);
    while (!worker->stop && length > 0 && g_cond_wait_until(&worker->changed, &worker->lock, end)) {
    }
    return !worker->stop;
}

TimeMs worker_now(void) {
    return g_get_monotonic_time() / G_TIME_SPAN_MILLISECOND;
}

void worker_count(FleetWorker *worker, CountKind kind, uint64_t amount) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&worker->lock);
    worker->counts[kind] += amount;
}

void worker_drop(FleetWorker *worker, const char *subject, const GError *reason) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&worker->lock);
    uint64_t count =
        ++worker->counts[fleet_message_is_too_new(reason) ? COUNT_TOO_NEW : COUNT_MALFORMED];
    while (count % 10 == 0) {
        count /= 10;
    }
    if (count == 1) {
        g_autofree char *shown = text_excerpt(subject, -1);
        worker_tell(worker, "warning", "a message on %s is dropped: %s", shown, reason->message);
    }
}

void worker_note_trouble(FleetWorker *worker, TroubleKind kind, const GError *error) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&worker->lock);
    g_autofree char *former = g_steal_pointer(&worker->errors[kind]);
    bool is_told = error && g_strcmp0(former, error->message) == 0;
    bool remains = false;
    for (TroubleKind other = 0; other < TROUBLE_KIND_COUNT; other++) {
        is_told |= error && g_strcmp0(worker->errors[other], error->message) == 0;
        remains |= worker->errors[other] != NULL;
    }
    worker->errors[kind] = error ? g_strdup(error->message) : NULL;
    if (error && !is_told && !worker->stop) {
        worker->tell("warning", error->message);
    } else if (!error && former && !remains) {
        worker->tell("note", "NATS works again");
    }
}

void worker_tell(const FleetWorker *worker, const char *kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    worker->tell(kind, message);
}
