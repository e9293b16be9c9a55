/* The files in tests/promises/config use every key. This is where each lands in a Config. */
#include "config/config_file.h"

#include "config/watched_files.h"
#include "support/check.h"

#define FOLDER SOURCE_DIR "/tests/promises/config/"

/* From each key of the schema to whether a file has it; NULL while no one is counting. */
static GHashTable *keys;

static bool map_has(const YamlNode *map, const char *key) {
    bool has = false;
    for (guint at = 0; at < map->items->len; at += 2) {
        has |= g_strcmp0(((const YamlNode *)map->items->pdata[at])->text, key) == 0;
    }
    return has;
}

/* The schema is the tables that pass through here: the linker puts this function in the way. A
 * profile's defaults are a rule's keys. */
// NOLINTBEGIN(bugprone-reserved-identifier)
__typeof__(entry_read_fields) __real_entry_read_fields, __wrap_entry_read_fields;

bool __wrap_entry_read_fields(const ConfigEntry *entry, const ConfigKey *fields, void *target,
                              GError **error) {
    bool counts =
        keys && g_str_has_prefix(entry->file, FOLDER) && g_strcmp0(entry->key, "defaults") != 0;
    for (const ConfigKey *field = fields; counts && field->key; field++) {
        /* A sensor's own name is above its keys. */
        const char *section = g_str_equal(fields->key, "watches") ? "sensors" : entry->key;
        char *name = g_strjoin(".", section ? section : "", field->key, NULL);
        bool used = g_hash_table_lookup(keys, name) || map_has(entry->node, field->key);
        g_hash_table_replace(keys, name, GINT_TO_POINTER(used));
    }
    return __real_entry_read_fields(entry, fields, target, error);
}
// NOLINTEND(bugprone-reserved-identifier)

static Config *config_read(const char *path) {
    Config *config = config_new(0);
    g_autoptr(GError) error = NULL;
    config_read_file(config, path, &error);
    assert_no_error(error);
    return config;
}

TEST(the_files_use_every_key_of_the_schema) {
    g_autoptr(GHashTable) found = keys =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    config_free(config_read(FOLDER "culprit.yaml"));
    config_free(config_read(FOLDER "fleet.yaml"));
    config_free(config_read(FOLDER "formats.yaml"));
    config_free(config_read(FOLDER "log-formats.yaml"));
    config_free(config_read(FOLDER "file-keys.yaml"));
    keys = NULL;
    assert_true(g_hash_table_contains(found, "shards.streams"));
    GHashTableIter each;
    g_hash_table_iter_init(&each, found);
    for (void *name = NULL, *used = NULL; g_hash_table_iter_next(&each, &name, &used);) {
        if (!used) {
            fail_msg("add the key %s to a file in %s", (char *)name, FOLDER);
        }
    }
}

static void assert_first(const GPtrArray *strings, const char *expected) {
    assert_true(strings->len > 0);
    assert_string_equal(strings->pdata[0], expected);
}

static void assert_access(const Endpoint *endpoint, const char *name) {
    g_autofree char *variable = g_ascii_strup(name, -1);
    g_autofree char *found = g_strjoin(
        " ", endpoint->token_file, endpoint->token_env, endpoint->user, endpoint->password_file,
        endpoint->password_env, endpoint->ca_file, endpoint->cert_file, endpoint->key_file, NULL);
    g_autoptr(GString) expected =
        g_string_new("@/token $_TOKEN reader @/password $_PASSWORD @/ca.pem @/cert.pem @/key.pem");
    g_autofree char *folder = g_strconcat(FOLDER, name, NULL);
    g_string_replace(expected, "$", variable, 0);
    g_string_replace(expected, "@", folder, 0);
    assert_string_equal(found, expected->str);
    if (endpoint->url) {
        assert_string_equal(endpoint->tenant, "shop");
        assert_string_equal(endpoint->tenant_header, "X-Tenant");
    }
}

