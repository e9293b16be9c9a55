#include "ingest/bundle/bundle_manifest.h"

#include "base/error.h"
#include "base/input_stream.h"
#include "base/limits.h"
#include "config/config_file.h"
#include "config/format_file.h"
#include "config/profile_file.h"
#include "config/yaml_tree.h"
#include "ingest/prometheus/api.h"

/* The sections of culprit.yaml that no flag overrides, and that name no file and no server. */
static const char *const KEPT_SECTIONS[] = {"ignore",    "counters", "gauges",  "series", "network",
                                            "incidents", "logs",     "aliases", NULL};

static const struct {
    const char *key;
    size_t offset;      /* where it is read to */
    size_t term_offset; /* and written from */
} RANGES[] = {{"incident", offsetof(Config, incident), offsetof(FetchTerms, incident)},
              {"baseline", offsetof(Config, baseline), offsetof(FetchTerms, baseline)},
              {"examined", offsetof(Config, examined), offsetof(FetchTerms, examined)},
              {"keep", offsetof(Config, keep), offsetof(FetchTerms, keep)}};

/* Of a format. They are real lines, and only tests read them. */
static const char *const SAMPLE_SECTIONS[] = {"sample", "expected", NULL};

/* Keeps the `sections`, or else all but those. */
static void filter_sections(YamlNode *root, const char *const *sections, bool keeps) {
    for (guint at = root->kind == YAML_KIND_MAP ? root->items->len : 0; at > 0; at -= 2) {
        const YamlNode *key = root->items->pdata[at - 2];
        if (!key->text || (bool)g_strv_contains(sections, key->text) != keeps) {
            g_ptr_array_remove_range(root->items, at - 2, 2);
        }
    }
}

static void write_yaml(JsonWriter *writer, const char *key, const YamlNode *node,
                       Redactor *redactor) {
    const GPtrArray *items = node->items;
    if (node->kind == YAML_KIND_MAP) {
        json_begin_object(writer, key);
        for (guint at = 0; at < items->len; at += 2) {
            if (((const YamlNode *)items->pdata[at + 1])->kind != YAML_KIND_NOTHING) {
                g_autofree char *name =
                    redact_matchers(redactor, ((const YamlNode *)items->pdata[at])->text);
                write_yaml(writer, name, items->pdata[at + 1], redactor);
            }
        }
        json_end_object(writer);
    } else if (node->kind == YAML_KIND_LIST) {
        json_begin_array(writer, key);
        for (guint at = 0; at < items->len; at++) {
            write_yaml(writer, NULL, items->pdata[at], redactor);
        }
        json_end_array(writer);
    } else {
        /* A pattern of lines, unlike one of series, has no braces after a name. */
        bool is_series =
            node->text && g_regex_match_simple("^[^(\\\\]*\\{", node->text, G_REGEX_RAW, 0);
        g_autofree char *text = redact_matchers(is_series ? redactor : NULL, node->text);
        json_write_string(writer, key, text);
    }
}

static YamlNode *yaml_read(const char *path, GError **error) {
    const char *name = NULL;
    size_t size = 0;
    g_autofree char *text = input_read_whole(path, LIMIT_CONFIG_BYTES, &name, &size, error);
    return text ? yaml_tree_parse(name, text, size, error) : NULL;
}

/* As a string, since JSON is YAML, and the configuration's reader takes that. Comments are gone. */
static void write_document(JsonWriter *writer, const char *key, const YamlNode *root,
                           Redactor *redactor) {
    JsonWriter *inner = json_writer_new();
    if (root->kind == YAML_KIND_MAP) {
        write_yaml(inner, NULL, root, redactor);
    }
    g_autofree char *text = json_writer_finish(inner);
    json_write_string(writer, key, text);
}

static bool write_sections(JsonWriter *writer, const char *path, Redactor *redactor,
                           GError **error) {
    g_autoptr(YamlNode) root = yaml_read(path, error);
    if (root) {
        filter_sections(root, KEPT_SECTIONS, true);
        write_document(writer, "sections", root, redactor);
    }
    return root != NULL;
}

/* The profiles as a list; or the formats as an object, since each is called after its file. */
static bool write_documents(JsonWriter *writer, const GPtrArray *paths, bool are_formats,
                            GError **error) {
    bool ok = true;
    (are_formats ? json_begin_object : json_begin_array)(writer,
                                                         are_formats ? "formats" : "profiles");
    for (guint i = 0; ok && i < paths->len; i++) {
        g_autoptr(YamlNode) root = yaml_read(paths->pdata[i], error);
        g_autofree char *name = are_formats ? g_path_get_basename(paths->pdata[i]) : NULL;
        ok = root != NULL;
        if (ok) {
            filter_sections(root, SAMPLE_SECTIONS, false);
            write_document(writer, name, root, NULL);
        }
    }
    (are_formats ? json_end_object : json_end_array)(writer);
    return ok;
}

static void write_pair(JsonWriter *writer, const char *first, const char *second) {
    if (second) {
        json_begin_array(writer, NULL);
        json_write_string(writer, NULL, first);
        json_write_string(writer, NULL, second);
        json_end_array(writer);
    }
}

static const char *const FLAGS[] = {"timezone", "date-order", "decimal", "step",
                                    "instance", "slo",        NULL};

