#include "serve/watch/alerting.h"

#include "base/error.h"
#include "engine/slo/onset.h"
#include "store/alerts.h"
#include "store/cases.h"

enum {
    LEAD_EPOCHS = 3,      /* trouble starts before its alert does */
    MOST_EPOCHS = 60,     /* so that an alert which fires for days does not swallow all others */
    PATIENCE_EPOCHS = 10, /* for an SLO that is broken to become an incident */
};

typedef struct {
    const Outlook *outlook;
    const char *instance;
    TimeMs step_ms;
    Store *store;
    Notices *notices;
} Desk;

static TimeRange range_of(const Alert *alert, TimeMs step) {
    TimeMs start = alert->time.start / step * step;
    TimeMs longest = start + MOST_EPOCHS * step;
    return (TimeRange){start - LEAD_EPOCHS * step,
                       alert->time.end ? MIN(MAX(alert->time.end, start), longest) : longest};
}

/* An alert says when it fired, which is later than its trouble began by its rule's `for`. */
static TimeMs onset_of(const Desk *desk, const Alert *alert, TimeMs earliest) {
    const Observations *observations = desk->outlook->observations;
    TimeMs fired = alert->time.start / desk->step_ms * desk->step_ms;
    TimeMs onset = observations ? onset_find(observations->frame, earliest, fired) : fired;
    return MIN(onset, fired - LEAD_EPOCHS * desk->step_ms);
}

/* NULL, and no error, if the data has nothing to say yet. */
static GPtrArray *range_diagnose(const Desk *desk, const Alert *alert, TimeRange range,
                                 GError **error) {
    const Outlook *outlook = desk->outlook;
    g_autoptr(GArray) avoided = outlook_incidents(outlook);
    g_array_append_vals(avoided, outlook->options.maintenance,
                        (guint)outlook->options.maintenance_count);
    DiagnoseOptions options = outlook->options;
    options.objectives = NULL;
    options.incident = range;
    options.maintenance = (const TimeRange *)avoided->data;
    options.maintenance_count = avoided->len;
    g_autoptr(GError) failure = NULL;
    GPtrArray *diagnoses = outlook_diagnose(outlook, options, desk->store, NULL, &failure);
    if (failure && error_is_input(failure)) {
        notices_warn(desk->notices,
                     "the alert %s has too little data in it, or before it, to be diagnosed",
                     alert->name);
    } else if (failure) {
        g_propagate_error(error, g_steal_pointer(&failure));
    }
    return diagnoses;
}

/* `diagnoses` may be NULL. */
static bool alert_keep(const Desk *desk, Alert *alert, GPtrArray *diagnoses, GError **error) {
    sql_begin(desk->store, SQL_WRITE);
    if (diagnoses) {
        outlook_record(desk->outlook, diagnoses, false, desk->store, NULL, NULL);
        alert->incident = ((const Diagnosis *)diagnoses->pdata[0])->id;
    }
    Case known = case_find(desk->store, alert->incident);
    if (alert->incident && (!known.id || (!known.objective && !known.open && !alert->time.end))) {
        case_write(desk->store, &(Case){.id = alert->incident, .open = true});
    }
    alert_explain(desk->store, desk->instance, alert);
    return sql_end(desk->store, error);
}

static bool alert_follow(const Desk *desk, Alert *alert, GError **error) {
    const Outlook *outlook = desk->outlook;
    TimeRange whole = range_of(alert, desk->step_ms);
    TimeRange known = {whole.start, MIN(whole.end, outlook->window.end)};
    if (time_range_is_empty(known)) {
        return true; /* an incident that is open so far may have closed by its time */
    }
    sql_begin(desk->store, SQL_READ);
    Case own = case_find(desk->store, alert->incident);
    uint64_t other = own.id ? 0 : case_around(desk->store, desk->instance, whole);
    TimeMs last_end = cases_last_end(desk->store, desk->instance, whole.start);
    if (!sql_end(desk->store, error)) {
        return false;
    }
    if (other || known.start <= outlook->window.start) {
        alert->incident = other ? other : alert->incident;
        alert->settled = true;
        return alert_keep(desk, alert, NULL, error);
    }
    alert->settled = known.end == whole.end;
    bool is_early = outlook->window.end <= alert->time.start ||
                    (!own.id && outlook_is_broken_since(outlook, whole.start) &&
                     outlook->window.end < alert->time.start + PATIENCE_EPOCHS * desk->step_ms);
    if (is_early || (!alert->settled && own.time.end >= known.end)) {
        return true;
    }
    known.start = own.id ? MIN(own.time.start, known.start) : onset_of(desk, alert, last_end);
    GError *failure = NULL;
    g_autoptr(GPtrArray) diagnoses =
        outlook->observations ? range_diagnose(desk, alert, known, &failure) : NULL;
    if (failure) {
        g_propagate_error(error, failure);
        return false;
    }
    return !(diagnoses || alert->settled) || alert_keep(desk, alert, diagnoses, error);
}

static void quiet_cases_close(const Desk *desk) {
    g_autoptr(GArray) cases = cases_read(desk->store, desk->instance);
    for (guint i = 0; i < cases->len; i++) {
        Case *known = &g_array_index(cases, Case, i);
        if (known->objective || !known->open) {
            continue;
        }
        g_autoptr(GArray) alerts = alerts_read_of(desk->store, known->id);
        known->open = false;
        for (guint a = 0; a < alerts->len; a++) {
            const Alert *alert = &g_array_index(alerts, Alert, a);
            known->open |= !alert->time.end || !alert->settled;
        }
        if (!known->open) {
            case_write(desk->store, known);
        }
    }
}

bool alerts_follow(const Outlook *outlook, TimeMs step_ms, Store *store, Notices *notices,
                   GError **error) {
    Desk desk = {outlook, config_instance(outlook->config), step_ms, store, notices};
    sql_begin(store, SQL_READ);
    g_autoptr(GArray) alerts = alerts_read_unsettled(store, desk.instance);
    bool ok = sql_end(store, error);
    /* Without all the series, one that has only just come waits for the next poll. */
    for (guint i = 0; ok && outlook->scope == SCOPE_ALL && i < alerts->len; i++) {
        ok = alert_follow(&desk, &g_array_index(alerts, Alert, i), error);
    }
    if (!ok) {
        return false;
    }
    sql_begin(store, SQL_WRITE);
    quiet_cases_close(&desk);
    return sql_end(store, error);
}
