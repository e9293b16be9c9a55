/* Senders repeat a request after a 5xx, and give it up after a 4xx. So what will never be taken
 * gets a 4xx, or it would hold up all that queues behind it; and a busy moment gets 503, since
 * Prometheus does not repeat after 429 unless it is told to. */
#include "base/decompress.h"
#include "base/error.h"
#include "base/limits.h"
#include "serve/api/routes.h"
#include "serve/receive/push_requests.h"

#define BUSY "more has been pushed than has yet been judged; try again in a moment"

static bool header_matches(const char *value, const char *pattern) {
    return g_regex_match_simple(pattern, value ? value : "", G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static bool refuse(Exchange *exchange, unsigned status, const char *reason, GError **error) {
    exchange->status = status;
    return error_set(error, ERROR_INPUT, "%s", reason);
}

static bool body_refuse(Exchange *exchange, GError **error) {
    exchange->status = (*error)->code == ERROR_LIMIT ? 413 : 400;
    g_prefix_error(error, "the body: ");
    return false;
}

/* Of Service: the jobs that the request is for, the lead first. */
static GPtrArray *addressees_find(Exchange *exchange, GError **error) {
    if (!exchange_check_instance(exchange, error)) {
        return NULL;
    }
    const char *instance = config_instance(exchange->state.config);
    const char *shard = exchange_parameter(exchange, "shard");
    g_autofree char *name = shard ? g_strjoin("/", instance, shard, NULL) : NULL;
    const GArray *jobs = fleet_jobs(exchange->fleet);
    g_autoptr(GPtrArray) services = g_ptr_array_new();
    for (guint i = 0; i < jobs->len; i++) {
        const Job *job = &g_array_index(jobs, Job, i);
        bool is_named = !job->is_shard || !name || g_str_equal(job->name, name);
        if (is_named && service_pushes(job->service) &&
            (jobs->len == 1 || g_str_equal(job->instance, instance))) {
            g_ptr_array_add(services, job->service);
        }
    }
    if (services->len == 0) {
        refuse(exchange, 404,
               service_pushes(exchange->service)
                   ? "there is no such shard"
                   : "nothing is received here, since the server was not told to receive",
               error);
        return NULL;
    }
    return g_steal_pointer(&services);
}

static void receipt_note(Service *service, PushReceipt receipt, PushReceipt *sum) {
    if (receipt.completes_epoch) {
        service_wake(service);
    }
    receipt_add(sum, &receipt);
}

/* Version 2.0 names its message in the type, and its senders fall back after a 415. */
static bool write_check_headers(Exchange *exchange, GError **error) {
    if (g_strcmp0(exchange->body_type, PROTOBUF_TYPE) != 0 &&
        !header_matches(exchange->body_type,
                        "^" PROTOBUF_TYPE
                        "\\s*(;\\s*proto=\"?prometheus\\.WriteRequest\"?\\s*)?$")) {
        return refuse(exchange, 415,
                      "send remote write 1.0, as \"Content-Type: " PROTOBUF_TYPE "\"", error);
    }
    return !exchange->body_encoding || g_ascii_strcasecmp(exchange->body_encoding, "snappy") == 0 ||
           refuse(exchange, 415, "send \"Content-Encoding: snappy\"", error);
}

bool write_receive(Exchange *exchange, GError **error) {
    g_autoptr(GPtrArray) services = addressees_find(exchange, error);
    if (!services || !write_check_headers(exchange, error)) {
        return false;
    }
    g_autoptr(GString) bytes = g_string_new(NULL);
    g_auto(WriteRequest) request = {0};
    if (!snappy_decompress(exchange->body->str, exchange->body->len, LIMIT_PUSHED_BYTES, bytes,
                           error) ||
        !write_request_read(&request, bytes->str, bytes->len, error)) {
        return body_refuse(exchange, error);
    }
    PushReceipt receipt = {0};
    for (guint i = 0; i < services->len; i++) {
        Service *service = services->pdata[i];
        receipt_note(service, pushes_take_write(service_pushes(service), &request, exchange->now),
                     &receipt);
    }
    if (receipt.deferrals > 0) {
        return refuse(exchange, 503, BUSY, error);
    }
    if (receipt_dropped(&receipt) > 0) {
        g_autofree char *complaint = receipt_complaint(&receipt);
        return refuse(exchange, 400, complaint, error);
    }
    exchange->status = 204;
    return exchange_answer(exchange, PLAIN_TYPE, g_strdup(""));
}
