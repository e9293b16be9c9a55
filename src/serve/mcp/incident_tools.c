#include "base/error.h"
#include "base/id.h"
#include "base/text.h"
#include "base/time_text.h"
#include "base/unjudged.h"
#include "engine/recall/problem_list.h"
#include "report/diagnosis_text.h"
#include "serve/mcp/incident_summary.h"
#include "serve/mcp/tool_call.h"
#include "store/alerts.h"
#include "store/annotations.h"
#include "store/incident_rows.h"
#include "store/session.h"
#include "store/stored_evidence.h"
#include "store/templates.h"

enum { USUAL_PAGE = 10, LONGEST_PAGE = 50, MOST_PROBLEMS = 5, MOST_EARLIER = 9, MOST_ALERTS = 500 };

/* A store that fails costs the precedents, and not the answer. */
static void incident_recall(const ToolCall *call, Diagnosis *diagnosis) {
    g_autoptr(GError) error = NULL;
    g_autoptr(PastIncidents) past =
        call->host->store ? store_load_past_incidents(call->host->store, &error) : NULL;
    if (past) {
        store_recall(call->host->store, diagnosis, past, &error);
    }
    if (error) {
        notices_warn(call->notices, "%s", error->message);
    }
}

static void brief_write(JsonWriter *writer, const Diagnosis *diagnosis) {
    g_autofree char *headline = diagnosis_headline(diagnosis);
    json_write_string(writer, "id", id_text(diagnosis->id).digits);
    time_write(writer, "start", diagnosis->time.start);
    time_write(writer, "end", diagnosis->time.end);
    text_write(writer, "slo", diagnosis->objective.text);
    text_write(writer, "headline", headline);
}

/* The id and annotation of the stored incident with just these times; or else an id of its own. */
static void identity_settle(Store *store, Diagnosis *diagnosis, bool is_marked) {
    diagnosis->marked = true;
    if (is_marked) { /* ranges with one start differ in their ends */
        diagnosis->id = id_next(diagnosis->id) * (uint64_t)(2 * diagnosis->time.end + 1);
    }
    if (store) {
        sql_begin(store, SQL_READ);
        int64_t number = incident_find_same(store, diagnosis, INT64_MAX);
        if (number) {
            diagnosis->id = incident_id(store, number);
            annotation_clear(&diagnosis->annotation);
            diagnosis->annotation = annotation_read(store, number);
        }
        while (!number && incident_find(store, diagnosis->id)) {
            diagnosis->id = id_next(diagnosis->id);
        }
        store_name_messages(store, &diagnosis->recall_result, NULL);
        sql_end(store, NULL);
    }
    diagnosis->marked = is_marked;
}

static GPtrArray *data_diagnose(const ToolCall *call, const McpData *data, GError **error) {
    g_autoptr(StoreSession) session = store_session_borrow(data->config, call->host->store);
    g_autoptr(GArray) changes = store_session_changes(session, data->observations);
    Observations informed = *data->observations;
    informed.changes = changes;
    GPtrArray *diagnoses =
        store_session_consult(session, &informed, data->options, call->notices, error);
    if (call->host->store_error || !store_session_check(session, NULL)) {
        notices_warn(call->notices, "the store failed, so earlier incidents are left out");
    }
    return diagnoses;
}

/* The latest in full, and some before it in brief. */
static void diagnoses_write(const ToolCall *call, const McpData *data, const GPtrArray *diagnoses) {
    JsonWriter *writer = call->answer;
    json_begin_array(writer, "incidents");
    for (size_t age = 0; age < MIN(diagnoses->len, 1 + MOST_EARLIER); age++) {
        Diagnosis *diagnosis = diagnoses->pdata[diagnoses->len - 1 - age];
        identity_settle(call->host->store, diagnosis, !time_range_is_empty(data->options.incident));
        recent_diagnoses_add(call->host->recent, diagnosis);
        json_begin_object(writer, NULL);
        (age == 0 ? incident_summary_write : brief_write)(writer, diagnosis);
        json_end_object(writer);
    }
    json_end_array(writer);
    omitted_write(writer, "more_incidents", diagnoses->len, 1 + MOST_EARLIER);
    if (diagnoses->len == 0) {
        g_autofree char *span = time_range_format(frame_span(data->observations->frame));
        g_autofree char *advice =
            g_strconcat(notices_unjudged_at(call->notices, 0)
                            ? "Inconclusive: as the warnings say, not all could be judged in "
                            : "No SLO broke in ",
                        span, ". To examine a range anyway, give start and end.", NULL);
        json_write_string(writer, "result", advice);
    }
}

