#include "base/error.h"
#include "base/id.h"
#include "report/diagnosis_json.h"
#include "report/explanation_report.h"
#include "report/html.h"
#include "report/json_fields.h"
#include "report/markdown.h"
#include "report/problem_list_report.h"
#include "report/seen_before.h"
#include "serve/api/routes.h"
#include "store/alerts.h"
#include "store/annotations.h"
#include "store/codec.h"
#include "store/stored_evidence.h"
#include "store/templates.h"
#include "store/tracked_incidents.h"

enum { USUAL_PAGE = 100, LONGEST_PAGE = 500 };

/* Differs whenever the annotation does, as an entity tag would. */
static char *annotation_version(const Annotation *annotation) {
    JsonWriter *writer = json_answer_begin();
    annotation_write_json(writer, annotation);
    json_end_object(writer);
    g_autofree char *text = json_writer_finish(writer);
    char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    digest[ID_DIGITS] = '\0';
    return digest;
}

/* Needs an open transaction. */
static void incident_write(JsonWriter *writer, Store *store, const Diagnosis *diagnosis,
                           bool in_full) {
    TrackedIncident known = tracked_incident_find(store, diagnosis->id);
    json_begin_object(writer, NULL);
    diagnosis_write_json_members(writer, diagnosis, in_full);
    g_autofree char *version = annotation_version(&diagnosis->annotation);
    json_write_string(writer, "annotation_version", version);
    json_write_bool(writer, "open", known.open);
    json_write_id(writer, "merged_into", known.lead == known.id ? 0 : known.lead);
    g_autoptr(GArray) alerts = alerts_read_of(store, diagnosis->id);
    json_begin_array(writer, "alerts");
    for (const Alert *first = (Alert *)alerts->data, *alert = first;
         first && alert < first + alerts->len; alert++) {
        if (alert == first || !g_str_equal(alert->name, alert[-1].name)) {
            json_write_string(writer, NULL, alert->name);
        }
    }
    json_end_array(writer);
    json_end_object(writer);
}

/* `explains` is for one that the store may not have, and so cannot be asked why. */
static bool incident_answer(Exchange *exchange, const Diagnosis *diagnosis, bool explains,
                            const Notices *notices, GError **error) {
    JsonWriter *writer = json_answer_begin();
    json_begin_array(writer, "incidents");
    sql_begin(exchange->store, SQL_READ);
    incident_write(writer, exchange->store, diagnosis, true);
    json_end_array(writer);
    if (explains) {
        json_begin_object(writer, "explanations");
        explanations_write_json(writer, diagnosis);
        json_end_object(writer);
    }
    json_write_warnings(writer, notices);
    exchange_answer_json(exchange, writer);
    return sql_end(exchange->store, error);
}

/* The problem list borrows from `*memory`, which the caller frees. */
static bool problem_list_read(const Exchange *exchange, PastIncidents **past,
                              ProblemList *problem_list, GError **error) {
    g_autoptr(GTimeZone) zone = exchange_zone(exchange, error);
    IncidentFilter filter = {.instance = exchange_parameter(exchange, "instance"),
                             .text = exchange_parameter(exchange, "search"),
                             .zone = zone};
    if (!zone || !exchange_range(exchange, &filter.time, error) ||
        !(*past = store_load_past_incidents(exchange->store, error))) {
        return false;
    }
    *problem_list = past_incidents_list_problems(*past, &filter);
    return true;
}

static bool page_answer(Exchange *exchange, size_t offset, size_t limit, GError **error) {
    g_autoptr(PastIncidents) past = NULL;
    g_auto(ProblemList) problem_list = {0};
    if (!problem_list_read(exchange, &past, &problem_list, error)) {
        return false;
    }
    JsonWriter *writer = json_answer_begin();
    json_begin_array(writer, "incidents");
    for (size_t i = offset; i < MIN(problem_list.incidents->len, offset + limit); i++) {
        uint64_t id = g_array_index(problem_list.incidents, ListedIncident, i).incident->id;
        g_autoptr(Diagnosis) diagnosis = store_recall_brief(exchange->store, id, past, NULL);
        if (diagnosis) {
            incident_write(writer, exchange->store, diagnosis, false);
        } else if (exchange->store->stands_in_for) {
            g_clear_error(&exchange->store->failure); /* the damage must not hide the others */
        }
    }
    json_end_array(writer);
    json_write_integer(writer, "total", problem_list.incidents->len);
    g_autoptr(Notices) notices = notices_new(NULL, NULL);
    if (exchange->store->stands_in_for) {
        notices_warn(notices, "the store has failed: new incidents are kept only in memory, and "
                              "old ones may be missing");
    }
    json_write_warnings(writer, notices);
    return exchange_answer_json(exchange, writer);
}

