#include "serve/receive/objective_metrics.h"

#include "engine/series/mention.h"

static bool is_named(const ObjectiveMetrics *wanted, const char *name) {
    for (const char *const *text = wanted->objectives; text && *text; text++) {
        if (strcasestr(*text, name)) {
            return true;
        }
    }
    return mention_find(wanted->objectives, &(SeriesInfo){.metric = name}).is_named;
}

bool objective_metrics_admit(const char *metric, const void *data) {
    const ObjectiveMetrics *wanted = data;
    const char *suffix = strrchr(metric, '_');
    static const char *const parts[] = {"_bucket", "_sum", "_count", "_total", NULL};
    g_autofree char *stem = suffix && suffix > metric && g_strv_contains(parts, suffix)
                                ? g_strndup(metric, (size_t)(suffix - metric))
                                : g_strdup(metric);
    bool admits = is_named(wanted, metric) || is_named(wanted, stem);
    const GPtrArray *rules = wanted->profiles ? profiles_rules(wanted->profiles, metric) : NULL;
    for (guint i = 0; rules && i < rules->len && !admits; i++) {
        const ProfileRule *rule = rules->pdata[i];
        admits = rule->name && is_named(wanted, rule->name);
    }
    return admits;
}
