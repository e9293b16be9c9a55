#include "engine/system/profile.h"

#include "engine/system/identity.h"

/* All that the rules say of one metric. */
typedef struct {
    MetricPlan plan;
    GPtrArray *rules;
    GPtrArray *labels;
    GPtrArray *naming;
} Metric;

struct Profiles {
    GPtrArray *rules;
    GHashTable *metrics;      /* name -> Metric */
    GPtrArray *left_out;      /* GPatternSpec */
    GPtrArray *exporters_own; /* likewise */
};

const char *combine_name(Combine combine) {
    static const char *const names[] = {
        [COMBINE_SUM] = "sum", [COMBINE_MAX] = "max", [COMBINE_MEAN] = "avg"};
    return names[combine];
}

static void label_test_clear(void *test) {
    g_clear_pointer(&((LabelTest *)test)->values, g_regex_unref);
}

SeriesFilter series_filter_make(void) {
    SeriesFilter filter = {.tests = g_array_new(false, true, sizeof(LabelTest)),
                           .tally = TALLY_GAUGE};
    g_array_set_clear_func(filter.tests, label_test_clear);
    return filter;
}

static void series_filter_clear(void *filter) {
    g_array_unref(((SeriesFilter *)filter)->tests);
}

bool series_filter_matches(const SeriesFilter *filter, const SeriesInfo *info) {
    bool matches = g_str_equal(filter->metric, info->metric);
    for (guint i = 0; matches && i < filter->tests->len; i++) {
        const LabelTest *test = &g_array_index(filter->tests, LabelTest, i);
        const char *value = series_info_label(info, test->key);
        matches = (bool)g_regex_match(test->values, value ? value : "", 0, NULL) != test->negated;
    }
    return matches;
}

ProfileRule *profile_rule_new(void) {
    ProfileRule *rule = g_new(ProfileRule, 1);
    *rule = (ProfileRule){.source = series_filter_make(),
                          .labels = g_ptr_array_new(),
                          .component = g_ptr_array_new(),
                          .replica = g_ptr_array_new(),
                          .host = g_ptr_array_new(),
                          .address = g_ptr_array_new(),
                          .caller = g_ptr_array_new(),
                          .callee = g_ptr_array_new(),
                          .part = PART_CODE,
                          .divisors = g_array_new(false, true, sizeof(SeriesFilter))};
    g_array_set_clear_func(rule->divisors, series_filter_clear);
    return rule;
}

void profile_rule_free(ProfileRule *rule) {
    GPtrArray *lists[] = {rule->labels,  rule->component, rule->replica, rule->host,
                          rule->address, rule->caller,    rule->callee};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_ptr_array_unref(lists[i]);
    }
    series_filter_clear(&rule->source);
    g_array_unref(rule->divisors);
    g_free(rule);
}

const Label *label_first(const SeriesInfo *info, const GPtrArray *keys) {
    for (guint k = 0; k < keys->len; k++) {
        for (size_t i = 0; i < info->label_count; i++) {
            const Label *label = &info->labels[i];
            if (g_str_equal(label->key, keys->pdata[k]) && *label->value &&
                !g_str_equal(label->value, "unknown")) {
                return label;
            }
        }
    }
    return NULL;
}

static void metric_free(void *data) {
    Metric *metric = data;
    g_ptr_array_unref(metric->rules);
    g_ptr_array_unref(metric->labels);
    g_ptr_array_unref(metric->naming);
    g_free(metric);
}

Profiles *profiles_new(void) {
    Profiles *profiles = g_new(Profiles, 1);
    *profiles = (Profiles){g_ptr_array_new_with_free_func((GDestroyNotify)profile_rule_free),
                           g_hash_table_new_full(g_str_hash, g_str_equal, NULL, metric_free),
                           g_ptr_array_new_with_free_func((GDestroyNotify)g_pattern_spec_free),
                           g_ptr_array_new_with_free_func((GDestroyNotify)g_pattern_spec_free)};
    return profiles;
}

void profiles_free(Profiles *profiles) {
    if (profiles) {
        g_hash_table_unref(profiles->metrics);
        g_ptr_array_unref(profiles->rules);
        g_ptr_array_unref(profiles->left_out);
        g_ptr_array_unref(profiles->exporters_own);
        g_free(profiles);
    }
}

