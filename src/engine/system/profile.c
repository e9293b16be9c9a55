#include "engine/system/profile.h"

#include "base/array.h"
#include "base/names.h"
#include "engine/system/identity.h"
#include "engine/system/name_patterns.h"

/* All that the rules say of one metric. */
typedef struct {
    const char *name;
    GPatternSpec *pattern; /* NULL if the name is a whole one */
    MetricPlan plan;
    GPtrArray *rules;
    GPtrArray *labels;
    GPtrArray *naming;
    GPtrArray *detail;
} MetricRules;

struct Profiles {
    GPtrArray *rules;
    GHashTable *metrics;  /* name -> MetricRules */
    GPtrArray *patterned; /* MetricRules: a later file's first */
    GPtrArray *kinds;
    GArray *outcomes;
    GPtrArray *operations;
    GPtrArray *slices;
    GPtrArray *kept;        /* interned patterns */
    NamePatterns *patterns; /* of all that are patterned */
    NamePatterns *left_out;
    NamePatterns *exporters_own;
};

const char *combine_name(Combine combine) {
    static const char *const names[] = {
        [COMBINE_SUM] = "sum", [COMBINE_MAX] = "max", [COMBINE_MEAN] = "avg"};
    return names[combine];
}

static void label_test_clear(void *test) {
    g_clear_pointer(&((LabelTest *)test)->values, g_regex_unref);
}

/* An array of LabelTest. */
static GArray *label_tests_new(void) {
    return array_new(sizeof(LabelTest), label_test_clear);
}

SeriesFilter series_filter_make(void) {
    return (SeriesFilter){.tests = label_tests_new(), .counter_hint = COUNTER_HINT_GAUGE};
}

static void series_filter_clear(void *filter) {
    g_array_unref(((SeriesFilter *)filter)->tests);
}

bool series_filter_matches(const SeriesFilter *filter, const SeriesInfo *info) {
    bool matches = true;
    for (guint i = 0; matches && i < filter->tests->len; i++) {
        const LabelTest *test = &g_array_index(filter->tests, LabelTest, i);
        const Label *label = label_named(info, test->key);
        matches =
            (bool)g_regex_match(test->values, label ? label->value : "", 0, NULL) != test->negated;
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
                          .peer = g_ptr_array_new(),
                          .port = g_ptr_array_new(),
                          .failures = label_tests_new(),
                          .part = PART_CODE,
                          .divisors = array_new(sizeof(SeriesFilter), series_filter_clear)};
    return rule;
}

void profile_rule_free(ProfileRule *rule) {
    GPtrArray *lists[] = {rule->labels, rule->component, rule->replica, rule->host, rule->address,
                          rule->caller, rule->callee,    rule->peer,    rule->port};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_ptr_array_unref(lists[i]);
    }
    series_filter_clear(&rule->source);
    g_array_unref(rule->divisors);
    g_array_unref(rule->failures);
    g_free(rule);
}

const Label *label_first(const SeriesInfo *info, const GPtrArray *keys) {
    for (guint k = 0; k < keys->len; k++) {
        const Label *label = label_named(info, keys->pdata[k]);
        if (label && !g_str_equal(label->value, "unknown")) {
            return label;
        }
    }
    return NULL;
}

static void metric_free(void *data) {
    MetricRules *metric = data;
    g_clear_pointer(&metric->pattern, g_pattern_spec_free);
    g_ptr_array_unref(metric->rules);
    g_ptr_array_unref(metric->labels);
    g_ptr_array_unref(metric->naming);
    g_ptr_array_unref(metric->detail);
    g_free(metric);
}

static void server_kind_free(void *data) {
    ServerKind *kind = data;
    g_ptr_array_unref(kind->aliases);
    g_ptr_array_unref(kind->clients);
    g_free(kind);
}

Profiles *profiles_new(void) {
    Profiles *profiles = g_new(Profiles, 1);
    *profiles =
        (Profiles){.rules = g_ptr_array_new_with_free_func((GDestroyNotify)profile_rule_free),
                   .metrics = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, metric_free),
                   .patterned = g_ptr_array_new(),
                   .patterns = name_patterns_new(),
                   .kinds = g_ptr_array_new_with_free_func(server_kind_free),
                   .outcomes = label_tests_new(),
                   .operations = g_ptr_array_new(),
                   .slices = g_ptr_array_new(),
                   .kept = g_ptr_array_new(),
                   .left_out = name_patterns_new(),
                   .exporters_own = name_patterns_new()};
    return profiles;
}

