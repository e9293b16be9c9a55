#include "store/learned_bounds.h"

#include "base/names.h"
#include "engine/slo/learned_bound.h"

void learned_bounds_keep(Store *store, uint64_t incident, const GArray *bounds) {
    bool has_some = query_run(
        QUERY(store, "SELECT 1 FROM learned_bounds WHERE incident = ? LIMIT 1", SQL_ID(incident)));
    for (guint i = 0; i < bounds->len && !has_some; i++) {
        const HeldBound *bound = &g_array_index(bounds, HeldBound, i);
        query_run(QUERY(store,
                        "REPLACE INTO learned_bounds (incident, subject, low, high)"
                        " VALUES (?, ?, ?, ?)",
                        SQL_ID(incident), SQL_TEXT(bound->subject), SQL_REAL(bound->range.low),
                        SQL_REAL(bound->range.high)));
    }
}

/* A learned bound rests on the quartiles, so it withstands trouble in a quarter of the window. */
GArray *learned_bounds_in_force(Store *store, const char *instance, TimeRange window) {
    GArray *bounds = g_array_new(false, false, sizeof(HeldBound));
    g_auto(Query) query = QUERY(
        store,
        "SELECT slo, subject, low, high FROM cases JOIN incidents USING (id)"
        " JOIN learned_bounds ON incident = id WHERE instance = ?1"
        " AND (open OR 4 * (min(end_ms, ?3) - max(start_ms, ?2)) > ?3 - ?2) ORDER BY start_ms",
        SQL_TEXT(instance), SQL_INTEGER(window.start), SQL_INTEGER(window.end));
    while (query_next(&query)) {
        HeldBound bound = {
            name_intern(query_text(&query, 0)),
            name_intern(query_text(&query, 1)),
            {sqlite3_column_double(query.row, 2), sqlite3_column_double(query.row, 3)}};
        g_array_append_val(bounds, bound);
    }
    return bounds;
}
