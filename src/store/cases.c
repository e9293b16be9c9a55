#include "store/cases.h"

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

static Case case_read(const Query *query) {
    return (Case){.id = query_id(query, 0),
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

GArray *cases_read(Store *store, const char *instance) {
    GArray *cases = g_array_new(false, false, sizeof(Case));
    g_auto(Query) query =
        QUERY(store, SELECT_CASES " WHERE NOT done AND +instance = ? ORDER BY start_ms, number",
              SQL_TEXT(instance));
    while (query_next(&query)) {
        Case found = case_read(&query);
        g_array_append_val(cases, found);
    }
    return cases;
}

Case cases_open_under(const GArray *cases, const char *objective) {
    for (guint i = 0; i < cases->len; i++) {
        const Case *known = &g_array_index(cases, Case, i);
        if (known->open && objective_is_same(known->objective, objective)) {
            return *known;
        }
    }
    return (Case){0};
}

Case case_find(Store *store, uint64_t id) {
    g_auto(Query) query = QUERY(store, SELECT_CASES " WHERE id = ?", SQL_ID(id));
    return query_next(&query) ? case_read(&query) : (Case){0};
}

void case_write(Store *store, const Case *found) {
    query_run(QUERY(store,
                    "REPLACE INTO cases (open, done, standing, candidate, candidate_ms, lead, told,"
                    " told_ms, id) SELECT ?, ?, ?, ?, ?, ?, ?, ?, id FROM incidents WHERE id = ?",
                    SQL_INTEGER(found->open), SQL_INTEGER(found->done), SQL_TEXT(found->cause),
                    SQL_TEXT(found->candidate), SQL_INTEGER(found->candidate_since),
                    SQL_ID(found->lead), SQL_TEXT(found->told), SQL_INTEGER(found->told_at),
                    SQL_ID(found->id)));
}

uint64_t case_around(Store *store, const char *instance, TimeRange range) {
    g_auto(Query) query =
        QUERY(store,
              "SELECT id FROM cases JOIN incidents USING (id) WHERE instance = ? AND start_ms < ?"
              " AND (end_ms > ? OR open AND slo IS NOT NULL)"
              " ORDER BY slo IS NULL, start_ms LIMIT 1",
              SQL_TEXT(instance), SQL_INTEGER(range.end), SQL_INTEGER(range.start));
    return query_next(&query) ? query_id(&query, 0) : 0;
}

void cases_expire(Store *store, const char *instance, TimeMs before) {
    if (query_run(
            QUERY(store,
                  "DELETE FROM incidents WHERE instance = ? AND end_ms < ?"
                  " AND EXISTS (SELECT 1 FROM cases WHERE cases.id = incidents.id AND done)"
                  " AND NOT EXISTS (SELECT 1 FROM annotations WHERE incident = number) RETURNING 1",
                  SQL_TEXT(instance), SQL_INTEGER(before)))) {
        series_prune(store);
    }
    static const char *const removals[] = {
        "DELETE FROM alerts WHERE instance = ? AND end_ms < ? AND incident IS NULL",
        "DELETE FROM accuracy WHERE instance = ? AND start_ms < ?"};
    for (size_t i = 0; i < G_N_ELEMENTS(removals); i++) {
        query_run(QUERY(store, removals[i], SQL_TEXT(instance), SQL_INTEGER(before)));
    }
}
