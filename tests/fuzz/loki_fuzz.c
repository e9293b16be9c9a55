/* A page of Loki's, or whatever answered in its place. */
#include "fuzz/fuzz.h"
#include "ingest/loki/loki_page.h"
#include "ingest/prometheus/api.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GString) answer = g_string_new_len((const char *)data, (gssize)size);
    g_autoptr(HttpClient) unused =
        http_client_new(&(Endpoint){.url = "http://localhost"}, &(HttpOptions){0}, NULL);
    g_auto(JsonTree) tree = {0};
    GError *error = NULL;
    g_autoptr(GArray) entries =
        loki_page_read(&(Api){unused, .name = "Loki"}, answer, &tree, NULL, &error);
    if (!fuzz_settle(entries, &error)) {
        return 0;
    }
    g_autoptr(GString) log = g_string_new(NULL);
    for (guint i = 0; i < entries->len; i++) {
        loki_entry_append(g_string_truncate(log, 0), &g_array_index(entries, LokiEntry, i));
        g_assert_true(log->len == 0 || strchr(log->str, '\n') == log->str + log->len - 1);
    }
    return 0;
}
