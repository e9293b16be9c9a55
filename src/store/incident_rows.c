#include "store/incident_rows.h"

#include "store/diagnosis_record.h"
#include "store/signatures.h"

/* Needs the parameters of OVERLAPPING_VALUES first. */
#define OVERLAPPING "instance = ?1 AND end_ms > ?3 AND start_ms < ?4 AND same_slo(slo, ?2)"
#define OVERLAPPING_VALUES(diagnosis)                                                              \
    SQL_TEXT((diagnosis)->instance), SQL_TEXT((diagnosis)->objective.text),                        \
        SQL_INTEGER((diagnosis)->time.start), SQL_INTEGER((diagnosis)->time.end)

void incidents_measure(Store *store) {
    store->longest_incident_ms =
        query_run(query_new(store, "SELECT max(end_ms - start_ms) FROM incidents", NULL));
}

/* No incident that overlaps it ends later. The index is by ends, and is read up to this one. */
static SqlValue latest_end(const Store *store, const Diagnosis *diagnosis) {
    TimeMs longest = store->longest_incident_ms;
    return SQL_INTEGER(longest > 0 ? diagnosis->time.end + longest : INT64_MAX);
}

int64_t incident_find_same(Store *store, const Diagnosis *diagnosis, int64_t last) {
    return query_run(QUERY(store,
                           "SELECT number FROM incidents LEFT JOIN annotations ON incident = number"
                           " WHERE " OVERLAPPING " AND end_ms <= ?8 AND (number <= ?5 OR id = ?6)"
                           " AND (NOT marked AND NOT ?7 OR start_ms = ?3 AND end_ms = ?4)"
                           " ORDER BY marked != ?7, incident IS NULL, id != ?6, start_ms LIMIT 1",
                           OVERLAPPING_VALUES(diagnosis), SQL_INTEGER(last), SQL_ID(diagnosis->id),
                           SQL_INTEGER(diagnosis->marked), latest_end(store, diagnosis)));
}

const char *incident_cause(const Diagnosis *diagnosis) {
    bool blamed =
        (diagnosis->verdict == VERDICT_FAULT || diagnosis->verdict == VERDICT_ENVIRONMENT) &&
        diagnosis->suspects->len > 0;
    return blamed ? g_array_index(diagnosis->suspects, Suspect, 0).component : NULL;
}

int64_t incident_find_beginning(Store *store, const Diagnosis *diagnosis) {
    return query_run(QUERY(store,
                           "SELECT number FROM incidents WHERE " OVERLAPPING
                           " AND marked AND start_ms = ?3 AND end_ms < ?4 AND verdict = ?5"
                           " AND cause IS ?6 ORDER BY end_ms DESC LIMIT 1",
                           OVERLAPPING_VALUES(diagnosis),
                           SQL_TEXT(verdict_name(diagnosis->verdict)),
                           SQL_TEXT(incident_cause(diagnosis))));
}

int64_t incident_find(Store *store, uint64_t id) {
    return query_run(QUERY(store, "SELECT number FROM incidents WHERE id = ?", SQL_ID(id)));
}

/* What a report says of the cause, beside its component. The caller frees it. */
static char *keywords_format(const Diagnosis *diagnosis) {
    GString *words = g_string_new(NULL);
    for (guint i = 0; i < diagnosis->suspects->len && incident_cause(diagnosis); i++) {
        const Suspect *suspect = &g_array_index(diagnosis->suspects, Suspect, i);
        if (i == 0 || suspect->probability >= PROBABILITY_LIKELY) {
            g_string_append_printf(words, "%s %s %s ", suspect->component,
                                   suspect->part ? suspect->part : "",
                                   suspect->replica ? suspect->replica : "");
        }
    }
    const NotedChange *blamed = diagnosis_blamed_change(diagnosis);
    if (blamed) {
        g_string_append_printf(words, "%s %s", change_kind_name(blamed->change.kind),
                               blamed->change.text);
    }
    return g_string_free(words, false);
}

int64_t incident_write(Store *store, int64_t number, const Diagnosis *diagnosis) {
    if (store->longest_incident_ms > 0) {
        store->longest_incident_ms =
            MAX(store->longest_incident_ms, time_range_length(diagnosis->time));
    }
    number = query_run(QUERY(
        store,
        "INSERT INTO incidents (instance, slo, start_ms, end_ms, verdict, cause, id, number, "
        "marked)"
        " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, nullif(?8, 0), ?9) ON CONFLICT (number) DO UPDATE SET"
        " slo = ?2, start_ms = ?3, end_ms = ?4, verdict = ?5, cause = ?6, marked = ?9"
        " RETURNING number",
        OVERLAPPING_VALUES(diagnosis), SQL_TEXT(verdict_name(diagnosis->verdict)),
        SQL_TEXT(incident_cause(diagnosis)), SQL_ID(diagnosis->id), SQL_INTEGER(number),
        SQL_INTEGER(diagnosis->marked)));
    g_autofree char *words = keywords_format(diagnosis);
    query_run(QUERY(store, "REPLACE INTO keywords (incident, words) VALUES (?, ?)",
                    SQL_INTEGER(number), SQL_TEXT(words)));
    g_autofree char *evidence = codec_encode(evidence_describe, diagnosis);
    query_run(QUERY(store, "REPLACE INTO evidence (incident, diagnosis) VALUES (?, json(?))",
                    SQL_INTEGER(number), SQL_TEXT(evidence)));
    return number;
}

