/* An entry of `metrics` makes one rule for each name that it matches, from the file's `defaults`
 * and then from its own keys. */
#include "config/profile_file.h"

#include "base/embedded.h"
#include "base/error.h"
#include "base/input_stream.h"
#include "base/limits.h"
#include "base/names.h"
#include "base/number.h"
#include "config/values.h"

typedef struct {
    Profiles *profiles;
    ServerKind *kind;
    const YamlNode *defaults; /* or NULL */
} ProfileReader;

static ProfileRule *rule_of(const ConfigEntry *entry) {
    return entry->target;
}

static bool read_name(const ConfigEntry *entry, const char **name, GError **error) {
    *name = name_intern(entry_text(entry, error));
    return *name != NULL;
}

static bool append_name(const ConfigEntry *entry, GError **error) {
    const char *name = NULL;
    if (read_name(entry, &name, error)) {
        g_ptr_array_add(entry->target, (char *)name);
    }
    return name != NULL;
}

static bool read_labels(const ConfigEntry *entry, GError **error) {
    return entry_read_each(entry, append_name, rule_of(entry)->labels, error);
}

/* These replace the default. */
static bool read_keys(const ConfigEntry *entry, GError **error) {
    ProfileRule *rule = rule_of(entry);
    GPtrArray *keys = g_str_equal(entry->key, "component") ? rule->component
                      : g_str_equal(entry->key, "replica") ? rule->replica
                      : g_str_equal(entry->key, "host")    ? rule->host
                      : g_str_equal(entry->key, "address") ? rule->address
                      : g_str_equal(entry->key, "peer")    ? rule->peer
                      : g_str_equal(entry->key, "port")    ? rule->port
                      : g_str_equal(entry->key, "caller")  ? rule->caller
                                                           : rule->callee;
    g_ptr_array_set_size(keys, 0);
    return entry_read_each(entry, append_name, keys, error);
}

static bool read_flag(const ConfigEntry *entry, GError **error) {
    ProfileRule *rule = rule_of(entry);
    bool *flag = g_str_equal(entry->key, "machine")      ? &rule->of_machine
                 : g_str_equal(entry->key, "namespaced") ? &rule->namespaced
                 : g_str_equal(entry->key, "exclusive")  ? &rule->exclusive
                                                         : &rule->of_exporter;
    return entry_flag(entry, flag, error);
}

static bool read_test(const ConfigEntry *entry, GError **error) {
    if (entry->node->items->len > 0) {
        return entry_refuse(entry, "expected one pattern, such as \"read|write\"", error);
    }
    LabelTest test = {name_intern(entry->key),
                      name_intern(entry->node->text ? entry->node->text : ""), NULL, false};
    g_autofree char *anchored = g_strdup_printf("^(?:%s)\\z", test.pattern);
    test.values = g_regex_new(anchored, G_REGEX_RAW, 0, NULL);
    g_array_append_val(entry->target, test);
    return test.values ||
           entry_check(entry,
                       error_set(error, ERROR_INPUT,
                                 "\"%s\" is not a regular expression; \".*\" stands for any text",
                                 test.pattern),
                       error);
}

/* The filter is the first member of a rule, so these read either. */
static SeriesFilter *filter_of(const ConfigEntry *entry) {
    return entry->target;
}
G_STATIC_ASSERT(offsetof(ProfileRule, source) == 0);

static bool read_tests(const ConfigEntry *entry, GError **error) {
    GArray *tests = filter_of(entry)->tests;
    guint first = tests->len;
    bool ok = entry_read_pairs(entry, "expected labels and patterns, such as {mode: idle|iowait}",
                               read_test, tests, error);
    for (guint i = first; i < tests->len; i++) {
        g_array_index(tests, LabelTest, i).negated = g_str_equal(entry->key, "unless");
    }
    return ok;
}

static bool read_fails(const ConfigEntry *entry, GError **error) {
    return entry_read_pairs(entry,
                            "expected labels and the values of a failure, such as {code: 5..}",
                            read_test, rule_of(entry)->failures, error);
}

static bool read_side(const ConfigEntry *entry, GError **error) {
    static const char *const words[] = {[SIDE_SERVER] = "server", [SIDE_CLIENT] = "client"};
    rule_of(entry)->measures = true;
    return entry_choose(entry, words, G_N_ELEMENTS(words), &rule_of(entry)->side, error);
}

static bool read_type(const ConfigEntry *entry, GError **error) {
    static const char *const words[] = {
        [COUNTER_HINT_COUNTER] = "counter", [COUNTER_HINT_GAUGE] = "gauge"};
    return entry_choose(entry, words, G_N_ELEMENTS(words), &filter_of(entry)->counter_hint, error);
}

