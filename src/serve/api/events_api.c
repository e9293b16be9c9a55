#include "base/error.h"
#include "base/text.h"
#include "ingest/files/change_file.h"
#include "report/json_fields.h"
#include "serve/api/routes.h"
#include "serve/notify/notification.h"
#include "store/alerts.h"
#include "store/changes.h"
#include "store/codec.h"

enum { MOST_LISTED_ALERTS = 500, MOST_NAME_COLUMNS = 200, MOST_FINGERPRINT_BYTES = 64 };

bool alerts_list(Exchange *exchange, GError **error) {
    sql_begin(exchange->store, SQL_READ);
    g_autoptr(GArray) alerts = alerts_read_latest(exchange->store, MOST_LISTED_ALERTS);
    JsonWriter *writer = json_answer_begin();
    json_begin_array(writer, "alerts");
    for (guint i = 0; i < alerts->len; i++) {
        const Alert *alert = &g_array_index(alerts, Alert, i);
        json_begin_object(writer, NULL);
        json_write_string(writer, "fingerprint", alert->fingerprint);
        json_write_string(writer, "name", alert->name);
        json_write_time(writer, "start", alert->time.start);
        json_write_time(writer, "end", alert->time.end);
        json_write_id(writer, "incident", alert->incident);
        json_end_object(writer);
    }
    json_end_array(writer);
    exchange_answer_json(exchange, writer);
    return sql_end(exchange->store, error);
}

/* One of culprit's own alerts gets no name. */
static void labels_describe(Codec *codec, void *record) {
    g_autofree char *name = NULL;
    g_autofree char *own = NULL;
    codec_text(codec, "alertname", &name);
    codec_text(codec, OWN_ALERT_LABEL, &own);
    ((Alert *)record)->name =
        own ? NULL : text_fit(name ? name : "alert", MOST_NAME_COLUMNS, TEXT_CUT_END);
}

static const char *status_word(unsigned is_resolved) {
    return is_resolved ? "resolved" : "firing";
}

/* The end of an alert that fires means nothing, and may be the year 1. */
static void alert_describe(Codec *codec, void *record) {
    Alert *alert = record;
    codec_text(codec, "fingerprint", &alert->fingerprint);
    codec_expect(codec, alert->fingerprint && strlen(alert->fingerprint) <= MOST_FINGERPRINT_BYTES,
                 "fingerprint", "a short text");
    codec_object(codec, "labels", labels_describe, alert);
    codec_time(codec, "startsAt", &alert->time.start);
    codec_expect(codec, alert->time.start > 0, "startsAt", "a time after 1970");
    if (codec_word(codec, "status", false, status_word, 2)) {
        codec_time(codec, "endsAt", &alert->time.end);
        alert->time.end = MAX(alert->time.end, alert->time.start);
    }
}

static void webhook_describe(Codec *codec, void *alerts) {
    codec_require(codec, "alerts");
    codec_list(codec, "alerts", alert_describe, alerts);
}

bool alerts_receive(Exchange *exchange, GError **error) {
    g_auto(JsonTree) tree = {0};
    g_autoptr(GArray) alerts = alerts_new();
    if (!exchange_check_instance(exchange, error) || !exchange_parse_body(exchange, &tree, error) ||
        !codec_decode(webhook_describe, tree.root, alerts, error)) {
        return false;
    }
    guint accepted = 0;
    for (guint i = 0; i < alerts->len; i++) {
        accepted += g_array_index(alerts, Alert, i).name != NULL;
    }
    if (!store_receive_alerts(exchange->store, config_instance(exchange->state.config), alerts,
                              exchange->now, error)) {
        service_hold_alerts(exchange->service, alerts);
        exchange->status = 503; /* Alertmanager tries again only after a 5xx */
        return false;
    }
    service_wake(exchange->service);
    JsonWriter *writer = json_answer_begin();
    json_write_integer(writer, "accepted", accepted);
    json_write_integer(writer, "own", alerts->len - accepted);
    return exchange_answer_json(exchange, writer);
}

static bool changes_answer(Exchange *exchange, const GArray *changes, TimeRange range,
                           const Notices *notices) {
    JsonWriter *writer = json_answer_begin();
    json_begin_array(writer, "changes");
    for (guint i = 0; i < changes->len; i++) {
        const Change *change = &g_array_index(changes, Change, i);
        if (change->time.start < range.end && change->time.end >= range.start) {
            json_begin_object(writer, NULL);
            json_write_change(writer, change);
            json_end_object(writer);
        }
    }
    json_end_array(writer);
    json_write_warnings(writer, notices);
    return exchange_answer_json(exchange, writer);
}

bool changes_list(Exchange *exchange, GError **error) {
    g_autoptr(GArray) changes = changes_new();
    if (exchange->state.snapshot) {
        changes_add_all(changes, exchange->state.snapshot->changes);
    }
    TimeRange range;
    return exchange_check_known(exchange, error) && exchange_range(exchange, &range, error) &&
           store_load_changes(exchange->store, config_instance(exchange->state.config), range,
                              changes, error) &&
           changes_answer(exchange, changes, range, NULL);
}

/* An event that says nothing could still be blamed for an incident. */
static bool changes_check(const GArray *changes, GError **error) {
    bool says = changes->len > 0;
    for (guint i = 0; i < changes->len; i++) {
        const Change *change = &g_array_index(changes, Change, i);
        says &= change->component || change->kind != CHANGE_OTHER || *change->text;
    }
    return says || error_set(error, ERROR_INPUT, "a change needs a text, a kind or a component");
}

/* JSON is checked first, so that nothing compressed reaches the reader. */
bool changes_receive(Exchange *exchange, GError **error) {
    const Config *config = exchange->state.config;
    g_auto(JsonTree) tree = {0};
    g_autoptr(InputStream) stream =
        exchange_check_instance(exchange, error) && exchange_parse_body(exchange, &tree, error)
            ? input_stream_from_bytes("the body", exchange->body->str, exchange->body->len, error)
            : NULL;
    ReadOptions options = {.zone = config->time.zone, .date_order = config->time.date_order};
    g_autoptr(GArray) changes = changes_new();
    g_autoptr(Notices) notices = notices_new(NULL, NULL);
    return stream && change_file_read(stream, &options, exchange->now, changes, notices, error) &&
           changes_check(changes, error) &&
           store_save_changes(exchange->store, config_instance(config), changes, error) &&
           changes_answer(exchange, changes, (TimeRange){INT64_MIN, INT64_MAX}, notices);
}
