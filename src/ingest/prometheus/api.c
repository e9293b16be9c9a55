#include "ingest/prometheus/api.h"

#include "base/array.h"
#include "base/error.h"
#include "base/text.h"
#include "ingest/http/error_text.h"

static void entry_clear(void *data) {
    JournalEntry *entry = data;
    g_free(entry->path);
    g_free(entry->form);
    g_free(entry->query);
}

GArray *journal_new(void) {
    return array_new(sizeof(JournalEntry), entry_clear);
}

HttpClient *server_client_new(const ServerConfig *server, const int *stop, GError **error) {
    HttpOptions options = {server->concurrency, .timeout_ms = server->timeout_ms, .stop = stop};
    return http_client_new(&server->endpoint, &options, error);
}

bool api_fail(const HttpResponse *response, GError **error) {
    long status = response->status;
    const char *remedy =
        status == 401 || status == 403
            ? "; check the token or the password, and the tenant (docs/reference.md)"
        : status == 404 ? "; check the URL, which should end just before the API's own path"
                        : "";
    bool is_refusal = status >= 300 && status < 500 && status != 429;
    return error_set(error, is_refusal ? ERROR_INPUT : ERROR_SYSTEM, "%s%s", response->problem,
                     remedy);
}

bool api_fail_stranger(const Api *api, const GString *body, GError **error) {
    g_autofree char *masked = http_client_mask(api->client, body->str);
    g_autofree char *said = http_error_text(masked);
    return error_set(error, ERROR_INPUT,
                     "%s did not answer as its API does, but with: %s; check the URL and the "
                     "credentials",
                     api->name, *said ? said : "nothing");
}

/* Since version 2.48, Prometheus doubts every counter whose name has no such suffix as _total.
 * Past ten such remarks, it only counts them. */
void api_pass_on(const Api *api, const Notices *said, Notices *notices) {
    for (size_t i = 0; i < notices_warning_count(said); i++) {
        g_autofree char *text = http_client_mask(api->client, notices_warning(said, i));
        if (!strstr(text, "PromQL info: metric might not be a counter") &&
            !strstr(text, "more info annotations omitted")) {
            notices_warn(notices, "%s", text);
        }
    }
}

const JsonNode *api_get(Api *api, const char *path, JsonTree *tree, GError **error) {
    if (api->journal) {
        g_array_append_vals(api->journal, &(JournalEntry){g_strdup(path), .is_sent = true}, 1);
    }
    g_auto(HttpResponse) response = http_client_request(api->client, &(HttpRequest){.path = path});
    if (response.problem) {
        api_fail(&response, error);
        return NULL;
    }
    if (!json_tree_parse(tree, api->name, response.body->str, NULL) ||
        !g_str_equal(json_member_text(tree->root, "status"), "success")) {
        api_fail_stranger(api, response.body, error);
        return NULL;
    }
    static const JsonNode nothing = {.kind = JSON_NULL};
    const JsonNode *data = json_node_member(tree->root, "data");
    return data ? data : &nothing;
}

GPtrArray *api_label_values(Api *api, const char *key, const char *selector, TimeRange range,
                            GError **error) {
    g_autoptr(GString) path = g_string_new(NULL);
    if (key) {
        g_string_printf(path, "/api/v1/label/%s/values?", key);
    } else {
        g_string_assign(path, "/api/v1/labels?");
    }
    api_form_add_time(path, "start", range.start);
    api_form_add_time(path, "end", range.end);
    if (selector) {
        http_form_add(path, "match[]", selector);
    }
    g_auto(JsonTree) tree = {0};
    const JsonNode *data = api_get(api, path->str, &tree, error);
    if (!data) {
        return NULL;
    }
    GPtrArray *values = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < json_child_count(data); i++) {
        g_ptr_array_add(values, g_strdup(json_item(data, i)->text));
    }
    g_ptr_array_sort(values, text_compare);
    return values;
}

void api_form_add_time(GString *form, const char *key, TimeMs time) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    http_form_add(form, key, g_ascii_formatd(text, sizeof text, "%.3f", (double)time / SECOND_MS));
}
