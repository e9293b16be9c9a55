#include "config/serve_section.h"

#include "base/array.h"
#include "config/setting.h"
#include "config/values.h"

static const char *const KINDS[RECEIVER_KIND_COUNT] = {"webhook", "slack", "alertmanager"};

static void receiver_clear(void *data) {
    Receiver *receiver = data;
    endpoint_clear(&receiver->endpoint);
    g_free(receiver->name);
    g_free(receiver->url_file);
    g_ptr_array_unref(receiver->labels);
}

ServeConfig serve_config_make(void) {
    ServeConfig serve = {.catch_up_ms = 7 * DAY_MS,
                         .retention_ms = 90 * DAY_MS,
                         .receivers = array_new(sizeof(Receiver), receiver_clear)};
    return serve;
}

void serve_config_clear(ServeConfig *serve) {
    g_free(serve->listen);
    g_free(serve->token_file);
    g_free(serve->url);
    g_array_unref(serve->receivers);
}

static ServeConfig *serve_of(const ConfigEntry *entry) {
    return entry->target;
}

static bool read_listen(const ConfigEntry *entry, GError **error) {
    return entry_copy_text(entry, &serve_of(entry)->listen, error);
}

static bool read_token_file(const ConfigEntry *entry, GError **error) {
    serve_of(entry)->token_file = entry_path(entry, error);
    return serve_of(entry)->token_file != NULL;
}

static bool read_url(const ConfigEntry *entry, GError **error) {
    g_auto(Endpoint) endpoint = {0};
    bool ok = entry_read_endpoint(entry, (ConfigKey[]){{0}}, &endpoint, error);
    serve_of(entry)->url = g_steal_pointer(&endpoint.url);
    return ok;
}

static bool read_window(const ConfigEntry *entry, GError **error) {
    return entry_length(entry, &serve_of(entry)->window_ms, error);
}

static bool read_delay(const ConfigEntry *entry, GError **error) {
    return entry_length(entry, &serve_of(entry)->delay_ms, error);
}

static bool read_debounce(const ConfigEntry *entry, GError **error) {
    return entry_length(entry, &serve_of(entry)->debounce_ms, error);
}

static bool read_catch_up(const ConfigEntry *entry, GError **error) {
    return entry_length(entry, &serve_of(entry)->catch_up_ms, error);
}

static bool read_retention(const ConfigEntry *entry, GError **error) {
    return entry_length(entry, &serve_of(entry)->retention_ms, error);
}

static bool read_receive(const ConfigEntry *entry, GError **error) {
    return entry_flag(entry, &serve_of(entry)->receives, error);
}

static bool read_agents_annotate(const ConfigEntry *entry, GError **error) {
    return entry_flag(entry, &serve_of(entry)->agents_annotate, error);
}

static bool read_disk_limit(const ConfigEntry *entry, GError **error) {
    const char *text = entry_text(entry, error);
    return text &&
           entry_check(entry, config_parse_size(text, &serve_of(entry)->disk_limit, error), error);
}

bool serve_section_read(const ConfigEntry *entry, ServeConfig *serve, GError **error) {
    static const ConfigKey fields[] = {{"listen", read_listen},
                                       {"token_file", read_token_file},
                                       {"url", read_url},
                                       {"window", read_window},
                                       {"delay", read_delay},
                                       {"debounce", read_debounce},
                                       {"catch_up", read_catch_up},
                                       {"retention", read_retention},
                                       {"receive", read_receive},
                                       {"disk_limit", read_disk_limit},
                                       {"agents_annotate", read_agents_annotate},
                                       {0}};
    return entry_read_fields(entry, fields, serve, error);
}

static Receiver *receiver_of(const ConfigEntry *entry) {
    return entry->target;
}

static bool read_kind(const ConfigEntry *entry, GError **error) {
    return entry_choose(entry, KINDS, RECEIVER_KIND_COUNT, &receiver_of(entry)->kind, error);
}

static bool read_name(const ConfigEntry *entry, GError **error) {
    return entry_copy_text(entry, &receiver_of(entry)->name, error);
}

static bool read_url_file(const ConfigEntry *entry, GError **error) {
    receiver_of(entry)->url_file = entry_path(entry, error);
    return receiver_of(entry)->url_file != NULL;
}

static bool read_label(const ConfigEntry *entry, GError **error) {
    if (!g_regex_match_simple("^(?!culprit_)[a-zA-Z_]\\w*\\z", entry->key, G_REGEX_RAW, 0)) {
        return entry_refuse(
            entry, "a label's name is letters, digits and _, and does not start with culprit_",
            error);
    }
    const GPtrArray *labels = entry->target;
    for (guint i = 0; i < labels->len; i += 2) {
        if (g_str_equal(labels->pdata[i], entry->key)) {
            return entry_refuse(entry, "this label is given twice; keep one", error);
        }
    }
    g_ptr_array_add(entry->target, g_strdup(entry->key));
    return entry_append_text(entry, error);
}

static bool read_labels(const ConfigEntry *entry, GError **error) {
    if (receiver_of(entry)->kind != RECEIVER_ALERTMANAGER) {
        return entry_refuse(entry, "only \"kind: alertmanager\" takes labels", error);
    }
    return entry_read_pairs(entry, "expected lines such as \"team: shop\"", read_label,
                            receiver_of(entry)->labels, error);
}

static bool read_receiver(const ConfigEntry *entry, GError **error) {
    static const ConfigKey fields[] = {
        {"kind", read_kind},     {"name", read_name}, {"url_file", read_url_file},
        {"labels", read_labels}, ENDPOINT_FIELDS,     {0}};
    GArray *receivers = serve_of(entry)->receivers;
    g_array_append_vals(receivers, &(Receiver){.labels = g_ptr_array_new_with_free_func(g_free)},
                        1);
    Receiver *receiver = &g_array_index(receivers, Receiver, receivers->len - 1);
    if (!entry_read_endpoint(entry, fields, &receiver->endpoint, error)) {
        return false;
    }
    if (!receiver->endpoint.url == !receiver->url_file) {
        return entry_refuse(entry, "give either url or url_file", error);
    }
    receiver->name = receiver->name ? receiver->name : g_strdup(KINDS[receiver->kind]);
    for (const Receiver *other = (Receiver *)receivers->data; other < receiver; other++) {
        if (g_str_equal(other->name, receiver->name)) {
            return entry_refuse(entry, "give this receiver a name that no other has", error);
        }
    }
    return true;
}

bool notify_section_read(const ConfigEntry *entry, ServeConfig *serve, GError **error) {
    return entry_read_each(entry, read_receiver, serve, error);
}