static void write_flags(JsonWriter *writer, const FetchTerms *terms, const Config *config,
                        Redactor *redactor) {
    static const char *const orders[] = {NULL, "dmy", "mdy"};
    static const char *const marks[] = {NULL, "point", "comma"};
    g_autofree char *step = g_strdup_printf("%" G_GINT64_FORMAT "ms", terms->step_ms);
    json_begin_array(writer, "flags");
    write_pair(writer, "timezone",
               config->time.zone ? g_time_zone_get_identifier(config->time.zone) : NULL);
    write_pair(writer, "date-order", orders[config->time.date_order]);
    write_pair(writer, "decimal", marks[config->decimal_mark]);
    write_pair(writer, "step", terms->step_ms ? step : NULL);
    write_pair(writer, "instance", config->instance);
    for (guint i = 0; i < terms->objectives->len; i++) {
        g_autofree char *slo = redact_matchers(redactor, terms->objectives->pdata[i]);
        write_pair(writer, "slo", slo);
    }
    json_end_array(writer);
}

/* A call to itself only names a component. */
static void write_calls(JsonWriter *writer, const Topology *topology) {
    json_begin_array(writer, "calls");
    for (const char *const *name = topology_components(topology); *name; name++) {
        write_pair(writer, *name, *name);
    }
    for (size_t i = 0; i < topology_call_count(topology); i++) {
        write_pair(writer, topology_call(topology, i).caller, topology_call(topology, i).callee);
    }
    json_end_array(writer);
}

static void write_range(JsonWriter *writer, const char *key, TimeRange range) {
    json_begin_array(writer, key);
    json_write_integer(writer, NULL, range.start);
    json_write_integer(writer, NULL, range.end);
    json_end_array(writer);
}

bool manifest_write_settings(JsonWriter *writer, const FetchTerms *terms, const Config *config,
                             Redactor *redactor, GError **error) {
    write_flags(writer, terms, config, redactor);
    write_calls(writer, config->topology);
    for (size_t i = 0; i < G_N_ELEMENTS(RANGES); i++) {
        write_range(writer, RANGES[i].key,
                    G_STRUCT_MEMBER(TimeRange, terms, RANGES[i].term_offset));
    }
    json_begin_array(writer, "maintenance");
    for (guint i = 0; i < terms->maintenance->len; i++) {
        write_range(writer, NULL, g_array_index(terms->maintenance, TimeRange, i));
    }
    json_end_array(writer);
    return write_documents(writer, config->profile_files, false, error) &&
           write_documents(writer, config->format_files, true, error) &&
           (!config->file || write_sections(writer, config->file, redactor, error));
}

static const char *pair_text(const JsonNode *pair, size_t index) {
    return json_child_count(pair) == 2 ? json_item(pair, index)->text : "";
}

static TimeRange range_of(const JsonNode *pair) {
    TimeRange range = {0};
    g_ascii_string_to_signed(pair_text(pair, 0), 10, 0, LATEST_SAVED_MS, &range.start, NULL);
    g_ascii_string_to_signed(pair_text(pair, 1), 10, 0, LATEST_SAVED_MS, &range.end, NULL);
    return range;
}

static bool read_sections(const JsonNode *manifest, Config *config, GError **error) {
    const JsonNode *profiles = json_node_member(manifest, "profiles");
    for (size_t i = 0; i < json_child_count(profiles); i++) {
        const char *text = json_item(profiles, i)->text;
        if (!profiles_parse(config->profiles, "its profile", text, strlen(text), error)) {
            return false;
        }
    }
    const JsonNode *formats = json_node_member(manifest, "formats");
    for (size_t i = 0; i < json_child_count(formats); i++) {
        const JsonNode *format = json_item(formats, i);
        if (!formats_parse(config->formats, format->key ? format->key : "its format", format->text,
                           strlen(format->text), error)) {
            return false;
        }
    }
    const char *text = json_member_text(manifest, "sections");
    g_autoptr(YamlNode) root = yaml_tree_parse("its settings", text, strlen(text), error);
    if (root) {
        filter_sections(root, KEPT_SECTIONS, true);
    }
    return root && config_read_tree(config, "its settings", root, error);
}

bool manifest_read_settings(const JsonNode *manifest, Config *config, GError **error) {
    const JsonNode *flags = json_node_member(manifest, "flags");
    for (size_t i = 0; i < json_child_count(flags); i++) {
        const char *name = pair_text(json_item(flags, i), 0);
        if (g_strv_contains(FLAGS, name) &&
            !config_set(config, name, pair_text(json_item(flags, i), 1), error)) {
            return false;
        }
    }
    const JsonNode *calls = json_node_member(manifest, "calls");
    for (size_t i = 0; i < json_child_count(calls); i++) {
        topology_add_call(config->topology, pair_text(json_item(calls, i), 0),
                          pair_text(json_item(calls, i), 1));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(RANGES); i++) {
        G_STRUCT_MEMBER(TimeRange, config, RANGES[i].offset) =
            range_of(json_node_member(manifest, RANGES[i].key));
    }
    const JsonNode *windows = json_node_member(manifest, "maintenance");
    for (size_t i = 0; i < json_child_count(windows); i++) {
        TimeRange window = range_of(json_item(windows, i));
        g_array_append_val(config->maintenance, window);
    }
    return read_sections(manifest, config, error);
}
