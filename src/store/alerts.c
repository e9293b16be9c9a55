#include "store/alerts.h"

#include "base/array.h"

#define SELECT_ALERTS                                                                              \
    "SELECT fingerprint, name, start_ms, end_ms, incident, settled, heard_ms FROM alerts"

static void alert_clear(void *data) {
    Alert *alert = data;
    g_free(alert->fingerprint);
    g_free(alert->name);
}

GArray *alerts_new(void) {
    return array_new(sizeof(Alert), alert_clear);
}

/* Alertmanager holds one alert per fingerprint. If that resolves and fires again between two of its
 * messages, or a second Prometheus gives it another start, the end of the first is never told. */
void alert_receive(Store *store, const char *instance, const Alert *alert, TimeMs now) {
    query_run(QUERY(store,
                    "UPDATE alerts SET end_ms = ?3 WHERE instance = ?1 AND fingerprint = ?2"
                    " AND end_ms IS NULL AND start_ms < ?3",
                    SQL_TEXT(instance), SQL_TEXT(alert->fingerprint),
                    SQL_INTEGER(MAX(alert->time.start, alert->time.end))));
    query_run(QUERY(store,
                    "INSERT INTO alerts (instance, fingerprint, start_ms, name, end_ms, heard_ms)"
                    " VALUES (?, ?, ?, ?, nullif(?, 0), ?) ON CONFLICT DO UPDATE"
                    " SET end_ms = coalesce(end_ms, excluded.end_ms), heard_ms = excluded.heard_ms",
                    SQL_TEXT(instance), SQL_TEXT(alert->fingerprint),
                    SQL_INTEGER(alert->time.start), SQL_TEXT(alert->name),
                    SQL_INTEGER(alert->time.end), SQL_INTEGER(now)));
}

bool store_receive_alerts(Store *store, const char *instance, const GArray *alerts, TimeMs now,
                          GError **error) {
    sql_begin(store, SQL_WRITE);
    for (guint i = 0; i < alerts->len; i++) {
        const Alert *alert = &g_array_index(alerts, Alert, i);
        if (alert->name) {
            alert_receive(store, instance, alert, now);
        }
    }
    return sql_end(store, error);
}

void alert_explain(Store *store, const char *instance, const Alert *alert) {
    query_run(QUERY(store,
                    "UPDATE alerts SET incident = (SELECT id FROM incidents WHERE id = ?),"
                    " settled = ? WHERE instance = ? AND fingerprint = ? AND start_ms = ?",
                    SQL_ID(alert->incident), SQL_INTEGER(alert->settled), SQL_TEXT(instance),
                    SQL_TEXT(alert->fingerprint), SQL_INTEGER(alert->time.start)));
}

void alerts_end_unheard(Store *store, const char *instance, TimeMs before) {
    query_run(QUERY(store,
                    "UPDATE alerts SET end_ms = max(heard_ms, start_ms)"
                    " WHERE instance = ? AND end_ms IS NULL AND heard_ms < ?",
                    SQL_TEXT(instance), SQL_INTEGER(before)));
}

static GArray *alerts_read(Query query) {
    GArray *alerts = alerts_new();
    while (query_next(&query)) {
        Alert alert = {g_strdup(query_text(&query, 0)),
                       g_strdup(query_text(&query, 1)),
                       {query_integer(&query, 2), query_integer(&query, 3)},
                       query_text_or_null(&query, 4) ? query_id(&query, 4) : 0,
                       query_integer(&query, 5),
                       query_integer(&query, 6)};
        g_array_append_val(alerts, alert);
    }
    query_clear(&query);
    return alerts;
}

GArray *alerts_read_unsettled(Store *store, const char *instance) {
    return alerts_read(QUERY(
        store, SELECT_ALERTS " WHERE NOT settled AND instance = ? ORDER BY start_ms, fingerprint",
        SQL_TEXT(instance)));
}

GArray *alerts_read_all(Store *store, const char *instance) {
    return alerts_read(QUERY(store,
                             SELECT_ALERTS " WHERE instance = ? ORDER BY start_ms, fingerprint",
                             SQL_TEXT(instance)));
}

GArray *alerts_read_latest(Store *store, int most) {
    return alerts_read(QUERY(store, SELECT_ALERTS " ORDER BY start_ms DESC, fingerprint LIMIT ?",
                             SQL_INTEGER(most)));
}

GArray *alerts_read_of(Store *store, uint64_t incident) {
    return alerts_read(
        QUERY(store, SELECT_ALERTS " WHERE incident = ? ORDER BY name", SQL_ID(incident)));
}
