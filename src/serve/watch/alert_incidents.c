#include "serve/watch/alert_incidents.h"

#include "base/error.h"
#include "engine/slo/onset.h"
#include "store/alerts.h"
#include "store/tracked_incidents.h"

enum {
    LEAD_EPOCHS = 3,      /* trouble starts before its alert does */
    MOST_EPOCHS = 60,     /* so that an alert which fires for days does not swallow all others */
    PATIENCE_EPOCHS = 10, /* for an SLO that is broken to become an incident */
};

typedef struct {
    const Snapshot *snapshot;
    const char *instance;
    TimeMs step_ms;
    Store *store;
    Notices *notices;
} AlertContext;

static TimeRange range_of(const Alert *alert, TimeMs step) {
    TimeMs start = alert->time.start / step * step;
    TimeMs longest = start + MOST_EPOCHS * step;
    return (TimeRange){start - LEAD_EPOCHS * step,
                       alert->time.end ? MIN(MAX(alert->time.end, start), longest) : longest};
}

/* An alert says when it fired, which is later than its trouble began by its rule's `for`. */
static TimeMs onset_of(const AlertContext *context, const Alert *alert, TimeMs earliest) {
    const Observations *observations = context->snapshot->observations;
    TimeMs fired = alert->time.start / context->step_ms * context->step_ms;
    TimeMs onset = observations ? onset_find(observations->frame, earliest, fired) : fired;
    return MIN(onset, fired - LEAD_EPOCHS * context->step_ms);
}

/* NULL, and no error, if the data has nothing to say yet. */
static GPtrArray *range_diagnose(const AlertContext *context, const Alert *alert, TimeRange range,
                                 GError **error) {
    const Snapshot *snapshot = context->snapshot;
    g_autoptr(GArray) avoided = snapshot_incidents(snapshot);
    g_array_append_vals(avoided, snapshot->options.maintenance,
                        (guint)snapshot->options.maintenance_count);
    DiagnoseOptions options = snapshot->options;
    options.objectives = NULL;
    options.incident = range;
    options.maintenance = (const TimeRange *)avoided->data;
    options.maintenance_count = avoided->len;
    g_autoptr(GError) failure = NULL;
    GPtrArray *diagnoses = snapshot_diagnose(snapshot, options, context->store, NULL, &failure);
    if (failure && error_is_input(failure)) {
        notices_warn(context->notices,
                     "the alert %s has too little data in it, or before it, to be diagnosed",
                     alert->name);
    } else if (failure) {
        g_propagate_error(error, g_steal_pointer(&failure));
    }
    return diagnoses;
}

/* `diagnoses` may be NULL. */
static bool alert_keep(const AlertContext *context, Alert *alert, GPtrArray *diagnoses,
                       GError **error) {
    sql_begin(context->store, SQL_WRITE);
    if (diagnoses) {
        snapshot_record(context->snapshot, diagnoses, false, context->store, NULL, NULL);
        alert->incident = ((const Diagnosis *)diagnoses->pdata[0])->id;
    }
    TrackedIncident known = tracked_incident_find(context->store, alert->incident);
    if (alert->incident && (!known.id || (!known.objective && !known.open && !alert->time.end))) {
        tracked_incident_write(context->store,
                               &(TrackedIncident){.id = alert->incident, .open = true});
    }
    alert_explain(context->store, context->instance, alert);
    return sql_end(context->store, error);
}

static bool alert_follow(const AlertContext *context, Alert *alert, GError **error) {
    const Snapshot *snapshot = context->snapshot;
    TimeRange whole = range_of(alert, context->step_ms);
    TimeRange known = {whole.start, MIN(whole.end, snapshot->window.end)};
    if (time_range_is_empty(known)) {
        return true; /* an incident that is open so far may have closed by its time */
    }
    sql_begin(context->store, SQL_READ);
    TrackedIncident own = tracked_incident_find(context->store, alert->incident);
    uint64_t other = own.id ? 0 : tracked_incident_around(context->store, context->instance, whole);
    TimeMs last_end = tracked_incidents_last_end(context->store, context->instance, whole.start);
    if (!sql_end(context->store, error)) {
        return false;
    }
    if (other || known.start <= snapshot->window.start) {
        alert->incident = other ? other : alert->incident;
        alert->settled = true;
        return alert_keep(context, alert, NULL, error);
    }
    alert->settled = known.end == whole.end;
    bool is_early = snapshot->window.end <= alert->time.start ||
                    (!own.id && snapshot_is_broken_since(snapshot, whole.start) &&
                     snapshot->window.end < alert->time.start + PATIENCE_EPOCHS * context->step_ms);
    if (is_early || (!alert->settled && own.time.end >= known.end)) {
        return true;
    }
    known.start = own.id ? MIN(own.time.start, known.start) : onset_of(context, alert, last_end);
    GError *failure = NULL;
    g_autoptr(GPtrArray) diagnoses =
        snapshot->observations ? range_diagnose(context, alert, known, &failure) : NULL;
    if (failure) {
        g_propagate_error(error, failure);
        return false;
    }
    return !(diagnoses || alert->settled) || alert_keep(context, alert, diagnoses, error);
}

static void quiet_cases_close(const AlertContext *context) {
    g_autoptr(GArray) tracked = tracked_incidents_read(context->store, context->instance);
    for (guint i = 0; i < tracked->len; i++) {
        TrackedIncident *known = &g_array_index(tracked, TrackedIncident, i);
        if (known->objective || !known->open) {
            continue;
        }
        g_autoptr(GArray) alerts = alerts_read_of(context->store, known->id);
        known->open = false;
        for (guint a = 0; a < alerts->len; a++) {
            const Alert *alert = &g_array_index(alerts, Alert, a);
            known->open |= !alert->time.end || !alert->settled;
        }
        if (!known->open) {
            tracked_incident_write(context->store, known);
        }
    }
}

bool alerts_follow(const Snapshot *snapshot, TimeMs step_ms, Store *store, Notices *notices,
                   GError **error) {
    AlertContext context = {snapshot, config_instance(snapshot->config), step_ms, store, notices};
    sql_begin(store, SQL_READ);
    g_autoptr(GArray) alerts = alerts_read_unsettled(store, context.instance);
    bool ok = sql_end(store, error);
    /* Without all the series, one that has only just come waits for the next poll. */
    for (guint i = 0; ok && snapshot->scope == SCOPE_ALL && i < alerts->len; i++) {
        ok = alert_follow(&context, &g_array_index(alerts, Alert, i), error);
    }
    if (!ok) {
        return false;
    }
    sql_begin(store, SQL_WRITE);
    quiet_cases_close(&context);
    return sql_end(store, error);
}