void profiles_free(Profiles *profiles) {
    if (profiles) {
        g_hash_table_unref(profiles->metrics);
        g_ptr_array_unref(profiles->rules);
        g_ptr_array_unref(profiles->patterned);
        g_ptr_array_unref(profiles->kinds);
        g_array_unref(profiles->outcomes);
        g_ptr_array_unref(profiles->operations);
        g_ptr_array_unref(profiles->slices);
        g_ptr_array_unref(profiles->kept);
        name_patterns_free(profiles->patterns);
        name_patterns_free(profiles->left_out);
        name_patterns_free(profiles->exporters_own);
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

static void test_keys_add(GPtrArray *keys, const GArray *tests) {
    for (guint i = 0; i < tests->len; i++) {
        key_add(keys, g_array_index(tests, LabelTest, i).key);
    }
}

/* After its own file's patterns, and before those of earlier files. */
static void pattern_add(Profiles *profiles, MetricRules *metric, const char *profile) {
    guint at = 0;
    for (; at < profiles->patterned->len; at++) {
        const MetricRules *other = profiles->patterned->pdata[at];
        if (((const ProfileRule *)other->rules->pdata[0])->profile != profile) {
            break;
        }
    }
    metric->pattern = g_pattern_spec_new(metric->name);
    name_patterns_add(profiles->patterns, metric->name);
    g_ptr_array_insert(profiles->patterned, (gint)at, metric);
}

static MetricRules *metric_note(Profiles *profiles, const SeriesFilter *filter,
                                const ProfileRule *rule) {
    MetricRules *metric = g_hash_table_lookup(profiles->metrics, filter->metric);
    if (!metric) {
        metric = g_new(MetricRules, 1);
        *metric = (MetricRules){.name = filter->metric,
                                .rules = g_ptr_array_new(),
                                .labels = g_ptr_array_new_null_terminated(1, NULL, true),
                                .detail = g_ptr_array_new_null_terminated(1, NULL, true),
                                .naming = g_ptr_array_new_null_terminated(1, NULL, true)};
        g_hash_table_insert(profiles->metrics, (char *)filter->metric, metric);
    }
    g_autoptr(GPtrArray) usual = naming_keys();
    keys_add(metric->naming, rule->component->len ? rule->component : usual);
    const GPtrArray *lists[] = {usual,      rule->labels,  rule->component, rule->replica,
                                rule->host, rule->address, rule->caller,    rule->callee,
                                rule->peer, rule->port};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        keys_add(metric->labels, lists[i]);
    }
    const GPtrArray *ends[] = {rule->caller, rule->callee};
    for (size_t end = 0; end < G_N_ELEMENTS(ends); end++) {
        for (guint i = 0; i < ends[end]->len; i++) {
            key_add(metric->labels, namespace_key(ends[end]->pdata[i]));
        }
    }
    test_keys_add(metric->labels, filter->tests);
    test_keys_add(metric->labels, rule->failures);
    metric->plan = (MetricPlan){.counter_hint = filter->counter_hint,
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
    MetricRules *metric = metric_note(profiles, &rule->source, rule);
    if (!metric->pattern && strpbrk(metric->name, "*?")) {
        pattern_add(profiles, metric, rule->profile);
    }
    GPtrArray *rules = metric->rules;
    if (rules->len > 0 && ((const ProfileRule *)rules->pdata[0])->profile != rule->profile) {
        g_ptr_array_set_size(rules, 0);
    }
    g_ptr_array_add(rules, rule);
}

ServerKind *profiles_add_server_kind(Profiles *profiles, const char *profile) {
    ServerKind *kind = g_new(ServerKind, 1);
    *kind = (ServerKind){profile, g_ptr_array_new(), g_ptr_array_new()};
    g_ptr_array_add(profiles->kinds, kind);
    return kind;
}

const GPtrArray *profiles_server_kinds(const Profiles *profiles) {
    return profiles->kinds;
}

GArray *profiles_outcomes(const Profiles *profiles) {
    return profiles->outcomes;
}

GPtrArray *profiles_operations(const Profiles *profiles) {
    return profiles->operations;
}

GPtrArray *profiles_slices(const Profiles *profiles) {
    return profiles->slices;
}

void profiles_keep(Profiles *profiles, const char *pattern) {
    g_ptr_array_add(profiles->kept, (char *)name_intern(pattern));
}

bool profiles_keeps(const Profiles *profiles, const SeriesInfo *info, bool of_requests) {
    bool kept = false;
    for (guint i = 0; i < profiles->kept->len && !kept; i++) {
        const char *pattern = profiles->kept->pdata[i];
        kept =
            of_requests ? series_info_matches(info, pattern) : g_str_equal(pattern, info->metric);
    }
    return kept;
}

void profiles_leave_out(Profiles *profiles, const char *pattern, bool of_exporters_only) {
    name_patterns_add(of_exporters_only ? profiles->exporters_own : profiles->left_out, pattern);
}

bool profiles_leave_out_of_exporters(const Profiles *profiles, const char *metric) {
    return name_patterns_match(profiles->exporters_own, metric);
}

static const struct {
    const char *suffix;
    RequestPart part;
} PARTS[] = {{"_count", REQUEST_COUNT},
             {"_sum", REQUEST_TIME},
             {"_bucket", REQUEST_SUMMARY},
             {"_mean", REQUEST_SUMMARY},
             {"_max", REQUEST_SUMMARY}};

/* Returns the length of the name without the part's suffix. */
static size_t part_find(const char *metric, RequestPart *part) {
    for (size_t i = 0; i < G_N_ELEMENTS(PARTS); i++) {
        if (g_str_has_suffix(metric, PARTS[i].suffix)) {
            *part = PARTS[i].part;
            return strlen(metric) - strlen(PARTS[i].suffix);
        }
    }
    *part = g_str_has_suffix(metric, "_total") ? REQUEST_COUNT : REQUEST_SUMMARY;
    return strlen(metric);
}

char *request_family_name(const char *metric) {
    RequestPart part = REQUEST_NONE;
    return g_strndup(metric, part_find(metric, &part));
}

static bool is_requests(const MetricRules *metric) {
    return metric->rules->len > 0 &&
           ((const ProfileRule *)metric->rules->pdata[0])->side != SIDE_NONE;
}

void profiles_settle(Profiles *profiles) {
    GHashTableIter each;
    g_hash_table_iter_init(&each, profiles->metrics);
    for (void *value = NULL; g_hash_table_iter_next(&each, NULL, &value);) {
        MetricRules *metric = value;
        if (is_requests(metric)) {
            test_keys_add(metric->labels, profiles->outcomes);
            keys_add(metric->detail, metric->labels);
            keys_add(metric->detail, profiles->operations);
            keys_add(metric->detail, profiles->slices);
            metric->plan.labels = (const char *const *)metric->labels->pdata;
            metric->plan.detail = (const char *const *)metric->detail->pdata;
        }
    }
}

/* A whole name goes before what is left out, and that before a pattern of requests. */
static const MetricRules *metric_find(const Profiles *profiles, const char *name,
                                      MetricPlan *plan) {
    g_autofree char *plain = g_strdelimit(g_strdup(name), ".", '_');
    RequestPart part = REQUEST_NONE;
    g_autofree char *family = g_strndup(plain, part_find(plain, &part));
    const MetricRules *found = g_hash_table_lookup(profiles->metrics, name);
    found = found ? found : g_hash_table_lookup(profiles->metrics, plain);
    if (found && found->plan.counter_hint == COUNTER_HINT_COUNTER) {
        part = REQUEST_COUNT;
    } else if (!found) {
        found = g_hash_table_lookup(profiles->metrics, family);
        found = found && is_requests(found) ? found : NULL;
    }
    bool left_out = !found && name_patterns_match(profiles->left_out, plain);
    /* A recording rule's name has colons, and a computed series' has brackets. */
    bool may_fit =
        !found && !strpbrk(name, ":( ") &&
        (name_patterns_match(profiles->patterns, family) ||
         (!g_str_equal(plain, family) && name_patterns_match(profiles->patterns, plain)));
    for (guint i = 0; i < profiles->patterned->len && !found && may_fit; i++) {
        const MetricRules *metric = profiles->patterned->pdata[i];
        bool requests = is_requests(metric);
        if (!(requests && left_out) &&
            g_pattern_spec_match_string(metric->pattern, requests ? family : plain)) {
            found = metric;
        }
    }
    *plan = found ? found->plan : (MetricPlan){.left_out = left_out};
    if (found && is_requests(found)) {
        plan->request = part;
        plan->counter_hint = part == REQUEST_SUMMARY ? COUNTER_HINT_UNKNOWN : COUNTER_HINT_COUNTER;
    }
    return found;
}

MetricPlan profiles_plan(const Profiles *profiles, const char *metric) {
    MetricPlan plan;
    metric_find(profiles, metric, &plan);
    return plan;
}

const GPtrArray *profiles_rules(const Profiles *profiles, const char *metric) {
    MetricPlan plan;
    const MetricRules *known = metric_find(profiles, metric, &plan);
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
