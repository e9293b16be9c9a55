#include "ingest/prometheus/metric_type.h"

#include "engine/system/profile.h"

static bool is_listed(const GPtrArray *patterns, const char *metric) {
    g_autoptr(SeriesInfo) info = series_info_new(metric);
    bool is_found = false;
    for (guint i = 0; i < patterns->len && !is_found; i++) {
        is_found = series_info_matches(info, patterns->pdata[i]);
    }
    return is_found;
}

/* Not every server has metadata, and exporters may disagree. */
static CounterHint type_ask(Api *api, const char *metric) {
    static const char *const distributions[] = {"histogram", "summary", NULL};
    const char *suffix = strrchr(metric, '_');
    bool is_part = suffix && (g_str_equal(suffix, "_count") || g_str_equal(suffix, "_sum"));
    g_autofree char *stem = is_part ? g_strndup(metric, (size_t)(suffix - metric)) : NULL;
    const char *const families[] = {metric, stem, NULL};
    for (const char *const *family = families; *family; family++) {
        g_autoptr(GString) form = g_string_new(NULL);
        http_form_add(form, "metric", *family);
        g_autofree char *path = g_strconcat("/api/v1/metadata?", form->str, NULL);
        g_auto(JsonTree) tree = {0};
        const JsonNode *data = api_get(api, path, &tree, NULL);
        const JsonNode *entries = data ? json_node_member(data, *family) : NULL;
        size_t counters = 0;
        size_t gauges = 0;
        for (size_t i = 0; i < json_child_count(entries); i++) {
            const char *type = json_member_text(json_item(entries, i), "type");
            counters += *family == metric ? g_str_equal(type, "counter")
                                          : g_strv_contains(distributions, type) != 0;
            gauges += *family == metric && g_str_equal(type, "gauge");
        }
        if (!counters != !gauges) {
            return counters ? COUNTER_HINT_COUNTER : COUNTER_HINT_GAUGE;
        }
    }
    return COUNTER_HINT_UNKNOWN;
}

CounterHint metric_type_find(const char *metric, void *data) {
    const MetricTypes *types = data;
    const Config *config = types->config;
    if (is_listed(config->gauges, metric)) {
        return COUNTER_HINT_GAUGE;
    }
    if (is_listed(config->counters, metric)) {
        return COUNTER_HINT_COUNTER;
    }
    CounterHint hint = profiles_rules(config->profiles, metric)
                           ? profiles_plan(config->profiles, metric).counter_hint
                           : COUNTER_HINT_UNKNOWN;
    return hint == COUNTER_HINT_COUNTER || hint == COUNTER_HINT_GAUGE
               ? hint
               : type_ask(types->api, metric);
}