/* Keeps `keys` sorted, and without repeats. */
static void key_add(GPtrArray *keys, const char *key) {
    guint at = 0;
    for (guint end = keys->len; at < end;) {
        guint middle = (at + end) / 2;
        if (strcmp(keys->pdata[middle], key) < 0) {
            at = middle + 1;
        } else {
            end = middle;
        }
    }
    if (at == keys->len || !g_str_equal(keys->pdata[at], key)) {
        g_ptr_array_insert(keys, (gint)at, (char *)key);
    }
}

static void keys_add(GPtrArray *keys, const GPtrArray *more) {
    for (guint i = 0; i < more->len; i++) {
        key_add(keys, more->pdata[i]);
    }
}

static Metric *metric_note(Profiles *profiles, const SeriesFilter *filter,
                           const ProfileRule *rule) {
    Metric *metric = g_hash_table_lookup(profiles->metrics, filter->metric);
    if (!metric) {
        metric = g_new(Metric, 1);
        *metric = (Metric){.rules = g_ptr_array_new(),
                           .labels = g_ptr_array_new_null_terminated(1, NULL, true),
                           .naming = g_ptr_array_new_null_terminated(1, NULL, true)};
        g_hash_table_insert(profiles->metrics, (char *)filter->metric, metric);
    }
    g_autoptr(GPtrArray) usual = naming_keys();
    keys_add(metric->naming, rule->component->len ? rule->component : usual);
    const GPtrArray *lists[] = {usual,      rule->labels,  rule->component, rule->replica,
                                rule->host, rule->address, rule->caller,    rule->callee};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        keys_add(metric->labels, lists[i]);
    }
    const GPtrArray *ends[] = {rule->caller, rule->callee};
    for (size_t end = 0; end < G_N_ELEMENTS(ends); end++) {
        for (guint i = 0; i < ends[end]->len; i++) {
            key_add(metric->labels, namespace_key(ends[end]->pdata[i]));
        }
    }
    for (guint i = 0; i < filter->tests->len; i++) {
        key_add(metric->labels, g_array_index(filter->tests, LabelTest, i).key);
    }
    metric->plan = (MetricPlan){.tally = filter->tally,
                                .combine = filter->combine,
                                .labels = (const char *const *)metric->labels->pdata,
                                .naming = (const char *const *)metric->naming->pdata,
                                .of_machine = rule->of_machine};
    return metric;
}

void profiles_add_rule(Profiles *profiles, ProfileRule *rule) {
    g_ptr_array_add(profiles->rules, rule);
    for (guint i = 0; i < rule->divisors->len; i++) {
        metric_note(profiles, &g_array_index(rule->divisors, SeriesFilter, i), rule);
    }
    GPtrArray *rules = metric_note(profiles, &rule->source, rule)->rules;
    if (rules->len > 0 && ((const ProfileRule *)rules->pdata[0])->profile != rule->profile) {
        g_ptr_array_set_size(rules, 0);
    }
    g_ptr_array_add(rules, rule);
}

void profiles_leave_out(Profiles *profiles, const char *pattern, bool of_exporters_only) {
    g_ptr_array_add(of_exporters_only ? profiles->exporters_own : profiles->left_out,
                    g_pattern_spec_new(pattern));
}

static bool matches_any(const GPtrArray *patterns, const char *metric) {
    bool matches = false;
    for (guint i = 0; i < patterns->len && !matches; i++) {
        matches = g_pattern_spec_match_string(patterns->pdata[i], metric);
    }
    return matches;
}

bool profiles_leave_out_of_exporters(const Profiles *profiles, const char *metric) {
    return matches_any(profiles->exporters_own, metric);
}

MetricPlan profiles_plan(const Profiles *profiles, const char *metric) {
    const Metric *known = g_hash_table_lookup(profiles->metrics, metric);
    return known ? known->plan : (MetricPlan){.left_out = matches_any(profiles->left_out, metric)};
}

const GPtrArray *profiles_rules(const Profiles *profiles, const char *metric) {
    const Metric *known = g_hash_table_lookup(profiles->metrics, metric);
    return known ? known->rules : NULL;
}

const char **profiles_call_metrics(const Profiles *profiles) {
    GPtrArray *metrics = g_ptr_array_new_null_terminated(1, NULL, true);
    for (guint i = 0; i < profiles->rules->len; i++) {
        const ProfileRule *rule = profiles->rules->pdata[i];
        if (rule->caller->len > 0) {
            key_add(metrics, rule->source.metric);
        }
    }
    return (const char **)g_ptr_array_free(metrics, false);
}
