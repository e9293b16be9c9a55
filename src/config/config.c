#include "config/config.h"

#include <glob.h>

#include "base/array.h"
#include "base/error.h"
#include "config/format_file.h"
#include "config/profile_file.h"
#include "config/watched_files.h"
#include "engine/logs/redactor.h"
#include "engine/slo/spelling.h"

void meaning_rule_clear(void *data) {
    MeaningRule *rule = data;
    g_free(rule->pattern);
    g_free(rule->component);
}

void log_rule_clear(void *data) {
    LogRule *rule = data;
    g_free(rule->files);
    g_free(rule->component);
    g_free(rule->pattern);
    g_clear_pointer(&rule->zone, g_time_zone_unref);
}

static GPtrArray *strings_new(void) {
    return g_ptr_array_new_null_terminated(1, g_free, true);
}

Config *config_new(TimeMs now) {
    Config *config = g_atomic_rc_box_new(Config);
    *config = (Config){
        .time.now = now,
        .inputs = strings_new(),
        .input_patterns = strings_new(),
        .serve = serve_config_make(),
        .fleet = fleet_config_make(),
        .ignore = strings_new(),
        .profile_files = strings_new(),
        .format_files = strings_new(),
        .counters = strings_new(),
        .gauges = strings_new(),
        .meaning_rules = array_new(sizeof(MeaningRule), meaning_rule_clear),
        .profiles = profiles_built_in(),
        .formats = formats_new(),
        .topology = topology_new(),
        .objectives = strings_new(),
        .slo_secrets = strings_new(),
        .typed_objectives = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .watched_files = watched_files_new(),
        .maintenance = g_array_new(false, false, sizeof(TimeRange)),
        .aliases = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .dependencies = topology_new(),
        .log_keywords = strings_new(),
        .log_rules = array_new(sizeof(LogRule), log_rule_clear),
    };
    return config;
}

static void config_clear(void *data) {
    Config *config = data;
    g_clear_pointer(&config->time.zone, g_time_zone_unref);
    g_ptr_array_unref(config->inputs);
    g_ptr_array_unref(config->input_patterns);
    serve_config_clear(&config->serve);
    fleet_config_clear(&config->fleet);
    remote_config_clear(&config->remote);
    g_free(config->file);
    g_ptr_array_unref(config->profile_files);
    g_ptr_array_unref(config->format_files);
    g_ptr_array_unref(config->ignore);
    g_ptr_array_unref(config->counters);
    g_ptr_array_unref(config->gauges);
    g_array_unref(config->watched_files);
    g_array_unref(config->meaning_rules);
    profiles_free(config->profiles);
    formats_free(config->formats);
    g_free(config->topology_file);
    topology_free(config->topology);
    g_ptr_array_unref(config->objectives);
    g_ptr_array_unref(config->slo_secrets);
    g_hash_table_unref(config->typed_objectives);
    g_array_unref(config->maintenance);
    g_free(config->store);
    g_free(config->instance);
    g_hash_table_unref(config->aliases);
    topology_free(config->dependencies);
    g_ptr_array_unref(config->log_keywords);
    g_array_unref(config->log_rules);
    g_clear_pointer(&config->known_templates, g_array_unref);
    drills_free(config->drills);
    network_spec_free(config->network_spec);
}

Config *config_ref(const Config *config) {
    return g_atomic_rc_box_acquire((Config *)config);
}

void config_free(Config *config) {
    if (config) {
        g_atomic_rc_box_release_full(config, config_clear);
    }
}

static bool set_text(char **field, const char *value, GError **error) {
    if (!*value) {
        return error_set(error, ERROR_INPUT, "the value is empty");
    }
    g_free(*field);
    *field = g_strdup(value);
    return true;
}

static bool set_timezone(Config *config, const char *value, GError **error) {
    GTimeZone *zone = time_zone_parse(value, error);
    if (zone) {
        g_clear_pointer(&config->time.zone, g_time_zone_unref);
        config->time.zone = zone;
    }
    return zone != NULL;
}

static bool set_date_order(Config *config, const char *value, GError **error) {
    static const char *const words[] = {
        [DATE_ORDER_DAY_FIRST] = "dmy", [DATE_ORDER_MONTH_FIRST] = "mdy"};
    return config_choose(value, words, G_N_ELEMENTS(words), &config->time.date_order, error);
}

