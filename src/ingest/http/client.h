/* ingest/http/client.h: requests to one server, a few at a time, as a good guest makes them.
 *
 * Redirects are never followed, so credentials reach no other host. Loopback is never reached
 * through a proxy. Messages name the server by scheme, host and port alone, since a webhook's path
 * is a secret, and any secret that the server echoes is masked. */
#pragma once

#include "base/time.h"
#include "config/endpoint.h"

/* Zero is the default for every field. */
typedef struct {
    unsigned concurrency; /* 4. It halves whenever the server says that it is busy */
    unsigned attempts;    /* 3, after a busy answer or a broken connection; 1 never repeats */
    TimeMs backoff_ms;    /* 250, doubled for each attempt; a longer Retry-After wins */
    TimeMs timeout_ms;    /* of one attempt: 60 s */
    size_t most_bytes;    /* of one answer, once decompressed: LIMIT_ANSWER_BYTES */
    const int *stop; /* or NULL. Once g_atomic_int_set makes it true, the deadline has passed */
} HttpOptions;

/* Borrowed for the call only. */
typedef struct {
    const char *path;           /* appended to the endpoint's URL, query included; or NULL */
    const char *body;           /* NULL for a GET, else a POST */
    const char *content_type;   /* of the body; NULL for a form */
    const char *const *headers; /* "Name: value"; NULL-terminated, or NULL */
} HttpRequest;

typedef enum {
    HTTP_ANSWERED, /* with any status */
    HTTP_UNREACHED,
    HTTP_TIMED_OUT,
    HTTP_TOO_LARGE,
    HTTP_ABANDONED, /* at the deadline */
} HttpOutcome;

typedef struct {
    HttpOutcome outcome;
    long status;           /* 0 unless answered */
    TimeMs retry_after_ms; /* 0 unless the server asked */
    GString *body;
    /* NULL after a status of 2xx. Otherwise one printable line, which quotes the server: "
     * http://host:9090 answered 502: Bad Gateway". */
    char *problem;
} HttpResponse;

void http_response_clear(HttpResponse *response);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HttpResponse, http_response_clear)

/* Not thread-safe. It keeps its connections open. */
typedef struct HttpClient HttpClient;

/* Reads the endpoint's secrets, and borrows nothing but `options->stop`. */
HttpClient *http_client_new(const Endpoint *endpoint, const HttpOptions *options, GError **error);
void http_client_free(HttpClient *client);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HttpClient, http_client_free)

/* "https://host:9090". Interned. */
const char *http_client_name(const HttpClient *client);

/* A copy of what the server said, without the endpoint's secrets. The caller frees it. */
char *http_client_mask(const HttpClient *client, const char *text);

/* As g_get_monotonic_time counts; 0 for none. Past it, every request is abandoned. */
void http_client_set_deadline(HttpClient *client, gint64 deadline);

/* For a handler that finds the server beyond hope: abandons the rest of this run, for that reason.
 */
void http_client_give_up(HttpClient *client, const char *problem);

/* It may submit more. The response is cleared afterwards, so it may also steal from it. */
typedef void HttpHandler(HttpResponse *response, void *data);

/* Requests start in the order of their `rank`, and then of submission. Each handler is called
 * exactly once, from http_client_run, which returns when none is left. */
void http_client_submit(HttpClient *client, const HttpRequest *request, int rank,
                        HttpHandler *handler, void *data);
void http_client_run(HttpClient *client);

/* Submits one, and runs. */
HttpResponse http_client_request(HttpClient *client, const HttpRequest *request);

/* Appends key=value to a form, or to a path that ends in its query. */
void http_form_add(GString *form, const char *key, const char *value);