/* The stride is an odd multiple of the golden ratio. */
uint64_t id_next(uint64_t id) {
    return id + 0x9e3779b97f4a7c15;
}

int64_t incident_add(Store *store, Diagnosis *diagnosis) {
    while (incident_find(store, diagnosis->id)) {
        diagnosis->id = id_next(diagnosis->id);
    }
    int64_t number = incident_write(store, 0, diagnosis);
    signatures_write(store, number, diagnosis);
    return number;
}

uint64_t incident_id(Store *store, int64_t number) {
    g_auto(Query) query =
        QUERY(store, "SELECT id FROM incidents WHERE number = ?", SQL_INTEGER(number));
    return query_next(&query) ? query_id(&query, 0) : 0;
}

void incident_absorb_others(Store *store, int64_t number, const Diagnosis *diagnosis) {
    query_run(QUERY(store,
                    "DELETE FROM incidents WHERE " OVERLAPPING " AND number != ?5 AND NOT marked"
                    " AND end_ms <= ?6"
                    " AND NOT EXISTS (SELECT 1 FROM annotations WHERE incident = number)",
                    OVERLAPPING_VALUES(diagnosis), SQL_INTEGER(number),
                    latest_end(store, diagnosis)));
}

static Diagnosis *evidence_read(Store *store, int64_t number, const char *selection) {
    Diagnosis *diagnosis = diagnosis_new();
    g_auto(Query) query = QUERY(store, selection, SQL_INTEGER(number));
    bool is_found = query_next(&query);
    if (!is_found && store->origin) {
        query_clear(&query);
        query = QUERY(store->origin, selection, SQL_INTEGER(number));
        is_found = query_next(&query);
        g_clear_error(&store->origin->failure);
    }
    if (!is_found) {
        sql_fail_damaged(store, "an incident has no evidence");
        return diagnosis;
    }
    g_auto(JsonTree) tree = {0};
    g_autoptr(GError) error = NULL;
    if (!json_tree_parse(&tree, "an incident's evidence", query_text(&query, 0), &error) ||
        !codec_decode(evidence_describe, tree.root, diagnosis, &error)) {
        sql_fail_damaged(store, error->message);
    }
    diagnosis->annotation = annotation_read(store, number);
    return diagnosis;
}

Diagnosis *incident_read_evidence(Store *store, int64_t number) {
    return evidence_read(store, number, "SELECT diagnosis FROM evidence WHERE incident = ?");
}

Diagnosis *incident_read_brief(Store *store, int64_t number, const GArray *names) {
    Diagnosis *diagnosis = evidence_read(
        store, number,
        "SELECT json_remove(diagnosis, '$.exhibits') FROM evidence WHERE incident = ?");
    signatures_read(store, number, names, diagnosis);
    return diagnosis;
}

Diagnosis *incident_read(Store *store, int64_t number, const GArray *names) {
    Diagnosis *diagnosis = incident_read_evidence(store, number);
    signatures_read(store, number, names, diagnosis);
    return diagnosis;
}

Annotation query_annotation(const Query *query, int column) {
    Annotation annotation = {.label = g_strdup(query_text_or_null(query, column)),
                             .component = g_strdup(query_text_or_null(query, column + 1)),
                             .note = g_strdup(query_text_or_null(query, column + 2)),
                             .part = g_strdup(query_text_or_null(query, column + 3))};
    annotation_split_faults(&annotation);
    return annotation;
}

Annotation annotation_read(Store *store, int64_t number) {
    g_auto(Query) query =
        QUERY(store, "SELECT label, component, note, part FROM annotations WHERE incident = ?",
              SQL_INTEGER(number));
    return query_next(&query) ? query_annotation(&query, 0) : (Annotation){0};
}

static void field_change(char **field, const char *change) {
    if (change) {
        g_free(*field);
        *field = *change ? g_strdup(change) : NULL;
    }
}

void annotation_change(Store *store, int64_t number, const Annotation *change) {
    g_auto(Annotation) result = annotation_read(store, number);
    if (change->component && g_strcmp0(change->component, result.component) != 0) {
        field_change(&result.part, "");
        field_change(&result.also, "");
    }
    field_change(&result.label, change->label);
    field_change(&result.component, change->component);
    field_change(&result.note, change->note);
    field_change(&result.part, result.component ? change->part : "");
    field_change(&result.also, change->also);
    annotation_join_faults(&result);
    SqlValue incident = SQL_INTEGER(number);
    query_run(QUERY(store, "INSERT OR IGNORE INTO annotations (incident) VALUES (?)", incident));
    query_run(QUERY(store,
                    "UPDATE annotations SET label = ?, component = ?, note = ?, part = ?"
                    " WHERE incident = ?",
                    SQL_TEXT(result.label), SQL_TEXT(result.component), SQL_TEXT(result.note),
                    SQL_TEXT(result.part), incident));
    query_run(QUERY(store,
                    "DELETE FROM annotations"
                    " WHERE incident = ? AND coalesce(label, component, note) IS NULL",
                    incident));
}
