#include "serve/watch/retention.h"

#include "base/id.h"
#include "base/time_text.h"
#include "store/alerts.h"
#include "store/outbox.h"
#include "store/tracked_incidents.h"

/* Per epoch with data, so that the retention's time catches up after a stop. */
enum { GAIN_EPOCHS = 2 };

/* Alertmanager repeats an alert that fires, by default every four hours. */
#define LONGEST_SILENCE_MS (25 * HOUR_MS)

void retention_advance(const Snapshot *snapshot, TimeMs progress, TimeMs from, Store *store) {
    const char *job = config_job(snapshot->config);
    const Frame *frame = snapshot->observations ? snapshot->observations->frame : NULL;
    TimeMs end = snapshot->window.end;
    TimeMs gain = frame ? GAIN_EPOCHS * frame_step(frame) *
                              (TimeMs)(frame_epoch_count(frame) - frame_epoch_from(frame, from))
                        : 0;
    WatchClock clock = watch_clock_read(store, job);
    if (gain > 0) {
        clock.data = frame_span(frame).end;
    } else if (clock.progress != progress) {
        clock.data = progress;
    }
    /* Up to the first incident's end there is nothing to lose. */
    TimeMs harmless =
        gain > 0 ? tracked_incidents_first_end(store, config_instance(snapshot->config)) : 0;
    TimeMs retention = clock.retention ? MIN(clock.retention, progress) : progress;
    clock.retention = MAX(retention, MIN(end, MAX(retention + gain, harmless)));
    clock.progress = end;
    watch_clock_write(store, job, clock);
}

void retention_apply(const Config *config, Store *store, Notices *notices) {
    WatchClock clock = watch_clock_read(store, config_job(config));
    TimeMs before = MIN(clock.retention, clock.progress) - config->serve.retention_ms;
    g_autoptr(GArray) removed = g_array_new(false, false, sizeof(uint64_t));
    tracked_incidents_expire(store, config_instance(config), before, removed);
    if (removed->len == 0 || store->failure) {
        return;
    }
    g_autoptr(GString) ids = g_string_new(NULL);
    for (guint i = 0; i < removed->len; i++) {
        g_string_append_printf(ids, " %s", id_text(g_array_index(removed, uint64_t, i)).digits);
    }
    g_autofree char *time = instant_format(before);
    notices_warn(notices, "retention removes the unannotated incidents that ended before %s:%s",
                 time, ids->str);
}

void waiting_expire(const Config *config, TimeMs steady_since, TimeMs now, Store *store,
                    Notices *notices) {
    if (now - steady_since > LONGEST_SILENCE_MS) {
        alerts_end_unheard(store, config_instance(config), now - LONGEST_SILENCE_MS);
    }
    int64_t dropped =
        now - steady_since > LETTER_LIFE_MS ? outbox_expire(store, now - LETTER_LIFE_MS) : 0;
    if (dropped > 0) {
        notices_warn(notices,
                     "%" G_GINT64_FORMAT " messages found no receiver in a day, and are dropped",
                     dropped);
    }
}
