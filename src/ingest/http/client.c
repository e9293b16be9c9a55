/* One curl multi handle. A busy answer pauses every request and halves the concurrency, which then
 * grows back by one for each run of successes: additive increase, multiplicative decrease. */
#include "ingest/http/client.h"

#include <curl/curl.h>

#include "base/host.h"
#include "base/limits.h"
#include "base/names.h"
#include "base/text.h"
#include "base/time_text.h"
#include "ingest/http/credentials.h"
#include "ingest/http/error_text.h"

enum {
    CONCURRENCY = 4,
    ATTEMPTS = 3,
    BACKOFF_MS = 250,
    TIMEOUT_MS = 60000,
    CONNECT_TIMEOUT_MS = 10000,
    LONGEST_PAUSE_MS = 30000,
    POLL_MS = 100, /* how soon a stop is noticed */
    SUCCESSES_TO_GROW = 16,
};

typedef struct {
    HttpClient *client;
    char *url;
    char *body;
    struct curl_slist *headers;
    int rank;
    uint64_t number;
    HttpHandler *handler;
    void *data;
    unsigned attempts;
    CURL *easy; /* while it runs */
    char detail[CURL_ERROR_SIZE];
    HttpResponse response;
} Transfer;

struct HttpClient {
    HttpOptions options;
    char *url;
    const char *name;
    Credentials credentials;
    CURL *model; /* the options that all transfers share */
    CURLM *multi;
    GSequence *waiting;
    GPtrArray *running;
    uint64_t submitted;
    unsigned allowed;
    unsigned successes;
    gint64 paused_until;
    gint64 deadline;
    char *given_up; /* why, until the run ends */
};

void http_response_clear(HttpResponse *response) {
    if (response->body) {
        g_string_free(response->body, true);
    }
    g_free(response->problem);
    *response = (HttpResponse){0};
}

static size_t receive(const char *bytes, size_t size, size_t count, void *data) {
    Transfer *transfer = data;
    if (transfer->response.body->len + size * count > transfer->client->options.most_bytes) {
        return 0;
    }
    g_string_append_len(transfer->response.body, bytes, (gssize)(size * count));
    return size * count;
}

static CURL *model_new(const Endpoint *endpoint, const HttpOptions *options, const char *host) {
    CURL *easy = curl_easy_init();
    curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(easy, CURLOPT_USERAGENT, "culprit/" CULPRIT_VERSION);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, (long)CONNECT_TIMEOUT_MS);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, (long)options->timeout_ms);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(easy, CURLOPT_SSLCERT, endpoint->cert_file);
    curl_easy_setopt(easy, CURLOPT_SSLKEY, endpoint->key_file);
    if (endpoint->ca_file) {
        curl_easy_setopt(easy, CURLOPT_CAINFO, endpoint->ca_file);
        curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
    }
    /* On loopback too, which may be the near end of `kubectl port-forward`. */
    curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "");
    if (host_is_loopback(host)) {
        curl_easy_setopt(easy, CURLOPT_PROXY, "");
    }
    return easy;
}

static HttpOptions with_defaults(HttpOptions options) {
    options.concurrency = options.concurrency ? options.concurrency : CONCURRENCY;
    options.attempts = options.attempts ? options.attempts : ATTEMPTS;
    options.backoff_ms = options.backoff_ms ? options.backoff_ms : BACKOFF_MS;
    options.timeout_ms = options.timeout_ms ? options.timeout_ms : TIMEOUT_MS;
    options.most_bytes = options.most_bytes ? options.most_bytes : LIMIT_ANSWER_BYTES;
    return options;
}

