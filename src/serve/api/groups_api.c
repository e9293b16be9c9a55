/* The groups are those of the messages: see serve/notify/announcements.h. */
#include "serve/api/routes.h"
#include "store/alerts.h"
#include "store/tracked_incidents.h"

/* One that has not been placed yet stands alone. */
static uint64_t lead_of(const TrackedIncident *own) {
    return own->lead ? own->lead : own->id;
}

static void firing_alerts_write(JsonWriter *writer, Store *store, const GPtrArray *members) {
    g_autoptr(GHashTable) written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    json_begin_array(writer, "alerts");
    for (guint i = 0; i < members->len; i++) {
        g_autoptr(GArray) alerts =
            alerts_read_of(store, ((const TrackedIncident *)members->pdata[i])->id);
        for (guint a = 0; a < alerts->len; a++) {
            const Alert *alert = &g_array_index(alerts, Alert, a);
            if (!alert->time.end && g_hash_table_add(written, g_strdup(alert->name))) {
                json_write_string(writer, NULL, alert->name);
            }
        }
    }
    json_end_array(writer);
}

static void group_write(JsonWriter *writer, Store *store, const GArray *tracked, uint64_t lead) {
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    for (guint i = 0; i < tracked->len; i++) {
        if (lead_of(&g_array_index(tracked, TrackedIncident, i)) == lead) {
            g_ptr_array_add(members, &g_array_index(tracked, TrackedIncident, i));
        }
    }
    json_begin_object(writer, NULL);
    json_write_id(writer, "lead", lead);
    json_begin_array(writer, "incidents");
    for (guint i = 0; i < members->len; i++) {
        const TrackedIncident *member = members->pdata[i];
        json_begin_object(writer, NULL);
        json_write_id(writer, "id", member->id);
        json_write_string(writer, "slo", member->objective);
        json_write_bool(writer, "open", member->open);
        json_end_object(writer);
    }
    json_end_array(writer);
    firing_alerts_write(writer, store, members);
    json_end_object(writer);
}

static void open_groups_write(JsonWriter *writer, Store *store, const char *instance) {
    g_autoptr(GArray) tracked = tracked_incidents_read(store, instance);
    g_autoptr(GHashTable) written =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    for (guint i = 0; i < tracked->len; i++) {
        const TrackedIncident *own = &g_array_index(tracked, TrackedIncident, i);
        uint64_t lead = lead_of(own);
        if (own->open && g_hash_table_add(written, g_memdup2(&lead, sizeof lead))) {
            group_write(writer, store, tracked, lead);
        }
    }
}

bool groups_list(Exchange *exchange, GError **error) {
    const GArray *jobs = fleet_jobs(exchange->fleet);
    JsonWriter *writer = json_answer_begin();
    json_begin_array(writer, "groups");
    sql_begin(exchange->store, SQL_READ);
    for (guint i = 0; i < jobs->len; i++) {
        g_auto(ServiceStatus) state = service_status(g_array_index(jobs, Job, i).service);
        if (state.config->fleet.shard == 0) {
            open_groups_write(writer, exchange->store, config_instance(state.config));
        }
    }
    json_end_array(writer);
    exchange_answer_json(exchange, writer);
    return sql_end(exchange->store, error);
}