static bool set_decimal(Config *config, const char *value, GError **error) {
    static const char *const words[] = {[DECIMAL_POINT] = "point", [DECIMAL_COMMA] = "comma"};
    return config_choose(value, words, G_N_ELEMENTS(words), &config->decimal_mark, error);
}

static bool set_step(Config *config, const char *value, GError **error) {
    return config_parse_length(value, &config->step_ms, error);
}

static bool set_memory_limit(Config *config, const char *value, GError **error) {
    return config_parse_size(value, &config->memory_limit, error);
}

/* "6h", or an instant. Clocks differ, so samples a little ahead of now are kept too. */
static bool set_since(Config *config, const char *value, GError **error) {
    TimeMs length;
    TimeMs start;
    if (duration_parse(value, &length, NULL)) {
        start = config->time.now - length;
    } else if (!instant_parse(value, &config->time, &start, error)) {
        return false;
    }
    config->keep = (TimeRange){start, MAX(start, config->time.now) + DAY_MS};
    return true;
}

static bool set_incident(Config *config, const char *value, GError **error) {
    return time_range_parse(value, &config->time, &config->incident, error);
}

static bool set_baseline(Config *config, const char *value, GError **error) {
    return time_range_parse(value, &config->time, &config->baseline, error);
}

static bool add_objective(Config *config, const char *value, GError **error G_GNUC_UNUSED) {
    g_autofree char *shown =
        config->keeps_secrets ? g_strdup(value) : redact_objective(value, config->slo_secrets);
    for (guint i = 0; i < config->objectives->len; i++) {
        if (objective_is_same(config->objectives->pdata[i], shown)) {
            return true;
        }
    }
    g_hash_table_insert(config->typed_objectives, g_strdup(shown), g_strdup(value));
    g_ptr_array_add(config->objectives, g_steal_pointer(&shown));
    return true;
}

const char *config_typed_objective(const Config *config, const char *objective) {
    const char *typed = g_hash_table_lookup(config->typed_objectives, objective);
    return typed ? typed : objective;
}

void config_keep_secrets(Config *config) {
    config->keeps_secrets = true;
    for (guint i = 0; i < config->objectives->len; i++) {
        g_autofree char *shown = config->objectives->pdata[i];
        config->objectives->pdata[i] = g_strdup(config_typed_objective(config, shown));
    }
}

static bool set_topology(Config *config, const char *value, GError **error) {
    topology_free(config->topology);
    config->topology = topology_new();
    return set_text(&config->topology_file, value, error);
}

static bool set_store(Config *config, const char *value, GError **error) {
    return set_text(&config->store, value, error);
}

static bool set_instance(Config *config, const char *value, GError **error) {
    return set_text(&config->instance, value, error);
}

static bool set_prometheus(Config *config, const char *value, GError **error) {
    return endpoint_set_url(&config->remote.prometheus.endpoint, value, error);
}

static bool set_loki(Config *config, const char *value, GError **error) {
    return endpoint_set_url(&config->remote.loki.endpoint, value, error);
}

static bool set_jaeger(Config *config, const char *value, GError **error) {
    return endpoint_set_url(&config->remote.jaeger.endpoint, value, error);
}

static bool set_trace_url(Config *config, const char *value, GError **error) {
    if (!g_regex_match_simple("^https?://[^\\s@/]+/\\S*\\{trace_id\\}\\S*$", value, G_REGEX_RAW,
                              0)) {
        return error_set(error, ERROR_INPUT,
                         "it must be a link with {trace_id} in it, and without a password, such as "
                         "https://jaeger.example/trace/{trace_id}");
    }
    return set_text(&config->remote.trace_url, value, error);
}

static bool set_match(Config *config, const char *value, GError **error) {
    return set_text(&config->remote.prometheus.match, value, error);
}

static bool set_streams(Config *config, const char *value, GError **error) {
    return set_text(&config->remote.loki.match, value, error);
}

static bool set_service(Config *config, const char *value, GError **error) {
    return set_text(&config->remote.service, value, error);
}

static bool set_alert(Config *config, const char *value, GError **error) {
    return set_text(&config->remote.alert, value, error);
}

static bool set_deadline(Config *config, const char *value, GError **error) {
    return config_parse_length(value, &config->remote.deadline_ms, error);
}