HttpClient *http_client_new(const Endpoint *endpoint, const HttpOptions *options, GError **error) {
    g_autofree char *scheme = NULL;
    g_autofree char *host = NULL;
    int port = 0;
    if (!g_uri_split_network(endpoint->url, G_URI_FLAGS_NONE, &scheme, &host, &port, error)) {
        return NULL;
    }
    g_autofree char *name = g_uri_join(G_URI_FLAGS_NONE, scheme, NULL, host, port, "", NULL, NULL);
    g_autoptr(HttpClient) client = g_new(HttpClient, 1);
    *client =
        (HttpClient){with_defaults(*options), g_strdup(endpoint->url), .name = name_intern(name)};
    client->model = model_new(endpoint, &client->options, host);
    client->multi = curl_multi_init();
    client->waiting = g_sequence_new(NULL);
    client->running = g_ptr_array_new();
    client->allowed = client->options.concurrency;
    if (!credentials_read(&client->credentials, endpoint, error)) {
        g_prefix_error(error, "%s: ", name);
        return NULL;
    }
    return g_steal_pointer(&client);
}

void http_client_free(HttpClient *client) {
    if (client) {
        g_free(client->url);
        credentials_clear(&client->credentials);
        curl_easy_cleanup(client->model);
        curl_multi_cleanup(client->multi);
        g_sequence_free(client->waiting);
        g_ptr_array_unref(client->running);
        g_free(client);
    }
}

const char *http_client_name(const HttpClient *client) {
    return client->name;
}

char *http_client_mask(const HttpClient *client, const char *text) {
    GString *masked = g_string_new(text);
    credentials_mask(&client->credentials, masked);
    return g_string_free(masked, false);
}

void http_client_set_deadline(HttpClient *client, gint64 deadline) {
    client->deadline = deadline;
}

void http_client_give_up(HttpClient *client, const char *problem) {
    client->given_up = client->given_up ? client->given_up : g_strdup(problem);
}

static int transfer_compare(const void *a, const void *b, void *data G_GNUC_UNUSED) {
    const Transfer *x = a;
    const Transfer *y = b;
    return x->rank != y->rank ? (x->rank > y->rank) - (x->rank < y->rank)
                              : (x->number > y->number) - (x->number < y->number);
}

/* The path goes before any query that the endpoint's URL has. */
static char *url_join(const char *base, const char *path) {
    if (!path) {
        return g_strdup(base);
    }
    int length = (int)strcspn(base, "?#");
    const char *query = base[length] == '?' ? base + length + 1 : "";
    const char *joint = !*query ? "" : strchr(path, '?') ? "&" : "?";
    length -= base[length - 1] == '/';
    return g_strdup_printf("%.*s%s%s%s", length, base, path, joint, query);
}

static struct curl_slist *headers_new(const HttpClient *client, const HttpRequest *request) {
    struct curl_slist *headers = curl_slist_append(NULL, "Expect:");
    for (guint i = 0; i < client->credentials.headers->len; i++) {
        headers = curl_slist_append(headers, client->credentials.headers->pdata[i]);
    }
    for (const char *const *header = request->headers; header && *header; header++) {
        headers = curl_slist_append(headers, *header);
    }
    g_autofree char *type = g_strconcat("Content-Type: ", request->content_type, NULL);
    return request->content_type ? curl_slist_append(headers, type) : headers;
}

void http_client_submit(HttpClient *client, const HttpRequest *request, int rank,
                        HttpHandler *handler, void *data) {
    Transfer *transfer = g_new(Transfer, 1);
    *transfer = (Transfer){client,
                           url_join(client->url, request->path),
                           g_strdup(request->body),
                           headers_new(client, request),
                           rank,
                           client->submitted++,
                           handler,
                           data,
                           .response.body = g_string_new(NULL)};
    g_sequence_insert_sorted(client->waiting, transfer, transfer_compare, NULL);
}

static Transfer *take_waiting(HttpClient *client) {
    GSequenceIter *first = g_sequence_get_begin_iter(client->waiting);
    Transfer *transfer = g_sequence_get(first);
    g_sequence_remove(first);
    return transfer;
}

static void transfer_start(Transfer *transfer) {
    HttpClient *client = transfer->client;
    CURL *easy = transfer->easy = curl_easy_duphandle(client->model);
    transfer->attempts++;
    transfer->detail[0] = '\0';
    http_response_clear(&transfer->response);
    transfer->response.body = g_string_new(NULL);
    curl_easy_setopt(easy, CURLOPT_URL, transfer->url);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, transfer->headers);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_PRIVATE, transfer);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer->detail);
    if (transfer->body) {
        curl_easy_setopt(easy, CURLOPT_POSTFIELDS, transfer->body);
    }
    curl_multi_add_handle(client->multi, easy);
    g_ptr_array_add(client->running, transfer);
}

