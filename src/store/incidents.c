#include "store/incidents.h"

#include "base/id.h"
#include "base/names.h"
#include "base/text.h"
#include "store/incident_rows.h"
#include "store/models.h"
#include "store/signatures.h"
#include "store/templates.h"

/* As when an incident slides out of `--since 6h`, or out of a source's retention. */
static bool is_cut_off(const Diagnosis *stored, const Diagnosis *found, RunCoverage coverage) {
    TimeRange seen = time_range_hull(coverage.data, found->time);
    return !time_range_is_empty(coverage.data) &&
           (stored->time.start < seen.start || stored->time.end > seen.end);
}

/* The same range, marked and diagnosed from other inputs, must not undo a finding. */
static bool has_lost_finding(const Diagnosis *stored, const Diagnosis *found,
                             RunCoverage coverage) {
    return coverage.window_given && found->verdict != stored->verdict &&
           stored->verdict != VERDICT_NONE &&
           (found->verdict == VERDICT_NONE || found->verdict == VERDICT_UNEXPLAINED);
}

static size_t partial_sources(const Diagnosis *diagnosis) {
    size_t count = 0;
    for (guint i = 0; i < diagnosis->blind_spots->len; i++) {
        count += g_array_index(diagnosis->blind_spots, BlindSpot, i).kind == BLIND_PARTIAL;
    }
    return count;
}

/* A source or a shard dropped out, and the cause's symptoms with it: its victim would be blamed. */
static bool has_lost_source(const Diagnosis *stored, const Diagnosis *found, RunCoverage coverage) {
    bool has = coverage.watched && stored->verdict == VERDICT_FAULT && stored->suspects->len > 0 &&
               partial_sources(found) > partial_sources(stored);
    for (guint i = 0; has && i < found->symptoms->len; i++) {
        has = g_strcmp0(g_array_index(found->symptoms, Symptom, i).component,
                        g_array_index(stored->suspects, Suspect, 0).component) != 0;
    }
    return has;
}

/* NULL if `found` is to replace it. */
static const char *reason_to_keep(const Diagnosis *stored, const Diagnosis *found,
                                  RunCoverage coverage) {
    if (is_cut_off(stored, found, coverage)) {
        return "these inputs hold only part of it";
    }
    if (has_lost_finding(stored, found, coverage)) {
        return "these inputs show no cause";
    }
    return has_lost_source(stored, found, coverage) ? "its cause is out of sight" : NULL;
}

static void record_again(Store *store, int64_t number, Diagnosis *found, RunCoverage coverage,
                         Notices *notices) {
    g_autoptr(Diagnosis) stored = incident_read_evidence(store, number);
    if (store->failure) {
        return;
    }
    found->id = stored->id;
    found->marked &= stored->marked;
    annotation_clear(&found->annotation);
    found->annotation = annotation_copy(&stored->annotation);
    const char *reason = reason_to_keep(stored, found, coverage);
    if (!reason) {
        if (!coverage.window_given) {
            incident_absorb_others(store, number, found);
        }
        incident_write(store, number, found);
        signatures_write(store, number, found);
        return;
    }
    notices_warn(notices, "the store keeps its earlier evidence for incident %s, since %s",
                 id_text(stored->id).digits, reason);
    if (!coverage.window_given) {
        stored->time = time_range_hull(stored->time, found->time);
        incident_write(store, number, stored);
    }
}

static void record_new(Store *store, Diagnosis *found, RunCoverage coverage) {
    incident_add(store, found);
    if (coverage.watched) {
        store_restore_models(store, found->instance, found->learned, NULL);
    } else {
        store_teach_models(store, found->instance, found->learned, NULL);
    }
}

bool store_record(Store *store, GPtrArray *diagnoses, RunCoverage coverage, Notices *notices,
                  GError **error) {
    sql_begin(store, SQL_WRITE);
    if (diagnoses->len > 1) {
        incidents_measure(store);
    }
    for (size_t i = 0; i < diagnoses->len; i++) {
        Diagnosis *diagnosis = g_ptr_array_index(diagnoses, i);
        diagnosis->marked = coverage.window_given;
        int64_t number = incident_find_same(store, diagnosis, INT64_MAX);
        if (!number && diagnosis->marked) {
            number = incident_find_beginning(store, diagnosis);
        }
        if (number) {
            record_again(store, number, diagnosis, coverage, notices);
        } else {
            record_new(store, diagnosis, coverage);
        }
    }
    return sql_end(store, error);
}

static void fail_unknown(Store *store, const char *id) {
    sql_fail(store, ERROR_INPUT, "there is no incident %s; `culprit incidents` lists them", id);
}