bool config_set(Config *config, const char *name, const char *value, GError **error) {
    static const struct {
        const char *name;
        bool (*set)(Config *config, const char *value, GError **error);
    } settings[] = {
        {"timezone", set_timezone},
        {"date-order", set_date_order},
        {"decimal", set_decimal},
        {"step", set_step},
        {"memory-limit", set_memory_limit},
        {"since", set_since},
        {"incident", set_incident},
        {"baseline", set_baseline},
        {"slo", add_objective},
        {"topology", set_topology},
        {"store", set_store},
        {"instance", set_instance},
        {"prometheus", set_prometheus},
        {"loki", set_loki},
        {"jaeger", set_jaeger},
        {"trace-url", set_trace_url},
        {"match", set_match},
        {"streams", set_streams},
        {"service", set_service},
        {"alert", set_alert},
        {"deadline", set_deadline},
    };
    const char *names[G_N_ELEMENTS(settings)];
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        names[i] = settings[i].name;
    }
    unsigned row = 0;
    return config_choose(name, names, G_N_ELEMENTS(names), &row, error) &&
           settings[row].set(config, value, error);
}

const char *config_instance(const Config *config) {
    return config->instance ? config->instance : DEFAULT_INSTANCE;
}

void config_add_input(Config *config, const char *pattern) {
    glob_t found = {0};
    glob(pattern, GLOB_NOCHECK, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        g_ptr_array_add(config->inputs, g_strdup(found.gl_pathv[i]));
    }
    g_ptr_array_add(config->input_patterns, g_strdup(pattern));
    globfree(&found);
}

void config_take_shard(Config *config, size_t shard) {
    const Shard *own = &g_array_index(config->fleet.shards, Shard, shard);
    config->fleet.shard = shard;
    config->fleet.job = g_strjoin("/", config_instance(config), own->name, NULL);
    for (guint other = 0; other < config->fleet.shards->len; other++) {
        const GPtrArray *patterns =
            g_array_index(config->fleet.shards, Shard, other).input_patterns;
        for (guint i = 0, place = 0; other != shard && i < patterns->len; i++) {
            if (g_ptr_array_find_with_equal_func(config->input_patterns, patterns->pdata[i],
                                                 g_str_equal, &place)) {
                g_ptr_array_remove_index(config->input_patterns, place);
            }
        }
    }
    if (own->match) {
        set_match(config, own->match, NULL);
    }
    if (own->streams) {
        set_streams(config, own->streams, NULL);
    }
}

const char *config_job(const Config *config) {
    return config->fleet.job ? config->fleet.job : config_instance(config);
}

const char *const *config_list(const GPtrArray *strings) {
    return strings->len ? (const char *const *)strings->pdata : NULL;
}

const Topology *config_topology(const Config *config) {
    return topology_components(config->topology)[0] ? config->topology : NULL;
}

ReadOptions config_read_options(const Config *config) {
    return (ReadOptions){
        .zone = config->time.zone,
        .date_order = config->time.date_order,
        .decimal_mark = config->decimal_mark,
        .step_ms = config->step_ms,
        .keep = config->keep,
        .memory_limit = config->memory_limit,
        .ignore = config_list(config->ignore),
        .counters = config_list(config->counters),
        .gauges = config_list(config->gauges),
        .slo_secrets = config->slo_secrets,
        .table_formats = config->formats->tables,
    };
}

LogOptions config_log_options(const Config *config) {
    return (LogOptions){
        .miner = config->miner,
        .keeps_secrets = config->keeps_secrets,
        .keywords = config_list(config->log_keywords),
        .rules = (const void *)config->log_rules->data,
        .rule_count = config->log_rules->len,
        .formats = config->formats->logs,
        .instance = config->instance,
        .known = config->known_templates ? (const void *)config->known_templates->data : NULL,
        .known_count = config->known_templates ? config->known_templates->len : 0,
    };
}

bool config_need_store(const Config *config, GError **error) {
    return config->store ||
           error_set(
               error, ERROR_INPUT,
               "no store: name one with --store FILE, CULPRIT_STORE, or `store:` in culprit.yaml");
}

DiagnoseOptions config_diagnose_options(const Config *config) {
    return (DiagnoseOptions){
        .instance = config->instance,
        .objectives = config_list(config->objectives),
        .incident = config->incident,
        .baseline = config->baseline,
        .examined = config->examined,
        .maintenance = (const void *)config->maintenance->data,
        .maintenance_count = config->maintenance->len,
        .zone = config->time.zone,
        .incidents = config->incidents,
        .aliases = config->aliases,
        .trace_url = config->remote.trace_url,
        .topology = config_topology(config),
        .network_spec = config->network_spec,
        .peers = config->fleet.peers,
    };
}
