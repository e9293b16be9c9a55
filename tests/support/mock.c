#include "support/mock.h"

#include <arpa/inet.h>
#include <microhttpd.h>
#include <stdbool.h>

#include "ingest/http/client.h"
#include "support/check.h"

struct Mock {
    MockHandler *handler;
    void *data;
    struct MHD_Daemon *daemon;
    char *url;
    GMutex lock;
    GCond ended;
    bool is_ending;
};

static enum MHD_Result collect(void *table, enum MHD_ValueKind kind, const char *key,
                               const char *value) {
    g_hash_table_insert(table, kind == MHD_HEADER_KIND ? g_ascii_strdown(key, -1) : g_strdup(key),
                        g_strdup(value));
    return MHD_YES;
}

static GHashTable *table_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static enum MHD_Result reply_send(struct MHD_Connection *connection, const MockReply *reply) {
    struct MHD_Response *response =
        MHD_create_response_from_buffer(reply->body->len, reply->body->str, MHD_RESPMEM_MUST_COPY);
    if (reply->header) {
        g_auto(GStrv) parts = g_strsplit(reply->header, ": ", 2);
        MHD_add_response_header(response, parts[0], parts[1]);
    }
    enum MHD_Result result = MHD_queue_response(connection, reply->status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result answer(Mock *mock, struct MHD_Connection *connection, MockRequest request) {
    g_autoptr(GHashTable) form =
        g_uri_parse_params(request.body, -1, "&", G_URI_PARAMS_WWW_FORM, NULL);
    g_autoptr(GHashTable) parameters = form ? g_steal_pointer(&form) : table_new();
    g_autoptr(GHashTable) headers = table_new();
    g_autoptr(GString) body = g_string_new(NULL);
    MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, collect, parameters);
    MHD_get_connection_values(connection, MHD_HEADER_KIND, collect, headers);
    request.parameters = parameters;
    request.headers = headers;
    MockReply reply = {MHD_HTTP_OK, body, NULL};
    g_mutex_lock(&mock->lock);
    mock->handler(&request, &reply, mock->data);
    while (reply.status == 0 && !mock->is_ending) {
        g_cond_wait(&mock->ended, &mock->lock);
    }
    g_mutex_unlock(&mock->lock);
    return reply.status ? reply_send(connection, &reply) : MHD_NO;
}

static enum MHD_Result take(void *mock, struct MHD_Connection *connection, const char *path,
                            const char *method, const char *version G_GNUC_UNUSED,
                            const char *upload, size_t *size, void **state) {
    GString *body = *state;
    if (body && *size == 0) {
        return answer(mock, connection, (MockRequest){method, path, .body = body->str});
    }
    *state = body ? g_string_append_len(body, upload, (gssize)*size) : g_string_new(NULL);
    *size = 0;
    return MHD_YES;
}

static void forget(void *mock G_GNUC_UNUSED, struct MHD_Connection *connection G_GNUC_UNUSED,
                   void **state, enum MHD_RequestTerminationCode code G_GNUC_UNUSED) {
    if (*state) {
        g_string_free(*state, true);
    }
}

Mock *mock_start(MockHandler *handler, void *data) {
    Mock *mock = g_new(Mock, 1);
    *mock = (Mock){handler, .data = data};
    struct sockaddr_in address = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    mock->daemon = MHD_start_daemon(MHD_USE_THREAD_PER_CONNECTION | MHD_USE_INTERNAL_POLLING_THREAD,
                                    0, NULL, NULL, take, mock, MHD_OPTION_SOCK_ADDR, &address,
                                    MHD_OPTION_NOTIFY_COMPLETED, forget, NULL, MHD_OPTION_END);
    assert_non_null(mock->daemon);
    mock->url = g_strdup_printf("http://127.0.0.1:%u",
                                MHD_get_daemon_info(mock->daemon, MHD_DAEMON_INFO_BIND_PORT)->port);
    return mock;
}

void mock_free(Mock *mock) {
    g_mutex_lock(&mock->lock);
    mock->is_ending = true;
    g_cond_broadcast(&mock->ended);
    g_mutex_unlock(&mock->lock);
    MHD_stop_daemon(mock->daemon);
    g_free(mock->url);
    g_free(mock);
}

const char *mock_url(const Mock *mock) {
    return mock->url;
}

static void add_parameter(void *key, void *value, void *form) {
    http_form_add(form, key, value);
}

void mock_relay(const MockRequest *request, MockReply *reply, const char *url) {
    g_autoptr(HttpClient) client =
        http_client_new(&(Endpoint){.url = (char *)url}, &(HttpOptions){.attempts = 1}, NULL);
    g_autoptr(GString) path = g_string_append_c(g_string_new(request->path), '?');
    if (!*request->body) {
        g_hash_table_foreach(request->parameters, add_parameter, path);
    }
    g_auto(HttpResponse) response = http_client_request(
        client, &(HttpRequest){path->str, .body = *request->body ? request->body : NULL});
    reply->status = response.status ? (unsigned)response.status : MHD_HTTP_BAD_GATEWAY;
    g_string_assign(reply->body, response.body->str);
}

static const char *look_up(GHashTable *table, const char *name) {
    const char *value = g_hash_table_lookup(table, name);
    return value ? value : "";
}

const char *mock_parameter(const MockRequest *request, const char *name) {
    return look_up(request->parameters, name);
}

const char *mock_header(const MockRequest *request, const char *name) {
    return look_up(request->headers, name);
}
