#include "store/standby.h"

#include "base/names.h"
#include "store/alerts.h"
#include "store/incidents.h"
#include "store/models.h"
#include "store/tracked_incidents.h"

/* Evidence is most of a store. A watcher reads that of the annotated incidents and the latest. */
#define NEEDED_INCIDENTS                                                                           \
    "(SELECT incident FROM annotations UNION SELECT number FROM incidents JOIN cases USING (id)"   \
    " WHERE NOT done UNION SELECT * FROM (SELECT number FROM incidents ORDER BY end_ms DESC"       \
    " LIMIT 100))"

/* `insertion` ends where its values begin. */
static void rows_copy(Query selection, Store *to, const char *insertion) {
    int count = sqlite3_column_count(selection.row);
    g_autoptr(GString) text = g_string_new(insertion);
    for (int column = 0; column < count; column++) {
        g_string_append(text, column ? ", ?" : " VALUES (?");
    }
    const char *statement = name_intern(g_string_append_c(text, ')')->str);
    while (query_next(&selection)) {
        Query row = query_new(to, statement, NULL);
        for (int column = 0; column < count && !to->failure; column++) {
            sql_check(to, sqlite3_bind_value(row.row, column + 1,
                                             sqlite3_column_value(selection.row, column)));
        }
        query_run(row);
    }
    query_clear(&selection);
}

/* What cannot be read is left out. */
static void table_copy(Store *from, Store *to, const char *table, bool hangs_on_incident) {
    bool is_filtered = hangs_on_incident && !g_str_equal(table, "signatures");
    g_autofree char *selection = g_strconcat(
        "SELECT * FROM ", table, is_filtered ? " WHERE incident IN " NEEDED_INCIDENTS : "", NULL);
    g_autofree char *insertion = g_strconcat("INSERT OR IGNORE INTO ", table, NULL);
    rows_copy(query_new(from, name_intern(selection), NULL), to, insertion);
    g_clear_error(&from->failure);
    g_clear_error(&to->failure);
}

Store *standby_new(Store *failed) {
    Store *standby = store_new_in_memory(failed->path);
    standby->stands_in_for = failed->stands_in_for ? failed->stands_in_for : failed->fault_text;
    sql_execute(standby, "PRAGMA foreign_keys = OFF");
    sql_begin(failed, SQL_READ);
    sql_begin(standby, SQL_WRITE);
    Query tables = QUERY(standby,
                         "SELECT name, EXISTS (SELECT 1 FROM pragma_table_info(t.name)"
                         " WHERE name = 'incident' AND type = 'INTEGER') FROM sqlite_schema AS t"
                         " WHERE type = 'table' AND name NOT IN ('outbox', 'sqlite_sequence')"
                         " AND (? OR name IN ('watches', 'alerts'))",
                         SQL_INTEGER(!failed->stands_in_for));
    while (query_next(&tables)) {
        table_copy(failed, standby, query_text(&tables, 0), query_integer(&tables, 1));
    }
    query_clear(&tables);
    sql_execute(standby, "DELETE FROM cases WHERE id NOT IN"
                         " (SELECT id FROM incidents JOIN evidence ON incident = number)");
    sql_end(standby, NULL);
    sql_end(failed, NULL);
    sql_execute(standby, "PRAGMA foreign_keys = ON");
    return standby;
}

static void tracked_incident_write_back(Store *standby, Store *store, uint64_t id) {
    TrackedIncident found = tracked_incident_find(standby, id);
    TrackedIncident stored = tracked_incident_find(store, id);
    if (found.done && stored.done && found.time.end == stored.time.end) {
        return;
    }
    g_autoptr(Diagnosis) diagnosis = store_load_incident(standby, id, NULL);
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    g_ptr_array_add(one, diagnosis);
    if (!diagnosis || !store_record(store, one, (RunCoverage){.watched = true}, NULL, NULL)) {
        return;
    }
    found.id = diagnosis->id;
    found.lead = found.lead == id ? found.id : found.lead;
    tracked_incident_write(store, &found);
    rows_copy(QUERY(standby, "SELECT ?, subject, low, high FROM learned_bounds WHERE incident = ?",
                    SQL_ID(found.id), SQL_ID(id)),
              store, "REPLACE INTO learned_bounds");
}