static bool read_combine(const ConfigEntry *entry, GError **error) {
    const char *words[] = {combine_name(COMBINE_SUM), combine_name(COMBINE_MAX),
                           combine_name(COMBINE_MEAN)};
    return entry_choose(entry, words, G_N_ELEMENTS(words), &filter_of(entry)->combine, error);
}

static bool read_metric(const ConfigEntry *entry, GError **error) {
    return read_name(entry, &filter_of(entry)->metric, error);
}

/* A number; a metric's name, which takes the rule's own tests; or a filter of its own. */
static bool read_divisor(const ConfigEntry *entry, GError **error) {
    static const ConfigKey fields[] = {{"match", read_metric},
                                       {"where", read_tests},
                                       {"unless", read_tests},
                                       {"combine", read_combine},
                                       {0}};
    ProfileRule *rule = rule_of(entry);
    const char *text = entry->node->text;
    if (text && number_parse(text, strlen(text), &rule->bound)) {
        return rule->bound > 0 || entry_refuse(entry, "give a number above zero", error);
    }
    SeriesFilter fresh = series_filter_make();
    g_array_append_val(rule->divisors, fresh);
    SeriesFilter *filter = &g_array_index(rule->divisors, SeriesFilter, rule->divisors->len - 1);
    filter->counter_hint = rule->limited ? COUNTER_HINT_GAUGE : rule->source.counter_hint;
    filter->combine = rule->limited ? COMBINE_MAX : rule->source.combine;
    if (entry->node->kind == YAML_KIND_MAP) {
        return entry_read_fields(entry, fields, filter, error) &&
               (filter->metric || entry_refuse(entry, "add the metric, as match: NAME", error));
    }
    for (guint i = 0; i < rule->source.tests->len; i++) {
        LabelTest test = g_array_index(rule->source.tests, LabelTest, i);
        test.values = g_regex_ref(test.values);
        g_array_append_val(filter->tests, test);
    }
    return read_name(entry, &filter->metric, error);
}

static bool read_divisors(const ConfigEntry *entry, GError **error) {
    ProfileRule *rule = rule_of(entry);
    if (rule->divisors->len > 0 || rule->bound > 0) {
        return entry_refuse(entry, "give either per or limit, and give it once", error);
    }
    rule->limited = g_str_equal(entry->key, "limit");
    return entry_read_each(entry, read_divisor, rule, error);
}

static bool read_as(const ConfigEntry *entry, GError **error) {
    return read_name(entry, &rule_of(entry)->name, error);
}

/* It brings its usual direction. */
static bool read_role(const ConfigEntry *entry, GError **error) {
    ProfileRule *rule = rule_of(entry);
    rule->measures = g_strcmp0(entry->node->text, "none") != 0;
    bool ok = !rule->measures || entry_role(entry, &rule->role, error);
    rule->worse = rule->role == ROLE_LOAD || rule->role == ROLE_OTHER ? WORSE_EITHER : WORSE_HIGHER;
    return ok;
}

static bool read_part(const ConfigEntry *entry, GError **error) {
    return entry_part(entry, &rule_of(entry)->part, error);
}

static bool read_worse(const ConfigEntry *entry, GError **error) {
    return entry_worse(entry, &rule_of(entry)->worse, error);
}

static bool read_symptom(const ConfigEntry *entry, GError **error) {
    static const char *const words[] = {[SYMPTOM_LATENCY] = "latency", [SYMPTOM_ERRORS] = "errors"};
    return entry_choose(entry, words, G_N_ELEMENTS(words), &rule_of(entry)->symptom, error);
}

static bool read_unit(const ConfigEntry *entry, GError **error) {
    const char *text = entry_text(entry, error);
    rule_of(entry)->has_unit = true;
    return text && (unit_parse(text, strlen(text), &rule_of(entry)->unit) ||
                    entry_refuse(entry, "expected a unit, such as ms, B/s or ratio", error));
}

static bool read_fact(const ConfigEntry *entry, GError **error) {
    static const char *const words[] = {
        [FACT_REACHED] = "reached",           [FACT_KERNEL] = "kernel",
        [FACT_NICKNAME] = "nickname",         [FACT_OWNER] = "owner",
        [FACT_HOST_NETWORK] = "host_network", [FACT_VERSION] = "version"};
    return entry_choose(entry, words, G_N_ELEMENTS(words), &rule_of(entry)->fact, error);
}

