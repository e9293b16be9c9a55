#include "config/fleet_section.h"

#include "base/array.h"
#include "config/values.h"

#define DEFAULT_NAME "culprit"
#define DEFAULT_LEASE_MS (15 * SECOND_MS)
#define SHORTEST_LEASE_MS SECOND_MS
#define LONGEST_LEASE_MS HOUR_MS
enum { DEFAULT_REPLICAS = 3, MOST_REPLICAS = 5 /* JetStream's limit */ };

static void shard_clear(void *data) {
    Shard *shard = data;
    g_free(shard->name);
    g_ptr_array_unref(shard->input_patterns);
    g_free(shard->match);
    g_free(shard->streams);
}

FleetConfig fleet_config_make(void) {
    FleetConfig fleet = {.urls = g_ptr_array_new_with_free_func(g_free),
                         .name = g_strdup(DEFAULT_NAME),
                         .replicas = DEFAULT_REPLICAS,
                         .lease_ms = DEFAULT_LEASE_MS,
                         .instances = g_ptr_array_new_with_free_func(g_free),
                         .shards = array_new(sizeof(Shard), shard_clear)};
    return fleet;
}

void fleet_config_clear(FleetConfig *fleet) {
    endpoint_clear(&fleet->access);
    g_ptr_array_unref(fleet->urls);
    g_free(fleet->credentials_file);
    g_free(fleet->name);
    g_ptr_array_unref(fleet->instances);
    g_array_unref(fleet->shards);
    g_free(fleet->job);
}

bool fleet_config_joins_alike(const FleetConfig *a, const FleetConfig *b) {
    bool alike = a->urls->len == b->urls->len && g_str_equal(a->name, b->name) &&
                 a->lease_ms == b->lease_ms && a->replicas == b->replicas &&
                 g_strcmp0(a->credentials_file, b->credentials_file) == 0 &&
                 endpoint_has_same_access(&a->access, &b->access);
    for (guint i = 0; alike && i < a->urls->len; i++) {
        alike = g_str_equal(a->urls->pdata[i], b->urls->pdata[i]);
    }
    return alike;
}

static FleetConfig *fleet_of(const ConfigEntry *entry) {
    return entry->target;
}

