#include "store/tracked_incidents.h"

#include "base/names.h"
#include "engine/slo/spelling.h"
#include "store/signatures.h"

#define SELECT_CASES                                                                               \
    "SELECT id, slo, start_ms, end_ms, open, done, standing, candidate, candidate_ms, lead,"       \
    " told, told_ms, verdict || coalesce(' ' || cause, '')"                                        \
    " FROM cases JOIN incidents USING (id)"

TimeMs progress_read(Store *store, const char *instance) {
    return query_run(
        QUERY(store, "SELECT progress_ms FROM watches WHERE instance = ?", SQL_TEXT(instance)));
}

void progress_write(Store *store, const char *instance, TimeMs progress) {
    query_run(QUERY(store, "REPLACE INTO watches (instance, progress_ms) VALUES (?, ?)",
                    SQL_TEXT(instance), SQL_INTEGER(progress)));
}

WatchClock watch_clock_read(Store *store, const char *instance) {
    g_auto(Query) query = QUERY(
        store, "SELECT progress_ms, data_ms, retention_ms FROM watch_clocks WHERE instance = ?",
        SQL_TEXT(instance));
    return query_next(&query) ? (WatchClock){query_integer(&query, 0), query_integer(&query, 1),
                                             query_integer(&query, 2)}
                              : (WatchClock){0};
}

void watch_clock_write(Store *store, const char *instance, WatchClock clock) {
    query_run(QUERY(store,
                    "REPLACE INTO watch_clocks (instance, progress_ms, data_ms, retention_ms)"
                    " VALUES (?, ?, ?, ?)",
                    SQL_TEXT(instance), SQL_INTEGER(clock.progress), SQL_INTEGER(clock.data),
                    SQL_INTEGER(clock.retention)));
}

static TrackedIncident tracked_incident_read(const Query *query) {
    return (TrackedIncident){.id = query_id(query, 0),
                             .objective = name_intern(query_text_or_null(query, 1)),
                             .time = {query_integer(query, 2), query_integer(query, 3)},
                             .open = query_integer(query, 4),
                             .done = query_integer(query, 5),
                             .cause = name_intern(query_text_or_null(query, 6)),
                             .candidate = name_intern(query_text_or_null(query, 7)),
                             .candidate_since = query_integer(query, 8),
                             .lead = query_id(query, 9),
                             .told = name_intern(query_text_or_null(query, 10)),
                             .told_at = query_integer(query, 11),
                             .latest = name_intern(query_text(query, 12))};
}

GArray *tracked_incidents_read(Store *store, const char *instance) {
    GArray *tracked = g_array_new(false, false, sizeof(TrackedIncident));
    g_auto(Query) query =
        QUERY(store, SELECT_CASES " WHERE NOT done AND +instance = ? ORDER BY start_ms, number",
              SQL_TEXT(instance));
    while (query_next(&query)) {
        TrackedIncident found = tracked_incident_read(&query);
        g_array_append_val(tracked, found);
    }
    return tracked;
}

TrackedIncident tracked_incidents_open_under(const GArray *tracked, const char *objective) {
    for (guint i = 0; i < tracked->len; i++) {
        const TrackedIncident *known = &g_array_index(tracked, TrackedIncident, i);
        if (known->open && objective_is_same(known->objective, objective)) {
            return *known;
        }
    }
    return (TrackedIncident){0};
}

TrackedIncident tracked_incident_find(Store *store, uint64_t id) {
    g_auto(Query) query = QUERY(store, SELECT_CASES " WHERE id = ?", SQL_ID(id));
    return query_next(&query) ? tracked_incident_read(&query) : (TrackedIncident){0};
}

void tracked_incident_write(Store *store, const TrackedIncident *found) {
    query_run(QUERY(store,
                    "REPLACE INTO cases (open, done, standing, candidate, candidate_ms, lead, told,"
                    " told_ms, id) SELECT ?, ?, ?, ?, ?, ?, ?, ?, id FROM incidents WHERE id = ?",
                    SQL_INTEGER(found->open), SQL_INTEGER(found->done), SQL_TEXT(found->cause),
                    SQL_TEXT(found->candidate), SQL_INTEGER(found->candidate_since),
                    SQL_ID(found->lead), SQL_TEXT(found->told), SQL_INTEGER(found->told_at),
                    SQL_ID(found->id)));
}

uint64_t tracked_incident_around(Store *store, const char *instance, TimeRange range) {
    g_auto(Query) query =
        QUERY(store,
              "SELECT id FROM cases JOIN incidents USING (id) WHERE instance = ? AND start_ms < ?"
              " AND (end_ms > ? OR open AND slo IS NOT NULL)"
              " ORDER BY slo IS NULL, start_ms LIMIT 1",
              SQL_TEXT(instance), SQL_INTEGER(range.end), SQL_INTEGER(range.start));
    return query_next(&query) ? query_id(&query, 0) : 0;
}

TimeMs tracked_incidents_last_end(Store *store, const char *instance, TimeMs time) {
    return query_run(QUERY(store,
                           "SELECT end_ms FROM incidents JOIN cases USING (id)"
                           " WHERE instance = ? AND end_ms <= ? ORDER BY end_ms DESC LIMIT 1",
                           SQL_TEXT(instance), SQL_INTEGER(time)));
}

#define UNANNOTATED                                                                                \
    " FROM incidents WHERE instance = ?"                                                           \
    " AND NOT EXISTS (SELECT 1 FROM annotations WHERE incident = number)"                          \
    " AND EXISTS (SELECT 1 FROM cases WHERE cases.id = incidents.id"

TimeMs tracked_incidents_first_end(Store *store, const char *instance) {
    TimeMs end = query_run(
        QUERY(store, "SELECT end_ms" UNANNOTATED ") ORDER BY end_ms LIMIT 1", SQL_TEXT(instance)));
    return end ? end : INT64_MAX;
}

void tracked_incidents_expire(Store *store, const char *instance, TimeMs before, GArray *removed) {
    Query query = QUERY(store, "DELETE" UNANNOTATED " AND done) AND end_ms < ? RETURNING id",
                        SQL_TEXT(instance), SQL_INTEGER(before));
    while (query_next(&query)) {
        g_array_append_vals(removed, &(uint64_t){query_id(&query, 0)}, 1);
    }
    query_clear(&query);
    if (removed->len > 0) {
        series_prune(store);
    }
    static const char *const removals[] = {
        "DELETE FROM alerts WHERE instance = ? AND end_ms < ? AND incident IS NULL",
        "DELETE FROM accuracy WHERE instance = ? AND start_ms < ?"};
    for (size_t i = 0; i < G_N_ELEMENTS(removals); i++) {
        query_run(QUERY(store, removals[i], SQL_TEXT(instance), SQL_INTEGER(before)));
    }
}