static void transfer_halt(Transfer *transfer) {
    g_ptr_array_remove(transfer->client->running, transfer);
    curl_multi_remove_handle(transfer->client->multi, transfer->easy);
    g_clear_pointer(&transfer->easy, curl_easy_cleanup);
}

static void transfer_deliver(Transfer *transfer) {
    transfer->handler(&transfer->response, transfer->data);
    http_response_clear(&transfer->response);
    g_free(transfer->url);
    g_free(transfer->body);
    curl_slist_free_all(transfer->headers);
    g_free(transfer);
}

static char *refusal_describe(Transfer *transfer) {
    const HttpClient *client = transfer->client;
    HttpResponse *response = &transfer->response;
    const char *target = NULL;
    curl_easy_getinfo(transfer->easy, CURLINFO_REDIRECT_URL, &target);
    if (target) {
        g_autoptr(GString) place = g_string_new_len(target, (gssize)strcspn(target, "?#"));
        credentials_mask(&client->credentials, place);
        g_autofree char *shown = text_printable(place->str, -1);
        return g_strdup_printf("%s redirects to %s, and redirects are not followed; give the "
                               "server's own URL, or credentials if that is a login page",
                               client->name, shown);
    }
    credentials_mask(&client->credentials, response->body);
    g_autofree char *said = http_error_text(response->body->str);
    return g_strdup_printf("%s answered %ld%s%s", client->name, response->status, *said ? ": " : "",
                           said);
}

/* A server that misses a client's certificate says so in an alert of TLS, which has no code here.
 */
static const char *remedy_for(CURLcode code, const char *why) {
    bool wants_certificate = code == CURLE_SSL_CERTPROBLEM || strstr(why, "private key") ||
                             (strstr(why, " alert ") && strstr(why, "certificate"));
    return code == CURLE_PEER_FAILED_VERIFICATION ? "; name a private authority as ca_file"
           : wants_certificate                    ? "; check the client's cert_file and key_file"
                                                  : "";
}

static void response_complete(Transfer *transfer, CURLcode code) {
    const HttpClient *client = transfer->client;
    HttpResponse *response = &transfer->response;
    if (code == CURLE_OK) {
        curl_off_t seconds = 0;
        curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &response->status);
        curl_easy_getinfo(transfer->easy, CURLINFO_RETRY_AFTER, &seconds);
        response->retry_after_ms = CLAMP(seconds, 0, DAY_MS / SECOND_MS) * SECOND_MS;
        response->problem = response->status / 100 == 2 ? NULL : refusal_describe(transfer);
        return;
    }
    curl_off_t asked_after = 0;
    curl_easy_getinfo(transfer->easy, CURLINFO_PRETRANSFER_TIME_T, &asked_after);
    if (code == CURLE_WRITE_ERROR) {
        response->outcome = HTTP_TOO_LARGE;
        response->problem = g_strdup_printf("%s answered with more than the limit of %zu bytes",
                                            client->name, client->options.most_bytes);
    } else if (code == CURLE_OPERATION_TIMEDOUT && asked_after > 0) {
        g_autofree char *length = duration_format(client->options.timeout_ms);
        response->outcome = HTTP_TIMED_OUT;
        response->problem = g_strdup_printf("%s did not answer within %s", client->name, length);
    } else {
        g_autofree char *why =
            text_printable(*transfer->detail ? transfer->detail : curl_easy_strerror(code), -1);
        response->outcome = HTTP_UNREACHED;
        response->problem =
            g_strdup_printf("cannot reach %s: %s%s", client->name, why, remedy_for(code, why));
    }
}