static bool read_event(const ConfigEntry *entry, GError **error) {
    const char *words[CHANGE_KIND_COUNT];
    for (ChangeKind kind = 0; kind < CHANGE_KIND_COUNT; kind++) {
        words[kind] = change_kind_name(kind);
    }
    rule_of(entry)->trigger = TRIGGER_RISES;
    return entry_choose(entry, words, CHANGE_KIND_COUNT, &rule_of(entry)->event, error);
}

static bool read_trigger(const ConfigEntry *entry, GError **error) {
    static const char *const words[] = {[TRIGGER_RISES] = "rises",
                                        [TRIGGER_FALLS] = "falls",
                                        [TRIGGER_APPEARS] = "appears",
                                        [TRIGGER_DATES] = "dates",
                                        [TRIGGER_RESTARTS] = "restarts"};
    return rule_of(entry)->trigger == TRIGGER_NEVER
               ? entry_refuse(entry, "add the event, as in event: restart", error)
               : entry_choose(entry, words, G_N_ELEMENTS(words), &rule_of(entry)->trigger, error);
}

static bool read_later(const ConfigEntry *entry G_GNUC_UNUSED, GError **error G_GNUC_UNUSED) {
    return true;
}

/* In the order they are read: a divisor takes the type and the tests. */
static const ConfigKey RULE_FIELDS[] = {
    {"match", read_later},     {"as", read_as},
    {"type", read_type},       {"where", read_tests},
    {"unless", read_tests},    {"combine", read_combine},
    {"labels", read_labels},   {"component", read_keys},
    {"replica", read_keys},    {"host", read_keys},
    {"address", read_keys},    {"caller", read_keys},
    {"callee", read_keys},     {"machine", read_flag},
    {"namespaced", read_flag}, {"exporter", read_flag},
    {"role", read_role},       {"part", read_part},
    {"symptom", read_symptom}, {"worse", read_worse},
    {"unit", read_unit},       {"per", read_divisors},
    {"limit", read_divisors},  {"tells", read_fact},
    {"event", read_event},     {"when", read_trigger},
    {"peer", read_keys},       {"port", read_keys},
    {"exclusive", read_flag},  {"requests", read_side},
    {"fails", read_fails},     {0},
};

static bool rule_add(const ConfigEntry *entry, const char *metric, GError **error) {
    const ProfileReader *reader = entry->target;
    g_autoptr(ProfileRule) rule = profile_rule_new();
    rule->profile = name_intern(entry->file);
    rule->source.metric = rule->name = metric;
    ConfigEntry defaults = {entry->file, "defaults", reader->defaults, NULL};
    if ((reader->defaults && !entry_read_fields(&defaults, RULE_FIELDS, rule, error)) ||
        !entry_read_fields(entry, RULE_FIELDS, rule, error)) {
        return false;
    }
    if (!metric) {
        return entry_refuse(entry, "add the metric, as in match: redis_connected_clients", error);
    }
    if (strpbrk(metric, rule->measures && rule->side == SIDE_NONE ? "*?{" : "{")) {
        return entry_refuse(entry, "match takes whole names; choose by label with where", error);
    }
    if (rule->side != SIDE_NONE &&
        (rule->divisors->len > 0 || rule->bound > 0 || rule->name != metric)) {
        return entry_refuse(entry, "requests make their own series; remove as, per and limit",
                            error);
    }
    if (!rule->measures && (rule->divisors->len > 0 || rule->bound > 0 || rule->name != metric)) {
        return entry_refuse(entry, "add the series' role, as in role: resource", error);
    }
    if ((rule->caller->len > 0) != (rule->callee->len > 0)) {
        return entry_refuse(entry, "a call needs both caller and callee", error);
    }
    if (rule->limited && rule->name == metric) {
        g_autofree char *name = g_strconcat(metric, "_of_limit", NULL);
        rule->name = name_intern(name);
    }
    profiles_add_rule(reader->profiles, g_steal_pointer(&rule));
    return true;
}

static bool read_rules(const ConfigEntry *entry, GError **error) {
    g_autoptr(GPtrArray) metrics = g_ptr_array_new();
    const GPtrArray *items = entry->node->items;
    for (guint at = 0; entry->node->kind == YAML_KIND_MAP && at < items->len; at += 2) {
        ConfigEntry match = {entry->file, "match", items->pdata[at + 1], NULL};
        if (g_strcmp0(((const YamlNode *)items->pdata[at])->text, match.key) == 0 &&
            !entry_read_each(&match, append_name, metrics, error)) {
            return false;
        }
    }
    bool ok = metrics->len > 0 || rule_add(entry, NULL, error);
    for (guint i = 0; ok && i < metrics->len; i++) {
        ok = rule_add(entry, metrics->pdata[i], error);
    }
    return ok;
}