TEST(the_keys_of_sources_keep_their_meaning) {
    g_autoptr(Config) config = config_read(FOLDER "culprit.yaml");
    assert_first(config->inputs, FOLDER "metrics.csv");
    const ServerConfig *prometheus = &config->remote.prometheus;
    assert_string_equal(prometheus->endpoint.url, "https://prometheus.example/prefix");
    assert_access(&prometheus->endpoint, "prometheus");
    assert_string_equal(prometheus->match, "cluster=\"eu\"");
    assert_true(prometheus->concurrency == 2 && prometheus->most == 1000);
    assert_int_equal(prometheus->timeout_ms, 20 * SECOND_MS);
    assert_access(&config->remote.loki.endpoint, "loki");
    assert_string_equal(config->remote.loki.match, "{namespace=\"shop\"}");
    assert_int_equal(config->remote.loki.most, 5000);
    assert_access(&config->remote.jaeger.endpoint, "jaeger");
    assert_int_equal(config->remote.jaeger.most, 9000);
    assert_string_equal(config->remote.trace_url, "https://traces.example/{trace_id}");
    assert_string_equal(config->remote.service, "checkout");
    assert_int_equal(config->remote.deadline_ms, 30 * SECOND_MS);
    assert_int_equal(g_time_zone_get_offset(config->time.zone, 0), 7200);
    assert_true(config->time.date_order == DATE_ORDER_DAY_FIRST &&
                config->decimal_mark == DECIMAL_COMMA);
    assert_int_equal(config->step_ms, 15 * SECOND_MS);
    assert_int_equal(config->memory_limit, 512 << 20);
    assert_first(config->ignore, "go_*");
    assert_first(config->counters, "jobs_done");
    assert_first(config->gauges, "queue_total");
    const WatchedFile *file = &g_array_index(config->watched_files, WatchedFile, 0);
    assert_string_equal(file->path, FOLDER "my.cnf");
    assert_string_equal(file->component, "db");
    assert_true(config->miner == MINER_COSINE && config->keeps_secrets);
    assert_first(config->log_keywords, "denied");
    const LogRule *log = &g_array_index(config->log_rules, LogRule, 0);
    assert_string_equal(log->files, "billing*.log");
    assert_string_equal(log->component, "billing");
    assert_contains(log->pattern, "(?<time>");
    assert_int_equal(g_time_zone_get_offset(log->zone, 0), 10800);
}

TEST(the_keys_of_a_diagnosis_keep_their_meaning) {
    g_autoptr(Config) config = config_read(FOLDER "culprit.yaml");
    const MeaningRule *rule = &g_array_index(config->meaning_rules, MeaningRule, 0);
    assert_string_equal(rule->pattern, "pg_*");
    assert_string_equal(rule->component, "db");
    assert_true(rule->role == ROLE_RESOURCE && rule->part == PART_DISK &&
                rule->worse == WORSE_LOWER);
    assert_int_equal(g_strv_length((char **)topology_components(config->topology)), 4);
    assert_int_equal(g_strv_length((char **)topology_components(config->dependencies)), 2);
    assert_first(config->objectives, "web_latency_seconds < 500ms");
    assert_int_equal(config->incidents.min_length_ms, 2 * MINUTE_MS);
    assert_int_equal(config->incidents.tolerated_gap_ms, 7 * MINUTE_MS);
    assert_int_equal(g_array_index(config->maintenance, TimeRange, 0).end, 1772337600000);
    assert_string_equal(config->store, FOLDER "incidents.db");
    assert_string_equal(config->instance, "eu-west");
    assert_string_equal(g_hash_table_lookup(config->aliases, "cpu_pct"), "node_cpu_percent");

    const NetworkSpec *network = config->network_spec;
    const Element *disk = network_spec_find(network, "db/disk", NULL);
    const Arc *arc =
        &disk->arcs[element_find_arc(disk, network_spec_find(network, "db/cache", NULL))];
    assert_true(arc->inverse && arc->dependency == 0.8);
    assert_true(element_find_arc(disk, network_spec_find(network, "backup", NULL)) <
                disk->arc_count);
    const Element *sensor = network_spec_find(network, "db_io", NULL);
    assert_true(sensor->sensor.kind == SENSOR_CORRELATION && sensor->arcs[0].from == disk);
    assert_first(sensor->sensor.series, "db_disk_*");
    assert_true(network_spec_find(network, "mix", NULL)->off);

    const Drills *drills = config->drills;
    assert_true(drills->rest_ms == 6 * MINUTE_MS && drills->timeout_ms == 45 * SECOND_MS);
    assert_string_equal(drills->abort_unless, "errors < 5");
    const DrillFault *fault = &g_array_index(drills->faults, DrillFault, 0);
    g_autofree char *words =
        g_strjoin(" ", fault->name, fault->start, fault->stop, fault->component, fault->part, NULL);
    assert_string_equal(words, "db-disk ./hog ./calm db disk");
    assert_int_equal(fault->duration_ms, 4 * MINUTE_MS);
    assert_null(fault[1].component);
}