static void findings_write_back(Store *standby, Store *store, const char *instance) {
    Query tracked = QUERY(standby,
                          "SELECT id FROM cases JOIN incidents USING (id) WHERE instance = ?"
                          " ORDER BY number",
                          SQL_TEXT(instance));
    while (query_next(&tracked)) {
        tracked_incident_write_back(standby, store, query_id(&tracked, 0));
    }
    query_clear(&tracked);
    g_autoptr(GArray) alerts = alerts_read_all(standby, instance);
    for (guint i = 0; i < alerts->len; i++) {
        const Alert *alert = &g_array_index(alerts, Alert, i);
        alert_receive(store, instance, alert, alert->heard);
        alert_explain(store, instance, alert);
    }
    rows_copy(
        query_new(standby, "SELECT id, family, level, text FROM templates ORDER BY number", NULL),
        store, "INSERT OR IGNORE INTO templates (id, family, level, text)");
}

bool standby_write_back(Store *standby, Store *store, const Config *config, TimeMs progress,
                        GError **error) {
    const char *instance = config_instance(config);
    const char *job = config_job(config);
    sql_begin(standby, SQL_READ);
    sql_begin(store, SQL_WRITE);
    if (progress_read(store, job) == progress) {
        findings_write_back(standby, store, instance);
        g_autoptr(Ensemble) models = store_load_models(standby, instance, false, NULL);
        store_save_models(store, instance, models, NULL);
        rows_copy(QUERY(standby, "SELECT * FROM accuracy WHERE instance = ?", SQL_TEXT(instance)),
                  store, "REPLACE INTO accuracy");
        progress_write(store, job, progress_read(standby, job));
        watch_clock_write(store, job, watch_clock_read(standby, job));
    }
    GError *failure = NULL;
    if (!sql_end(standby, &failure)) {
        sql_abandon(store, failure);
    }
    return sql_end(store, error);
}

StandbyImage standby_image(Store *standby, const Config *config) {
    sqlite3_int64 size = 0;
    void *pages = standby ? sqlite3_serialize(standby->connection, "main", &size, 0) : NULL;
    if (!pages) {
        return (StandbyImage){0};
    }
    /* A copy, so that whoever drops it last does not take SQLite's lock under their own. */
    GBytes *copy = g_bytes_new(pages, (size_t)size);
    sqlite3_free(pages);
    return (StandbyImage){copy, name_intern(config_instance(config)), standby->stands_in_for};
}

void standby_image_clear(StandbyImage *image) {
    g_clear_pointer(&image->pages, g_bytes_unref);
}

static Store *image_open(const StandbyImage *image, const char *path, Store *origin) {
    Store *store = store_new_in_memory(path);
    gsize size = 0;
    const void *pages = g_bytes_get_data(image->pages, &size);
    unsigned char *copy = sqlite3_malloc64(size);
    sql_check(store, copy ? sqlite3_deserialize(
                                store->connection, "main", memcpy(copy, pages, size),
                                (sqlite3_int64)size, (sqlite3_int64)size,
                                SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE)
                          : SQLITE_NOMEM);
    store->origin = origin;
    store->stands_in_for = image->fault;
    return store;
}

Store *standby_view_new(const GArray *images, const char *path, Store *origin) {
    const StandbyImage *first = (const StandbyImage *)images->data;
    Store *view = image_open(first, path, origin);
    for (const StandbyImage *image = first + 1; image < first + images->len; image++) {
        g_autoptr(Store) other = image_open(image, path, origin);
        sql_begin(other, SQL_READ);
        sql_begin(view, SQL_WRITE);
        findings_write_back(other, view, image->instance);
        sql_end(view, NULL);
        sql_end(other, NULL);
    }
    error_set(&view->refusal, ERROR_SYSTEM, "the store has failed, so nothing can be saved: %s",
              first->fault);
    return view;
}