static bool read_metrics(const ConfigEntry *entry, GError **error) {
    return entry_read_each(entry, read_rules, entry->target, error);
}

static bool read_defaults(const ConfigEntry *entry, GError **error G_GNUC_UNUSED) {
    ((ProfileReader *)entry->target)->defaults = entry->node;
    return true;
}

static bool read_pattern(const ConfigEntry *entry, GError **error) {
    const char *pattern = entry_text(entry, error);
    if (pattern) {
        profiles_leave_out(entry->target, pattern, !g_str_equal(entry->key, "leave_out"));
    }
    return pattern != NULL;
}

static bool read_patterns(const ConfigEntry *entry, GError **error) {
    return entry_read_each(entry, read_pattern, ((ProfileReader *)entry->target)->profiles, error);
}

typedef struct {
    GArray *tests;
    GPtrArray *labels;
} OutcomeRule;

static bool read_outcome_labels(const ConfigEntry *entry, GError **error) {
    return entry_read_each(entry, append_name, ((OutcomeRule *)entry->target)->labels, error);
}

static bool read_outcome_failures(const ConfigEntry *entry, GError **error) {
    const OutcomeRule *outcome = entry->target;
    bool ok = true;
    for (guint i = 0; ok && i < outcome->labels->len; i++) {
        ok = read_test(
            &(ConfigEntry){entry->file, outcome->labels->pdata[i], entry->node, outcome->tests},
            error);
    }
    return ok;
}

static bool read_outcome(const ConfigEntry *entry, GError **error) {
    static const ConfigKey fields[] = {
        {"labels", read_outcome_labels}, {"failed", read_outcome_failures}, {0}};
    g_autoptr(GPtrArray) labels = g_ptr_array_new();
    OutcomeRule outcome = {entry->target, labels};
    guint before = outcome.tests->len;
    return entry_read_fields(entry, fields, &outcome, error) &&
           (outcome.tests->len > before ||
            entry_refuse(entry, "expected both keys, as in {labels: code, failed: 5..}", error));
}

static bool read_outcomes(const ConfigEntry *entry, GError **error) {
    return entry_read_each(entry, read_outcome,
                           profiles_outcomes(((ProfileReader *)entry->target)->profiles), error);
}

static bool read_names(const ConfigEntry *entry, GError **error) {
    const ProfileReader *reader = entry->target;
    GPtrArray *names = g_str_equal(entry->key, "aliases")   ? reader->kind->aliases
                       : g_str_equal(entry->key, "slices")  ? profiles_slices(reader->profiles)
                       : g_str_equal(entry->key, "clients") ? reader->kind->clients
                                                            : profiles_operations(reader->profiles);
    return entry_read_each(entry, append_name, names, error);
}

static bool profile_add(Profiles *profiles, const char *name, const char *text, size_t size,
                        GError **error) {
    static const ConfigKey fields[] = {
        {"leave_out", read_patterns}, {"leave_out_of_exporters", read_patterns},
        {"outcomes", read_outcomes},  {"operations", read_names},
        {"slices", read_names},       {"aliases", read_names},
        {"clients", read_names},      {"defaults", read_defaults},
        {"metrics", read_metrics},    {0}};
    g_autoptr(YamlNode) root = yaml_tree_parse(name, text, size, error);
    return root && entry_read_fields(
                       &(ConfigEntry){name, NULL, root, NULL}, fields,
                       &(ProfileReader){
                           profiles, profiles_add_server_kind(profiles, name_intern(name)), NULL},
                       error);
}

bool profiles_parse(Profiles *profiles, const char *name, const char *text, size_t size,
                    GError **error) {
    bool ok = profile_add(profiles, name, text, size, error);
    profiles_settle(profiles);
    return ok;
}

extern const EmbeddedFile profile_files[];

Profiles *profiles_built_in(void) {
    Profiles *profiles = profiles_new();
    for (const EmbeddedFile *file = profile_files; file->name; file++) {
        g_autoptr(GError) error = NULL;
        profile_add(profiles, file->name, file->bytes, file->size, &error);
        g_assert_no_error(error);
    }
    profiles_settle(profiles);
    return profiles;
}

bool profiles_read_file(Profiles *profiles, const char *path, GError **error) {
    const char *name = NULL;
    size_t size = 0;
    g_autofree char *text = input_read_whole(path, LIMIT_CONFIG_BYTES, &name, &size, error);
    return text && profiles_parse(profiles, name, text, size, error);
}