static bool matches(const char *pattern, const char *text) {
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static bool read_url(const ConfigEntry *entry, GError **error) {
    const char *url = entry_text(entry, error);
    if (url && strchr(url, '@')) {
        return entry_refuse(entry,
                            "the URL holds a user or a token, which others can see; give user and "
                            "password_file, or token_file",
                            error);
    }
    if (url && !matches("^((nats|tls)://)?([\\w.-]+|\\[[\\da-fA-F:.]+\\])(:\\d{1,5})?\\z", url)) {
        return entry_refuse(entry, "expected a URL such as nats://host:4222, or a list of them",
                            error);
    }
    return url && entry_append_text(entry, error);
}

static bool read_urls(const ConfigEntry *entry, GError **error) {
    return entry_read_each(entry, read_url, fleet_of(entry)->urls, error);
}

static bool read_credentials_file(const ConfigEntry *entry, GError **error) {
    fleet_of(entry)->credentials_file = entry_path(entry, error);
    return fleet_of(entry)->credentials_file != NULL;
}

static bool word_read(const ConfigEntry *entry, char **word, GError **error) {
    g_clear_pointer(word, g_free);
    return entry_copy_text(entry, word, error) &&
           (matches("^[\\w-]{1,64}\\z", *word) ||
            entry_refuse(entry, "a name is up to 64 letters, digits, - and _", error));
}

static bool read_name(const ConfigEntry *entry, GError **error) {
    return word_read(entry, &fleet_of(entry)->name, error);
}

static bool read_replicas(const ConfigEntry *entry, GError **error) {
    return entry_count(entry, MOST_REPLICAS, &fleet_of(entry)->replicas, error);
}

static bool read_lease(const ConfigEntry *entry, GError **error) {
    TimeMs *lease = &fleet_of(entry)->lease_ms;
    return entry_length(entry, lease, error) &&
           ((*lease >= SHORTEST_LEASE_MS && *lease <= LONGEST_LEASE_MS) ||
            entry_refuse(entry, "give a length from 1s to 1h", error));
}

static bool read_path(const ConfigEntry *entry, GError **error) {
    char *path = entry_path(entry, error);
    if (path) {
        g_ptr_array_add(entry->target, path);
    }
    return path != NULL;
}

static bool read_instances(const ConfigEntry *entry, GError **error) {
    return entry_read_each(entry, read_path, fleet_of(entry)->instances, error);
}

static Shard *shard_of(const ConfigEntry *entry) {
    return entry->target;
}

static bool read_shard_name(const ConfigEntry *entry, GError **error) {
    return word_read(entry, &shard_of(entry)->name, error);
}

static bool read_shard_inputs(const ConfigEntry *entry, GError **error) {
    return entry_read_each(entry, read_path, shard_of(entry)->input_patterns, error);
}

static bool read_shard_match(const ConfigEntry *entry, GError **error) {
    return entry_copy_text(entry, &shard_of(entry)->match, error);
}

static bool read_shard_streams(const ConfigEntry *entry, GError **error) {
    return entry_copy_text(entry, &shard_of(entry)->streams, error);
}

static bool read_shard(const ConfigEntry *entry, GError **error) {
    static const ConfigKey fields[] = {{"name", read_shard_name},
                                       {"inputs", read_shard_inputs},
                                       {"match", read_shard_match},
                                       {"streams", read_shard_streams},
                                       {0}};
    GArray *shards = entry->target;
    g_array_append_vals(shards, &(Shard){.input_patterns = g_ptr_array_new_with_free_func(g_free)},
                        1);
    Shard *shard = &g_array_index(shards, Shard, shards->len - 1);
    if (!entry_read_fields(entry, fields, shard, error)) {
        return false;
    }
    if (shard->input_patterns->len == 0 && !shard->match && !shard->streams) {
        return entry_refuse(entry, "say what this shard reads: inputs, match or streams", error);
    }
    bool is_unique = shard->name != NULL;
    for (const Shard *other = (Shard *)shards->data; is_unique && other < shard; other++) {
        is_unique = !g_str_equal(other->name, shard->name);
    }
    return is_unique || entry_refuse(entry, "give this shard a name that no other has", error);
}

static bool read_shards(const ConfigEntry *entry, GError **error) {
    return entry_read_each(entry, read_shard, fleet_of(entry)->shards, error);
}

bool fleet_section_read(const ConfigEntry *entry, FleetConfig *fleet, GError **error) {
    static const ConfigKey fields[] = {{"nats", read_urls},
                                       {"token_file", endpoint_read_key},
                                       {"token_env", endpoint_read_key},
                                       {"user", endpoint_read_key},
                                       {"password_file", endpoint_read_key},
                                       {"password_env", endpoint_read_key},
                                       {"credentials_file", read_credentials_file},
                                       {"ca_file", endpoint_read_key},
                                       {"cert_file", endpoint_read_key},
                                       {"key_file", endpoint_read_key},
                                       {"name", read_name},
                                       {"replicas", read_replicas},
                                       {"lease", read_lease},
                                       {"instances", read_instances},
                                       {"shards", read_shards},
                                       {0}};
    const Endpoint *access = &fleet->access;
    if (!entry_read_fields(entry, fields, fleet, error)) {
        return false;
    }
    if (!access->user != !(access->password_file || access->password_env)) {
        return entry_refuse(entry, "user goes with password_file or password_env", error);
    }
    if (!access->cert_file != !access->key_file) {
        return entry_refuse(entry, "cert_file goes with key_file", error);
    }
    return true;
}