static bool is_passing(CURLcode code, long status) {
    return code == CURLE_COULDNT_CONNECT || code == CURLE_GOT_NOTHING || code == CURLE_RECV_ERROR ||
           code == CURLE_SEND_ERROR || code == CURLE_PARTIAL_FILE || code == CURLE_HTTP2 ||
           code == CURLE_HTTP2_STREAM || status == 429 || (status >= 502 && status <= 504);
}

static void slow_down(HttpClient *client, const Transfer *transfer) {
    TimeMs pause = MAX(client->options.backoff_ms << MIN(transfer->attempts - 1, 16),
                       transfer->response.retry_after_ms);
    gint64 until = g_get_monotonic_time() + MIN(pause, LONGEST_PAUSE_MS) * G_TIME_SPAN_MILLISECOND;
    client->paused_until = MAX(client->paused_until, until);
}

static void transfer_end(Transfer *transfer, CURLcode code) {
    HttpClient *client = transfer->client;
    response_complete(transfer, code);
    transfer_halt(transfer);
    bool passing = is_passing(code, transfer->response.status);
    if (passing || transfer->response.outcome == HTTP_TIMED_OUT) {
        client->allowed = MAX(client->allowed / 2, 1);
        client->successes = 0;
    } else if (++client->successes % SUCCESSES_TO_GROW == 0) {
        client->allowed = MIN(client->allowed + 1, client->options.concurrency);
    }
    if (passing && transfer->attempts < client->options.attempts) {
        slow_down(client, transfer);
        g_sequence_insert_sorted(client->waiting, transfer, transfer_compare, NULL);
    } else {
        transfer_deliver(transfer);
    }
}

static void abandon_one(HttpClient *client) {
    Transfer *transfer = client->running->len ? client->running->pdata[0] : take_waiting(client);
    if (transfer->easy) {
        transfer_halt(transfer);
    }
    http_response_clear(&transfer->response);
    transfer->response = (HttpResponse){
        HTTP_ABANDONED, .body = g_string_new(NULL),
        .problem = client->given_up
                       ? g_strdup(client->given_up)
                       : g_strdup_printf("%s had not answered by the deadline", client->name)};
    transfer_deliver(transfer);
}

static bool is_late(const HttpClient *client) {
    return client->given_up || (client->deadline && g_get_monotonic_time() >= client->deadline) ||
           (client->options.stop && g_atomic_int_get(client->options.stop));
}

/* Waits for the sockets only if no transfer has ended. */
static void advance(HttpClient *client) {
    gint64 pause_ms = (client->paused_until - g_get_monotonic_time()) / G_TIME_SPAN_MILLISECOND;
    while (pause_ms <= 0 && client->running->len < client->allowed &&
           !g_sequence_is_empty(client->waiting)) {
        transfer_start(take_waiting(client));
    }
    int count = 0;
    curl_multi_perform(client->multi, &count);
    const CURLMsg *message = curl_multi_info_read(client->multi, &count);
    if (message) {
        char *transfer = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer);
        transfer_end((Transfer *)transfer, message->data.result);
    } else {
        int wait_ms = pause_ms > 0 ? (int)MIN(pause_ms, POLL_MS) : POLL_MS;
        curl_multi_poll(client->multi, NULL, 0, wait_ms, NULL);
    }
}

void http_client_run(HttpClient *client) {
    while (client->running->len > 0 || !g_sequence_is_empty(client->waiting)) {
        if (is_late(client)) {
            abandon_one(client);
        } else {
            advance(client);
        }
    }
    g_clear_pointer(&client->given_up, g_free);
}

static void keep_response(HttpResponse *response, void *kept) {
    *(HttpResponse *)kept = *response;
    *response = (HttpResponse){0};
}

HttpResponse http_client_request(HttpClient *client, const HttpRequest *request) {
    HttpResponse response = {0};
    http_client_submit(client, request, 0, keep_response, &response);
    http_client_run(client);
    return response;
}

void http_form_add(GString *form, const char *key, const char *value) {
    if (form->len > 0 && form->str[form->len - 1] != '?') {
        g_string_append_c(form, '&');
    }
    g_string_append_uri_escaped(form, key, NULL, false);
    g_string_append_c(form, '=');
    g_string_append_uri_escaped(form, value, NULL, false);
}