TEST(the_keys_of_the_service_keep_their_meaning) {
    g_autoptr(Config) config = config_read(FOLDER "culprit.yaml");
    const ServeConfig *serve = &config->serve;
    assert_string_equal(serve->listen, "127.0.0.1:9000");
    assert_string_equal(serve->token_file, FOLDER "serve/token");
    assert_string_equal(serve->url, "https://culprit.example");
    assert_true(serve->window_ms == 3 * HOUR_MS && serve->delay_ms == 10 * SECOND_MS);
    assert_true(serve->debounce_ms == MINUTE_MS && serve->catch_up_ms == 2 * DAY_MS);
    assert_int_equal(serve->retention_ms, 30 * DAY_MS);
    const Receiver *receivers = &g_array_index(serve->receivers, Receiver, 0);
    assert_true(receivers[0].kind == RECEIVER_ALERTMANAGER && receivers[1].kind == RECEIVER_SLACK);
    assert_string_equal(receivers[0].name, "pager");
    assert_first(receivers[0].labels, "team");
    assert_access(&receivers[0].endpoint, "notify");
    assert_string_equal(receivers[1].url_file, FOLDER "slack-url");

    g_autoptr(Config) worker = config_read(FOLDER "fleet.yaml");
    const FleetConfig *fleet = &worker->fleet;
    assert_first(fleet->urls, "nats://n1.example:4222");
    assert_access(&fleet->access, "fleet");
    assert_string_equal(fleet->credentials_file, FOLDER "fleet/user.creds");
    assert_string_equal(fleet->name, "shops");
    assert_true(fleet->replicas == 1 && fleet->lease_ms == 20 * SECOND_MS);
    assert_first(fleet->instances, FOLDER "east.yaml");
    const Shard *shard = &g_array_index(fleet->shards, Shard, 0);
    g_autofree char *words = g_strjoin(" ", shard->name, shard->match, shard->streams, NULL);
    assert_string_equal(words, "edge namespace=\"edge\" {app=\"web\"}");
    assert_first(shard->input_patterns, FOLDER "edge.log");
    assert_string_equal(worker->topology_file, FOLDER "calls.csv");
}

static const ProfileRule *rule_of(const Config *config, const char *metric) {
    return profiles_rules(config->profiles, metric)->pdata[0];
}

TEST(the_keys_of_a_profile_keep_their_meaning) {
    g_autoptr(Config) config = config_read(FOLDER "culprit.yaml");
    assert_true(profiles_plan(config->profiles, "queue_other").left_out);
    assert_true(profiles_leave_out_of_exporters(config->profiles, "runtime_threads"));
    const ProfileRule *rule = rule_of(config, "queue_wait_total");
    assert_string_equal(rule->name, "queue_latency");
    assert_true(rule->source.counter_hint == COUNTER_HINT_COUNTER &&
                rule->source.combine == COMBINE_MAX);
    const LabelTest *tests = &g_array_index(rule->source.tests, LabelTest, 0);
    assert_true(!tests[0].negated && tests[1].negated);
    assert_first(rule->labels, "queue");
    assert_first(rule->component, "app");
    assert_first(rule->replica, "pod");
    assert_first(rule->host, "node");
    assert_true(rule->of_exporter && rule->role == ROLE_SYMPTOM && rule->worse == WORSE_HIGHER);
    assert_near(rule->unit.scale, 0.001, 1e-12);
    assert_int_equal(g_array_index(rule->divisors, SeriesFilter, 0).combine, COMBINE_MEAN);
    rule = rule_of(config, "queue_bytes");
    assert_true(rule->limited && rule->bound == 4096 && rule->part == PART_MEMORY);
    assert_true(rule->of_machine && rule->namespaced);
    rule = rule_of(config, "queue_refusals");
    assert_int_equal(rule->symptom, SYMPTOM_ERRORS);
    assert_first(rule->caller, "source");
    assert_first(rule->callee, "target");
    rule = rule_of(config, "queue_node_info");
    assert_int_equal(rule->fact, FACT_NICKNAME);
    assert_first(rule->address, "instance");
    rule = rule_of(config, "queue_uptime");
    assert_true(rule->event == CHANGE_RESTART && rule->trigger == TRIGGER_FALLS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_files_use_every_key_of_the_schema),
        cmocka_unit_test(the_keys_of_sources_keep_their_meaning),
        cmocka_unit_test(the_keys_of_a_diagnosis_keep_their_meaning),
        cmocka_unit_test(the_keys_of_the_service_keep_their_meaning),
        cmocka_unit_test(the_keys_of_a_profile_keep_their_meaning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
