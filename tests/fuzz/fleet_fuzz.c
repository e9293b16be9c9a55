/* Messages from other workers, one to a line, to a worker that has one incident. Whatever its store
 * takes, it must be able to pass on, serve, diagnose with and announce. Then that is undone. */
#include "base/id.h"
#include "config/config_file.h"
#include "engine/diagnosis/review.h"
#include "fuzz/fuzz.h"
#include "fuzz/served.h"
#include "serve/fleet/fleet_message.h"
#include "serve/fleet/scheduler.h"
#include "serve/fleet/shard_records.h"
#include "serve/fleet/sync_state.h"
#include "serve/notify/announcements.h"
#include "serve/watch/alert_incidents.h"
#include "store/incidents.h"

/* Nothing is delivered, so their addresses are never read. */
#define RECEIVERS                                                                                  \
    "notify: [{kind: slack, url_file: a}, {kind: webhook, url_file: b},"                           \
    " {kind: alertmanager, url_file: c}]"

static const Snapshot *snapshot(void) {
    return watcher_snapshot(fuzz_served()->watcher);
}

static void diagnose_with(Peers *peers, Store *store) {
    DiagnoseOptions options = snapshot()->options;
    options.peers = peers;
    GError *error = NULL;
    g_autoptr(GPtrArray) diagnoses = snapshot_diagnose(snapshot(), options, store, NULL, &error);
    g_assert_no_error(error);
    fuzz_report(diagnoses);
    g_assert_true(snapshot_record(snapshot(), diagnoses, false, store, NULL, NULL));
}

typedef struct {
    Peers peers;
    ShardAnswer answer;
} Colleague;

static bool ask(Peers *peers, const ShardQuestion *question G_GNUC_UNUSED, GPtrArray *findings,
                GArray *blind_spots G_GNUC_UNUSED, GError **error G_GNUC_UNUSED) {
    g_ptr_array_add(findings, g_steal_pointer(&((Colleague *)peers)->answer.findings));
    return true;
}

static void findings_take(const FleetMessage *message, Store *store) {
    Colleague colleague = {.peers.ask = ask};
    if (fleet_message_decode(message, shard_answer_describe, &colleague.answer, NULL) &&
        colleague.answer.findings) {
        diagnose_with(&colleague.peers, store);
    }
    shard_answer_clear(&colleague.answer);
}

static void question_take(const FleetMessage *message) {
    g_auto(ShardQuestion) question = question_make();
    if (fleet_message_decode(message, question_describe, &question, NULL)) {
        g_auto(ShardAnswer) answer = {
            "own", question_answer(&question, snapshot()->observations, &snapshot()->options),
            NULL};
        g_free(codec_encode(shard_answer_describe, &answer));
    }
}

static void hello_take(const FleetMessage *message) {
    g_autoptr(GArray) offers = g_array_new(false, true, sizeof(Offer));
    if (fleet_message_decode(message, hello_describe, offers, NULL)) {
        g_hash_table_unref(assign(&(WorkerOffers){message->envelope.worker, offers}, 1));
    }
}

/* Returns whether it changed a record. */
static bool message_take(GBytes *bytes, uint64_t place, Store *store) {
    g_auto(FleetMessage) message = {0};
    if (fleet_message_read(&message, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
                           NULL)) {
        findings_take(&message, store);
        question_take(&message);
        hello_take(&message);
        fleet_message_decode(&message, notice_describe, &(Notice){0}, NULL);
    }
    GError *error = NULL;
    Receipt receipt = sync_state_receive(store, bytes, place, &error);
    fuzz_settle(receipt != RECEIPT_REFUSED, &error);
    return receipt == RECEIPT_NEWS;
}

/* As to a stream that has lost them. */
static void records_pass_on(Store *store) {
    sync_state_attach(store, 1);
    g_autoptr(GArray) outgoing_records = sync_state_unsent(store, G_MAXINT32);
    for (guint i = 0; i < outgoing_records->len; i++) {
        GBytes *bytes = g_array_index(outgoing_records, OutgoingRecord, i).bytes;
        g_assert_true(!bytes || sync_state_receive(store, bytes, 1, NULL) != RECEIPT_REFUSED);
    }
}

/* Asks about each component of the incident. */
static void components_serve(const Route *route, uint64_t id, Store *store) {
    g_autoptr(Diagnosis) diagnosis = store_load_incident(store, id, NULL);
    g_assert_nonnull(diagnosis);
    g_autoptr(GPtrArray) names = diagnosis_components(diagnosis);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *name = g_uri_escape_string(names->pdata[i], NULL, false);
        g_autofree char *query = g_strconcat("component=", name, NULL);
        g_assert_true(!*name || fuzz_request(route, id_text(id).digits, query, NULL));
    }
}

static void records_serve(Store *store) {
    g_autoptr(PastIncidents) past = store_load_past_incidents(store, NULL);
    g_assert_nonnull(past);
    for (const Route *route = ROUTES; route->method; route++) {
        size_t count = strchr(route->path, '{') ? past->len : 1;
        bool is_read = g_str_equal(route->method, "GET") && route->kind != ROUTE_PUBLIC;
        for (size_t i = 0; is_read && i < count; i++) {
            uint64_t id = i < past->len ? past_incident_at(past, i)->id : 0;
            if (route->handle == component_explain) {
                components_serve(route, id, store);
            } else {
                g_assert_true(fuzz_request(route, id_text(id).digits, "", NULL));
            }
        }
    }
}

static void records_watch(Store *store) {
    static Config *telling;
    if (!telling) {
        telling = config_new(FUZZ_NOW_MS);
        g_assert_true(config_read_file(
            telling, fuzz_file((const uint8_t *)RECEIVERS, strlen(RECEIVERS)), NULL));
    }
    g_assert_true(alerts_follow(snapshot(), MINUTE_MS, store, NULL, NULL));
    tracked_incidents_announce(telling, MINUTE_MS, FUZZ_NOW_MS, FUZZ_NOW_MS, store);
    diagnose_with(NULL, store);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    /* The service has only this one, so the requests fall into its transaction. */
    Store *store = service_borrow_store(fuzz_served()->service, NULL);
    service_return_store(fuzz_served()->service, store);
    sql_begin(store, SQL_WRITE);
    sync_state_open(store);
    sql_end(store, NULL);

    sql_begin(store, SQL_WRITE);
    bool is_changed = false;
    for (size_t start = 0, length = 0; start < size; start += length + 1) {
        const uint8_t *end = memchr(data + start, '\n', size - start);
        length = (size_t)((end ? end : data + size) - data) - start;
        g_autoptr(GBytes) bytes = g_bytes_new(data + start, length);
        is_changed |= message_take(bytes, start + 1, store);
    }
    if (is_changed) {
        sync_state_settle(store);
        records_pass_on(store);
        records_serve(store);
        records_watch(store);
    }
    g_assert_no_error(store->failure);
    sql_fail(store, ERROR_INPUT, "the case is over");
    sql_end(store, NULL);
    return 0;
}