bool incidents_list(Exchange *exchange, GError **error) {
    size_t offset = 0;
    size_t limit = USUAL_PAGE;
    sql_begin(exchange->store, SQL_READ);
    bool ok = exchange_count(exchange, "offset", G_MAXINT32, &offset, error) &&
              exchange_count(exchange, "limit", LONGEST_PAGE, &limit, error) &&
              page_answer(exchange, offset, limit, error);
    return sql_end(exchange->store, ok ? error : NULL) && ok;
}

bool problems_list(Exchange *exchange, GError **error) {
    g_autoptr(PastIncidents) past = NULL;
    g_auto(ProblemList) problem_list = {0};
    if (!problem_list_read(exchange, &past, &problem_list, error)) {
        return false;
    }
    return exchange_answer(exchange, JSON_TYPE, problem_list_json(&problem_list, NULL));
}

static bool id_resolve(Exchange *exchange, uint64_t *id, GError **error) {
    g_autoptr(GError) failure = NULL;
    if (store_resolve(exchange->store, exchange->id, id, &failure)) {
        return true;
    }
    exchange->status = error_is_input(failure) ? 404 : 0;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

static Diagnosis *incident_load(Exchange *exchange, GError **error) {
    uint64_t id = 0;
    g_autoptr(PastIncidents) past =
        id_resolve(exchange, &id, error) ? store_load_past_incidents(exchange->store, error) : NULL;
    return past ? store_recall_incident(exchange->store, id, past, error) : NULL;
}

bool incident_show(Exchange *exchange, GError **error) {
    g_autoptr(Diagnosis) diagnosis = incident_load(exchange, error);
    return diagnosis && incident_answer(exchange, diagnosis, false, NULL, error);
}

bool component_explain(Exchange *exchange, GError **error) {
    const char *component = exchange_parameter(exchange, "component");
    if (!component) {
        return error_set(error, ERROR_INPUT, "name a component");
    }
    uint64_t id = 0;
    g_autoptr(Diagnosis) diagnosis =
        id_resolve(exchange, &id, error) ? store_load_incident(exchange->store, id, error) : NULL;
    g_autoptr(Explanation) explanation =
        diagnosis ? store_explain(exchange->store, diagnosis, component, error) : NULL;
    return explanation && exchange_answer(exchange, JSON_TYPE, explanation_json(explanation));
}

bool incident_report(Exchange *exchange, GError **error) {
    static const char *const formats[] = {"html", "markdown"};
    const char *format = exchange_parameter(exchange, "format");
    unsigned is_markdown = 0;
    g_autoptr(GTimeZone) zone = exchange_zone(exchange, error);
    g_autoptr(Diagnosis) diagnosis =
        zone && (!format ||
                 config_choose(format, formats, G_N_ELEMENTS(formats), &is_markdown, error))
            ? incident_load(exchange, error)
            : NULL;
    if (!diagnosis) {
        return false;
    }
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    g_ptr_array_add(one, diagnosis);
    PageStyle style = {.zone = zone};
    exchange->file_name = g_strconcat("incident-", id_text(diagnosis->id).digits,
                                      is_markdown ? ".md" : ".html", NULL);
    return is_markdown ? exchange_answer(exchange, "text/markdown; charset=utf-8",
                                         diagnoses_markdown(one, NULL, style))
                       : exchange_answer(exchange, HTML_TYPE, diagnoses_html(one, NULL, style));
}

void field_describe(Codec *codec, const char *key, char **text, size_t most) {
    codec_text(codec, key, text);
    g_autofree char *limit = g_strdup_printf("at most %zu bytes long", most);
    codec_expect(codec, !*text || strlen(g_strstrip(*text)) <= most, key, limit);
}

static void change_describe(Codec *codec, void *record) {
    Annotation *change = record;
    field_describe(codec, "label", &change->label, MOST_NAME_BYTES);
    field_describe(codec, "component", &change->component, MOST_NAME_BYTES);
    field_describe(codec, "part", &change->part, MOST_NAME_BYTES);
    field_describe(codec, "also", &change->also, (size_t)MOST_ORIGINS * MOST_NAME_BYTES);
    field_describe(codec, "note", &change->note, MOST_NOTE_BYTES);
}

/* 200 promises that it outlives this machine. */
static bool annotation_answer(Exchange *exchange, const Annotation *change, Notices *notices,
                              GError **error) {
    bool is_shared = fleet_flush(exchange->fleet);
    g_autoptr(Diagnosis) diagnosis = incident_load(exchange, error);
    if (!diagnosis ||
        !store_check_annotation(exchange->store, diagnosis->id, change,
                                exchange->state.config->network_spec, notices, error) ||
        !incident_answer(exchange, diagnosis, false, notices, error)) {
        return false;
    }
    exchange->status = is_shared ? 200 : 202;
    return true;
}

static bool version_check(Exchange *exchange, uint64_t id, const JsonNode *if_version,
                          GError **error) {
    g_autoptr(Diagnosis) stored = store_load_incident(exchange->store, id, error);
    if (!stored) {
        return false;
    }
    g_autofree char *version = annotation_version(&stored->annotation);
    if (if_version && g_strcmp0(if_version->text, version) != 0) {
        exchange->status = 409;
        return error_set(error, ERROR_INPUT,
                         "someone else has changed this annotation since it was read");
    }
    return true;
}

/* In one transaction, so that nobody comes between the check and the change. */
static bool change_store(Exchange *exchange, uint64_t id, const Annotation *change,
                         const JsonNode *if_version, Notices *notices, GError **error) {
    sql_begin(exchange->store, SQL_WRITE);
    bool ok = version_check(exchange, id, if_version, error) &&
              store_annotate(exchange->store, id, change, notices, error);
    return sql_end(exchange->store, ok ? error : NULL) && ok;
}

bool incident_annotate(Exchange *exchange, GError **error) {
    static const char *const keys[] = {"label", "component",  "part", "also",
                                       "note",  "if_version", NULL};
    g_auto(JsonTree) tree = {0};
    g_auto(Annotation) change = {0};
    g_autoptr(Notices) notices = notices_new(NULL, NULL);
    uint64_t id = 0;
    return exchange_parse_body(exchange, &tree, error) && members_check(tree.root, keys, error) &&
           codec_decode(change_describe, tree.root, &change, error) &&
           id_resolve(exchange, &id, error) &&
           change_store(exchange, id, &change, json_node_member(tree.root, "if_version"), notices,
                        error) &&
           annotation_answer(exchange, &change, notices, error);
}

typedef struct {
    TimeRange range;
    char *slo;
    bool stores;
} Order;

static void order_clear(Order *order) {
    g_free(order->slo);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Order, order_clear)

static void order_describe(Codec *codec, void *record) {
    Order *order = record;
    codec_require(codec, "start");
    codec_require(codec, "end");
    codec_text(codec, "slo", &order->slo);
    codec_bool(codec, "store", &order->stores);
}

static bool order_read(const Exchange *exchange, Order *order, GError **error) {
    static const char *const keys[] = {"start", "end", "slo", "store", NULL};
    g_auto(JsonTree) tree = {0};
    return exchange_parse_body(exchange, &tree, error) && members_check(tree.root, keys, error) &&
           codec_decode(order_describe, tree.root, order, error) &&
           exchange_time(exchange, "start", json_node_member(tree.root, "start")->text,
                         &order->range.start, error) &&
           exchange_time(exchange, "end", json_node_member(tree.root, "end")->text,
                         &order->range.end, error) &&
           (!time_range_is_empty(order->range) ||
            error_set(error, ERROR_INPUT, "start must be before end"));
}

Snapshot *exchange_snapshot(const Exchange *exchange, TimeRange range, Notices *notices,
                            GError **error) {
    const ServiceStatus *state = &exchange->state;
    if (!ingester_is_configured(state->config)) {
        error_set(error, ERROR_INPUT,
                  "there is no source to diagnose from; name one in the config");
        return NULL;
    }
    if (state->snapshot && state->is_ready && snapshot_covers(state->snapshot, range)) {
        return snapshot_widen(state->snapshot, exchange->store, error);
    }
    return snapshot_around(state->config, service_pushes(exchange->service), range, exchange->now,
                           exchange->closing, exchange->store, notices, error);
}

/* Only an SLO of the config: a request must not be able to put a query to a server. */
static GPtrArray *order_fill(const Exchange *exchange, const Order *order, const Snapshot *snapshot,
                             Notices *notices, GError **error) {
    const LiveSlo *slo = order->slo ? snapshot_slo(snapshot, order->slo) : NULL;
    const char *problem = order->slo && !slo ? "slo must be one of those in the config"
                          : !snapshot->observations
                              ? "the sources have no data in that range, or near it"
                          : slo ? slo->problem
                                : NULL;
    if (problem) {
        error_set(error, ERROR_INPUT, "%s", problem);
        return NULL;
    }
    const char *only[] = {slo ? slo->text : NULL, NULL};
    DiagnoseOptions options = snapshot->options;
    options.incident = order->range;
    options.objectives = slo ? only : options.objectives;
    return snapshot_diagnose(snapshot, options, exchange->store, notices, error);
}

bool range_diagnose(Exchange *exchange, GError **error) {
    g_auto(Order) order = {0};
    g_autoptr(Notices) notices = notices_new(NULL, NULL);
    g_autoptr(Snapshot) snapshot =
        exchange_check_instance(exchange, error) && order_read(exchange, &order, error)
            ? exchange_snapshot(exchange, order.range, notices, error)
            : NULL;
    g_autoptr(GPtrArray) diagnoses =
        snapshot ? order_fill(exchange, &order, snapshot, notices, error) : NULL;
    if (!diagnoses || (order.stores && !snapshot_record(snapshot, diagnoses, true, exchange->store,
                                                        notices, error))) {
        return false;
    }
    Diagnosis *diagnosis = diagnoses->pdata[0];
    return store_name_messages(exchange->store, &diagnosis->recall_result, error) &&
           incident_answer(exchange, diagnosis, true, notices, error);
}