/* The watcher has diagnosed what Alertmanager sent it. */
static bool received_alert_answer(const ToolCall *call, const char *name, GError **error) {
    Store *store = call_store(call, error);
    if (!store) {
        return false;
    }
    sql_begin(store, SQL_READ);
    g_autoptr(GArray) alerts = alerts_read_latest(store, MOST_ALERTS);
    if (!sql_end(store, error)) {
        return false;
    }
    const Alert *alert = NULL;
    for (guint i = 0; i < alerts->len && !alert; i++) {
        const Alert *each = &g_array_index(alerts, Alert, i);
        alert = g_ascii_strcasecmp(each->name, name) == 0 ? each : NULL;
    }
    if (!alert || !alert->incident) {
        return error_set(error, ERROR_INPUT, "that alert %s; give start and end instead",
                         alert ? "has no incident yet" : "has not been sent to culprit");
    }
    g_autoptr(Diagnosis) diagnosis = store_load_incident(store, alert->incident, error);
    if (diagnosis) {
        incident_recall(call, diagnosis);
        json_begin_array(call->answer, "incidents");
        json_begin_object(call->answer, NULL);
        incident_summary_write(call->answer, diagnosis);
        json_end_object(call->answer);
        json_end_array(call->answer);
    }
    return diagnosis != NULL;
}

bool diagnose_tool(const ToolCall *call, GError **error) {
    const McpHost *host = call->host;
    McpQuery query = {.alert = call_text(call, "alert"), .diagnoses = true};
    if (!call_range(call, &query.range, error)) {
        return false;
    }
    if (call_text(call, "end") && !call_text(call, "start")) {
        return error_set(error, ERROR_INPUT, "give start too");
    }
    if (query.alert && !host->asks_for_alerts) {
        return time_range_is_empty(query.range)
                   ? received_alert_answer(call, query.alert, error)
                   : error_set(error, ERROR_INPUT, "give an alert or a range, not both");
    }
    const Config *config = host->config;
    if (!query.alert && time_range_is_empty(query.range) && config->objectives->len == 0 &&
        !config->remote.alert) {
        return error_set(error, ERROR_INPUT,
                         "no SLO is configured, so nothing says when the trouble was: give %s",
                         host->asks_for_alerts ? "alert, or start and end" : "start and end");
    }
    g_auto(McpData) data = {0};
    g_autoptr(GPtrArray) diagnoses = host->observe(host, &query, &data, call->notices, error)
                                         ? data_diagnose(call, &data, error)
                                         : NULL;
    if (diagnoses) {
        diagnoses_write(call, &data, diagnoses);
    }
    return diagnoses != NULL;
}

static void listed_write(JsonWriter *writer, const ListedIncident *listed) {
    const PastIncident *incident = listed->incident;
    g_autofree char *faults = annotation_faults_format(&incident->annotation);
    json_begin_object(writer, NULL);
    json_write_string(writer, "id", id_text(incident->id).digits);
    text_write(writer, "instance", incident->instance);
    time_write(writer, "start", incident->time.start);
    time_write(writer, "end", incident->time.end);
    text_write(writer, "slo", incident->objective);
    json_write_string(writer, "verdict", incident->verdict);
    text_write(writer, faults ? "annotated_cause" : "cause", faults ? faults : incident->suspect);
    text_write(writer, incident->annotation.label ? "label" : "like", listed->problem);
    json_end_object(writer);
}

static void problems_write(JsonWriter *writer, const GArray *problems) {
    size_t count = 0;
    json_begin_array(writer, "problems");
    for (guint i = 0; i < problems->len; i++) {
        const Problem *problem = &g_array_index(problems, Problem, i);
        if ((problem->label || problem->occurrences > 1) && count++ < MOST_PROBLEMS) {
            json_begin_object(writer, NULL);
            text_write(writer, "label", problem->label);
            text_write(writer, "component", problem->component);
            text_write(writer, "fix", problem->note);
            json_write_integer(writer, "count", (int64_t)problem->occurrences);
            json_write_string(
                writer, "latest",
                id_text(((const PastIncident *)problem->incidents->pdata[0])->id).digits);
            json_end_object(writer);
        }
    }
    json_end_array(writer);
    omitted_write(writer, "more_problems", count, MOST_PROBLEMS);
}