bool store_resolve(Store *store, const char *prefix, uint64_t *id, GError **error) {
    if (!id_is_prefix(prefix)) {
        g_autofree char *shown = text_excerpt(prefix, -1);
        return error_set(error, ERROR_INPUT,
                         "\"%s\" is not an incident's id, which is up to %d hexadecimal digits; "
                         "`culprit incidents` lists them",
                         shown, ID_DIGITS);
    }
    sql_begin(store, SQL_READ);
    Query query = QUERY(store,
                        "SELECT min(id), max(id), count(*) FROM incidents"
                        " WHERE id BETWEEN lower(?1) AND lower(?1) || 'g'",
                        SQL_TEXT(prefix));
    int64_t count = query_next(&query) ? query_integer(&query, 2) : 0;
    if (count == 0) {
        fail_unknown(store, prefix);
    } else if (count == 1) {
        *id = query_id(&query, 0);
    } else {
        sql_fail(store, ERROR_INPUT,
                 "%" G_GINT64_FORMAT
                 " incidents start with %s, such as %s and %s; give more digits",
                 count, prefix, id_text(query_id(&query, 0)).digits,
                 id_text(query_id(&query, 1)).digits);
    }
    query_clear(&query);
    return sql_end(store, error);
}

int64_t incident_need(Store *store, uint64_t id) {
    int64_t number = incident_find(store, id);
    if (number == 0) {
        fail_unknown(store, id_text(id).digits);
    }
    return number;
}

typedef Diagnosis *Reader(Store *store, int64_t number, const GArray *names);

static Diagnosis *incident_load(Store *store, uint64_t id, Reader *read, GError **error) {
    sql_begin(store, SQL_READ);
    g_autoptr(GArray) names = series_names_read(store);
    g_autoptr(Diagnosis) diagnosis = read(store, incident_need(store, id), names);
    return sql_end(store, error) ? g_steal_pointer(&diagnosis) : NULL;
}

Diagnosis *store_load_incident(Store *store, uint64_t id, GError **error) {
    return incident_load(store, id, incident_read, error);
}

bool store_recall(Store *store, Diagnosis *diagnosis, const PastIncidents *past, GError **error) {
    diagnosis_recall(diagnosis, past);
    if (diagnosis->annotation.label) {
        g_free(diagnosis->recall_result.fix);
        diagnosis->recall_result.fix =
            g_strdup(past_incidents_fix(past, diagnosis->annotation.label));
    }
    return store_name_messages(store, &diagnosis->recall_result, error);
}

static Diagnosis *incident_recall(Store *store, uint64_t id, Reader *read,
                                  const PastIncidents *past, GError **error) {
    g_autoptr(Diagnosis) diagnosis = incident_load(store, id, read, error);
    return diagnosis && store_recall(store, diagnosis, past, error) ? g_steal_pointer(&diagnosis)
                                                                    : NULL;
}

Diagnosis *store_recall_incident(Store *store, uint64_t id, const PastIncidents *past,
                                 GError **error) {
    return incident_recall(store, id, incident_read, past, error);
}

Diagnosis *store_recall_brief(Store *store, uint64_t id, const PastIncidents *past,
                              GError **error) {
    return incident_recall(store, id, incident_read_brief, past, error);
}

bool store_extend(Store *store, uint64_t id, TimeMs end, GError **error) {
    sql_begin(store, SQL_WRITE);
    int64_t number = incident_need(store, id);
    g_autoptr(Diagnosis) stored = incident_read_evidence(store, number);
    stored->time.end = MAX(stored->time.end, end);
    incident_write(store, number, stored);
    return sql_end(store, error);
}

static void past_incidents_read(Store *store, PastIncidents *past) {
    g_autoptr(GArray) names = series_names_read(store);
    g_auto(Query) query =
        query_new(store,
                  "SELECT id, instance, slo, start_ms, end_ms, verdict, cause, entries,"
                  " label, component, note, part, words"
                  " FROM incidents JOIN signatures ON signatures.incident = number"
                  " LEFT JOIN keywords ON keywords.incident = number"
                  " LEFT JOIN annotations ON annotations.incident = number ORDER BY number",
                  NULL);
    while (query_next(&query)) {
        PastIncident incident = {.id = query_id(&query, 0),
                                 .instance = name_intern(query_text(&query, 1)),
                                 .objective = name_intern(query_text_or_null(&query, 2)),
                                 .time = {query_integer(&query, 3), query_integer(&query, 4)},
                                 .verdict = name_intern(query_text(&query, 5)),
                                 .suspect = name_intern(query_text_or_null(&query, 6)),
                                 .keywords = name_intern(query_text_or_null(&query, 12)),
                                 .signature = signature_read(&query, 7, names),
                                 .annotation = query_annotation(&query, 8)};
        incident.healthy = g_strcmp0(incident.verdict, verdict_name(VERDICT_NONE)) == 0;
        g_array_append_val(past, incident);
    }
}

PastIncidents *store_load_past_incidents(Store *store, GError **error) {
    g_autoptr(PastIncidents) past = past_incidents_new();
    sql_begin(store, SQL_READ);
    past_incidents_read(store, past);
    return sql_end(store, error) ? g_steal_pointer(&past) : NULL;
}
