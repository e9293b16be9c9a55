#include "serve/notify/courier.h"

#include "base/error.h"
#include "ingest/http/client.h"
#include "ingest/http/credentials.h"
#include "store/outbox.h"

#define TIMEOUT_MS (10 * SECOND_MS)
#define LONGEST_PAUSE_MS MINUTE_MS
#define LONGEST_ASKED_PAUSE_MS HOUR_MS

struct Courier {
    const Receiver *receiver;
    HttpClient *client;
    TimeMs pause_ms;
};

Courier *courier_new(const Receiver *receiver, const int *stop, GError **error) {
    Endpoint endpoint = receiver->endpoint;
    g_auto(Endpoint) secret = {0};
    g_autofree char *url = receiver->url_file ? secret_read(NULL, receiver->url_file, error) : NULL;
    bool ok = !receiver->url_file || (url && endpoint_set_url(&secret, url, error));
    endpoint.url = secret.url ? secret.url : endpoint.url;
    HttpOptions options = {.attempts = 1, .timeout_ms = TIMEOUT_MS, .stop = stop};
    HttpClient *client = ok ? http_client_new(&endpoint, &options, error) : NULL;
    if (!client) {
        g_prefix_error(error, "the receiver %s: ", receiver->name);
        return NULL;
    }
    Courier *courier = g_new(Courier, 1);
    *courier = (Courier){receiver, client, 0};
    return courier;
}

void courier_free(Courier *courier) {
    if (courier) {
        http_client_free(courier->client);
        g_free(courier);
    }
}

/* Others, such as 401 and 404, are faults of the config, which can be mended. */
static bool blames_message(long status) {
    return status == 400 || status == 413 || status == 415 || status == 422;
}

static Delivery courier_fail(Courier *courier, TimeMs asked) {
    courier->pause_ms = MAX(CLAMP(2 * courier->pause_ms, SECOND_MS, LONGEST_PAUSE_MS),
                            MIN(asked, LONGEST_ASKED_PAUSE_MS));
    return DELIVERY_FAILED;
}

Delivery courier_deliver(Courier *courier, Store *store, GError **error) {
    const Receiver *receiver = courier->receiver;
    sql_begin(store, SQL_READ);
    g_auto(Letter) letter = outbox_peek(store, receiver->name);
    if (!sql_end(store, error)) {
        return courier_fail(courier, 0);
    }
    if (!letter.number) {
        return DELIVERY_IDLE;
    }
    HttpRequest request = {.path =
                               receiver->kind == RECEIVER_ALERTMANAGER ? "/api/v2/alerts" : NULL,
                           .body = letter.body,
                           .content_type = "application/json"};
    g_auto(HttpResponse) response = http_client_request(courier->client, &request);
    if (response.problem && !blames_message(response.status)) {
        error_set(error, ERROR_SYSTEM, "a message waits for the receiver %s: %s", receiver->name,
                  response.problem);
        return courier_fail(courier, response.retry_after_ms);
    }
    sql_begin(store, SQL_WRITE);
    outbox_remove(store, letter.number);
    if (!sql_end(store, error)) {
        return courier_fail(courier, LONGEST_PAUSE_MS);
    }
    courier->pause_ms = 0;
    if (response.problem) {
        error_set(error, ERROR_INPUT, "a message for the receiver %s is dropped: %s",
                  receiver->name, response.problem);
    }
    return response.problem ? DELIVERY_DROPPED : DELIVERY_SENT;
}

TimeMs courier_pause(const Courier *courier) {
    return courier->pause_ms;
}