bool list_incidents_tool(const ToolCall *call, GError **error) {
    IncidentFilter filter = {.text = call_text(call, "search"),
                             .zone = call->host->config->time.zone};
    size_t limit = USUAL_PAGE;
    size_t offset = 0;
    if (!call_range(call, &filter.time, error) ||
        !call_count(call, "limit", LONGEST_PAGE, &limit, error) ||
        !call_count(call, "offset", G_MAXINT32, &offset, error) ||
        (call->host->store_error && !call_store(call, error))) {
        return false;
    }
    g_autoptr(PastIncidents) past = call->host->store
                                        ? store_load_past_incidents(call->host->store, error)
                                        : past_incidents_new();
    if (!past) {
        return false;
    }
    if (!call->host->store) {
        notices_warn(call->notices, "culprit has no store, so it keeps no incidents; use diagnose");
    }
    g_auto(ProblemList) problem_list = past_incidents_list_problems(past, &filter);
    json_write_integer(call->answer, "total", problem_list.incidents->len);
    json_begin_array(call->answer, "incidents");
    for (size_t i = offset; i < MIN(problem_list.incidents->len, offset + limit); i++) {
        listed_write(call->answer, &g_array_index(problem_list.incidents, ListedIncident, i));
    }
    json_end_array(call->answer);
    problems_write(call->answer, problem_list.problems);
    return true;
}

bool get_incident_tool(const ToolCall *call, GError **error) {
    g_autoptr(Diagnosis) diagnosis = call_incident(call, NULL, error);
    if (diagnosis) {
        incident_recall(call, diagnosis);
        incident_summary_write(call->answer, diagnosis);
    }
    return diagnosis != NULL;
}

bool why_tool(const ToolCall *call, GError **error) {
    g_autoptr(Diagnosis) diagnosis = call_incident(call, NULL, error);
    g_autoptr(Explanation) explanation =
        diagnosis ? store_explain(call->host->store, diagnosis, call_text(call, "component"), error)
                  : NULL;
    if (explanation) {
        explanation_summary_write(call->answer, explanation);
    }
    return explanation != NULL;
}

/* Empty text, unlike none, removes the field. */
static char *field_of(const ToolCall *call, const char *name) {
    const JsonNode *node = json_node_member(call->arguments, name);
    return node ? g_strstrip(node->text) : NULL;
}

/* An incident that was only diagnosed here is stored along with its annotation. */
bool annotate_tool(const ToolCall *call, GError **error) {
    Annotation change = {.label = field_of(call, "label"),
                         .component = field_of(call, "component"),
                         .note = field_of(call, "note")};
    if (annotation_is_empty(&change)) {
        return error_set(error, ERROR_INPUT, "give a label, a component or a note");
    }
    change.also = change.component ? "" : NULL;
    bool is_stored = false;
    Store *store = call_store(call, error);
    g_autoptr(Diagnosis) diagnosis = store ? call_incident(call, &is_stored, error) : NULL;
    if (!diagnosis) {
        return false;
    }
    g_autoptr(GPtrArray) unstored = g_ptr_array_new();
    if (!is_stored) {
        g_ptr_array_add(unstored, diagnosis);
    }
    sql_begin(store, SQL_WRITE);
    store_record(store, unstored, (RunCoverage){diagnosis->time, .window_given = diagnosis->marked},
                 NULL, NULL);
    store_annotate(store, diagnosis->id, &change, call->notices, NULL);
    store_check_annotation(store, diagnosis->id, &change, call->host->config->network_spec,
                           call->notices, NULL);
    g_auto(Annotation) kept = annotation_read(store, incident_find(store, diagnosis->id));
    json_write_string(call->answer, "id", id_text(diagnosis->id).digits);
    annotation_summary_write(call->answer, &kept);
    return sql_end(store, error);
}
