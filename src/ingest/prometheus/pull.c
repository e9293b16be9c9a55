/* A rate needs two samples, and a gauge one, however the scrapes fall and jitter; a wider window
 * would blur when things began. */
#include "ingest/prometheus/pull.h"

#include "base/names.h"
#include "engine/series/series_query.h"
#include "engine/system/identity.h"
#include "ingest/prometheus/matchers.h"
#include "ingest/prometheus/promql.h"

Pull *pull_new(PullKind kind, const char *source, const char *name) {
    Pull *pull = g_new(Pull, 1);
    *pull = (Pull){kind, g_strdup(source), .name = g_strdup(name)};
    return pull;
}

Pull *pull_copy(const Pull *pull) {
    Pull *copy = g_memdup2(pull, sizeof *pull);
    copy->source = g_strdup(pull->source);
    copy->completed = g_strdup(pull->completed);
    copy->name = g_strdup(pull->name);
    copy->matchers = g_strdup(pull->matchers);
    copy->narrowing = g_strdup(pull->narrowing);
    copy->server_keys = pull->server_keys ? g_hash_table_ref(pull->server_keys) : NULL;
    return copy;
}

void pull_restrict(Pull *pull, const char *matchers) {
    g_autofree char *former = pull->narrowing;
    pull->narrowing = promql_both(former, matchers);
}

static void pull_free(Pull *pull) {
    g_free(pull->source);
    g_free(pull->completed);
    g_free(pull->name);
    g_free(pull->matchers);
    g_free(pull->narrowing);
    g_clear_pointer(&pull->server_keys, g_hash_table_unref);
    g_free(pull);
}

GPtrArray *pulls_new(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)pull_free);
}

static char *window_of(const Pull *pull, TimeMs step_ms) {
    TimeMs scrape = pull->scrape_ms;
    TimeMs window = pull->kind <= PULL_GAUGE ? MAX(step_ms, 3 * scrape / 2)
                                             : MAX(step_ms + scrape, 5 * scrape / 2);
    window = MAX(window, pull->least_window_ms);
    return promql_duration(time_ceil(window, SECOND_MS));
}

static void wrap(GString *query, const char *before, const char *after) {
    g_string_append(g_string_prepend(query, before), after);
}

static void key_append(GString *keys, const char *key) {
    g_string_append(keys, keys->len > 0 ? "," : "");
    query_append_key(keys, key);
}

/* Only keys that the server has: before version 3, one such as k8s.pod.name is a syntax error.
 * VictoriaMetrics' own histograms have `vmrange` for `le`. */
static void aggregate(GString *query, const Pull *pull, const char *function,
                      const char *const *labels, bool keeps_buckets) {
    GHashTable *known = pull->server_keys;
    g_autoptr(GString) keys = g_string_new(keeps_buckets ? "le" : "");
    if (keeps_buckets && known && g_hash_table_contains(known, "vmrange")) {
        key_append(keys, "vmrange");
    }
    for (; *labels; labels++) {
        void *dotted = NULL;
        if (known ? g_hash_table_lookup_extended(known, *labels, NULL, &dotted)
                  : query_key_is_plain(*labels)) {
            key_append(keys, *labels);
        }
        if (dotted) {
            key_append(keys, dotted);
        }
    }
    g_autofree char *head = keys->len > 0 ? g_strdup_printf("%s by (%s) (", function, keys->str)
                                          : g_strconcat(function, "(", NULL);
    wrap(query, head, ")");
}

/* A reader is better served by a gauge's bare name. */
static char *expression_of(const Pull *pull, TimeMs step_ms, const char *matchers,
                           const char *const *labels, bool is_for_reader) {
    if (pull->kind == PULL_EXPRESSION && (is_for_reader || !pull->scrape_ms)) {
        return g_strdup(pull->completed ? pull->completed : pull->source);
    }
    GString *query = g_string_new(NULL);
    g_autofree char *selector = pull->kind == PULL_EXPRESSION
                                    ? g_strdup(pull->source)
                                    : query_selector(pull_metric(pull), matchers);
    g_autofree char *window = window_of(pull, step_ms);
    if (pull->kind == PULL_GAUGE && is_for_reader) {
        g_string_assign(query, selector);
    } else {
        g_string_printf(query, "%s(%s[%s])", pull->kind <= PULL_GAUGE ? "last_over_time" : "rate",
                        selector, window);
    }
    if (pull->native && pull->kind != PULL_QUANTILE) {
        wrap(query, g_str_has_suffix(pull->source, "_sum") ? "histogram_sum(" : "histogram_count(",
             ")");
    }
    if (labels) {
        aggregate(query, pull, combine_name(pull->combine), labels,
                  pull->kind == PULL_QUANTILE && !pull->native);
    }
    if (pull->kind == PULL_QUANTILE) {
        wrap(query, "histogram_quantile(" PULLED_QUANTILE ", ", ")");
    }
    return g_string_free(query, false);
}

static char *all_matchers(const Pull *pull, const char *shard) {
    g_autofree char *own = promql_both(pull->matchers, pull->narrowing);
    return promql_both(own, shard);
}

char *pull_expression(const Pull *pull, TimeMs step_ms, const char *shard) {
    g_autofree char *matchers = all_matchers(pull, shard);
    return expression_of(pull, step_ms, matchers, pull->labels, false);
}

char *pull_count_expression(const Pull *pull) {
    g_autofree char *matchers = all_matchers(pull, NULL);
    g_autofree char *selector = query_selector(pull_metric(pull), matchers);
    GString *query = g_string_new(selector);
    aggregate(query, pull, "count", pull->labels, false);
    wrap(query, "count(", ")");
    return g_string_free(query, false);
}

/* Those of the pull's labels that any of its series has. The caller frees the list. */
static const char **labels_in_use(const Pull *pull, const GPtrArray *tracks) {
    GPtrArray *used = g_ptr_array_new();
    for (const char *const *key = pull->labels; *key; key++) {
        guint i = 0;
        while (i < tracks->len && !label_named(((Track *)tracks->pdata[i])->info, *key)) {
            i++;
        }
        if (i < tracks->len && !(pull->kind == PULL_QUANTILE && g_str_equal(*key, "quantile"))) {
            g_ptr_array_add(used, (void *)*key);
        }
    }
    g_ptr_array_add(used, NULL);
    return (const char **)g_ptr_array_free(used, false);
}

void pull_describe(const Pull *pull, TimeMs step_ms, GPtrArray *tracks) {
    g_autofree const char **labels = pull->labels ? labels_in_use(pull, tracks) : NULL;
    g_autofree char *matchers = promql_both(pull->labels ? pull->matchers : NULL, QUERY_LABELS);
    g_autofree char *text = expression_of(pull, step_ms, matchers, labels, true);
    const char *query = name_intern(text);
    for (guint i = 0; i < tracks->len; i++) {
        Track *track = tracks->pdata[i];
        track->counter_hint = COUNTER_HINT_GAUGE;
        track->info->query = query;
        track->info->unit.per_second |= pull->kind == PULL_RATE;
        track->info->kind = pull->kind == PULL_RATE       ? SERIES_COUNTER
                            : pull->kind == PULL_QUANTILE ? SERIES_QUANTILE
                                                          : SERIES_GAUGE;
    }
}
