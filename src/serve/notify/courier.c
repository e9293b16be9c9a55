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
    int64_t delivered; /* the last number of the store's that was sent but not removed; or 0 */
    GMutex lock;       /* guards `held` */
    Store *held;       /* an outbox in memory; NULL until one is needed */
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
    *courier = (Courier){.receiver = receiver, .client = client};
    g_mutex_init(&courier->lock);
    return courier;
}

void courier_free(Courier *courier) {
    if (courier) {
        http_client_free(courier->client);
        store_free(courier->held);
        g_mutex_clear(&courier->lock);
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

void courier_take_over(Courier *courier, Store *standby, TimeMs now) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&courier->lock);
    courier->held = courier->held ? courier->held : store_new_in_memory("the outbox in memory");
    sql_begin(standby, SQL_WRITE);
    sql_begin(courier->held, SQL_WRITE);
    outbox_expire(courier->held, now - LETTER_LIFE_MS);
    outbox_move(standby, courier->held, courier->receiver->name);
    sql_end(courier->held, NULL);
    sql_end(standby, NULL);
}

static Letter letter_next(const Courier *courier, Store *store, int64_t after) {
    if (!store) {
        return (Letter){0};
    }
    sql_begin(store, SQL_READ);
    Letter letter = outbox_peek(store, courier->receiver->name, after);
    sql_end(store, NULL);
    return letter;
}

static bool letters_remove(const Courier *courier, Store *store, int64_t last) {
    sql_begin(store, SQL_WRITE);
    outbox_remove(store, courier->receiver->name, last);
    return sql_end(store, NULL);
}

/* The watcher reports a store that fails, so that is no error here. */
static void store_tidy(Courier *courier, Store *store) {
    if (store && courier->delivered && letters_remove(courier, store, courier->delivered)) {
        courier->delivered = 0;
    }
}

Delivery courier_deliver(Courier *courier, Store *store, GError **error) {
    const Receiver *receiver = courier->receiver;
    g_auto(Letter) stored = letter_next(courier, store, courier->delivered);
    g_mutex_lock(&courier->lock);
    g_auto(Letter) held = letter_next(courier, courier->held, 0);
    g_mutex_unlock(&courier->lock);
    bool is_held = held.number && (!stored.number || held.written < stored.written);
    if (!is_held && !stored.number) {
        store_tidy(courier, store);
        return DELIVERY_IDLE;
    }
    HttpRequest request = {.path =
                               receiver->kind == RECEIVER_ALERTMANAGER ? "/api/v2/alerts" : NULL,
                           .body = is_held ? held.body : stored.body,
                           .content_type = "application/json"};
    g_auto(HttpResponse) response = http_client_request(courier->client, &request);
    if (response.problem && !blames_message(response.status)) {
        error_set(error, ERROR_SYSTEM, "a message waits for the receiver %s: %s", receiver->name,
                  response.problem);
        return courier_fail(courier, response.retry_after_ms);
    }
    if (is_held) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&courier->lock);
        letters_remove(courier, courier->held, held.number);
    } else {
        courier->delivered = stored.number;
        store_tidy(courier, store);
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
