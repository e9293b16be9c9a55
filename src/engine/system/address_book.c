/* A component is listed under its name, its service's and its job's, its targets' addresses and
 * their hosts. An entry that two components claim names neither. Linear in the rule matches. */
#include "engine/system/address_book.h"

#include "base/host.h"
#include "base/names.h"
#include "engine/system/identity.h"
#include "engine/system/name_map.h"

enum { MOST_MEMBERS = 32 }; /* a job that has more workloads is no service */

/* Each maps interned text in lower case to a component. Earlier ones are believed first. */
typedef enum { BY_NAME, BY_LABEL, BY_HOST, BY_MACHINE, BY_PROFILE, INDEX_COUNT } Index;

struct AddressBook {
    const Profiles *profiles;
    GHashTable *indexes[INDEX_COUNT];
    GHashTable *members; /* a service -> its components */
    GHashTable *spaces;  /* the set of namespaces */
};

static const char *folded(const char *text) {
    g_autofree char *lower = g_ascii_strdown(text, -1);
    return name_intern(lower);
}

static void entry_add(AddressBook *book, Index index, const char *key, const char *component) {
    name_map_offer(book->indexes[index], folded(key), component);
}

static const char *entry_find(const AddressBook *book, Index index, const char *key) {
    return name_map_only(book->indexes[index], folded(key));
}

static void service_add(AddressBook *book, const char *service, const char *component) {
    const char *key = folded(service);
    name_map_offer(book->indexes[BY_LABEL], key, component);
    GPtrArray *members = g_hash_table_lookup(book->members, key);
    if (!members) {
        members = g_ptr_array_new();
        g_hash_table_insert(book->members, (char *)key, members);
    }
    if (members->len < MOST_MEMBERS && !g_ptr_array_find(members, component, NULL)) {
        g_ptr_array_add(members, (char *)component);
    }
}

const GPtrArray *address_book_members(const AddressBook *book, const char *service) {
    return entry_find(book, BY_NAME, service) ? NULL
                                              : g_hash_table_lookup(book->members, folded(service));
}

/* Without a URL's scheme, user and path, or the provider that a proxy writes after an @. */
static const char *authority_of(const char *address) {
    const char *scheme = strstr(address, "://");
    const char *start = scheme ? scheme + 3 + strspn(scheme + 3, "/") : address;
    const char *user = scheme ? memchr(start, '@', strcspn(start, "/")) : NULL;
    start = user ? user + 1 : start;
    bool has_path = scheme || strchr(start, ':');
    return name_intern_part(start, strcspn(start, has_path ? "/?@" : "@"));
}

/* Every spelling of this machine is the same. */
static const char *endpoint_of(const char *authority) {
    g_autofree char *local =
        g_strconcat("localhost", authority + machine_name_length(authority), NULL);
    return host_is_loopback(machine_name(authority)) ? name_intern(local) : authority;
}

static void address_add(AddressBook *book, const Label *label, const char *component) {
    const char *authority = label ? authority_of(label->value) : NULL;
    const char *host = authority ? machine_name(authority) : NULL;
    if (host && host_is_loopback(host)) {
        service_add(book, endpoint_of(authority), component);
    } else if (host) {
        service_add(book, authority, component);
        entry_add(book, BY_HOST, host, component);
    }
}

static void entity_add(AddressBook *book, const RuleMatch *rule_match) {
    const ProfileRule *rule = rule_match->rule;
    const Entity *entity = rule_match->entity;
    const char *component = rule_match->meaning.component;
    const Label *instance = label_named(entity->info, "instance");
    entry_add(book, BY_NAME, component, component);
    if (entity->space) {
        g_hash_table_add(book->spaces, (char *)folded(entity->space));
    }
    if (rule && rule->of_machine) {
        entry_add(book, BY_MACHINE, instance ? machine_name(instance->value) : component,
                  component);
    } else if (!rule || rule->component->len == 0) { /* else the target only reports on it */
        address_add(book, instance, component);
        const Label *names[] = {entity->identity.service, entity->identity.job};
        for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
            if (names[i] && !rule_match->peer) {
                service_add(book, name_without_namespace(names[i]->value), component);
            }
        }
    }
}

/* All that entity_add reads of a match, besides its entity and its component. */
static unsigned match_kind(const RuleMatch *rule_match) {
    const ProfileRule *rule = rule_match->rule;
    return rule && rule->of_machine           ? 0
           : rule && rule->component->len > 0 ? 1
           : rule_match->peer                 ? 2
                                              : 3;
}

static guint match_hash(const void *data) {
    const RuleMatch *rule_match = data;
    return g_direct_hash(rule_match->entity) + 31 * g_direct_hash(rule_match->meaning.component);
}

static gboolean match_equal(const void *a, const void *b) {
    const RuleMatch *x = a;
    const RuleMatch *y = b;
    return x->entity == y->entity && x->meaning.component == y->meaning.component &&
           match_kind(x) == match_kind(y);
}

static void rule_matches_add(AddressBook *book, const Frame *frame, const GArray *rule_matches) {
    g_autoptr(GHashTable) added = g_hash_table_new(match_hash, match_equal);
    for (guint i = 0; i < rule_matches->len; i++) {
        const RuleMatch *rule_match = &g_array_index(rule_matches, RuleMatch, i);
        const ProfileRule *rule = rule_match->rule;
        const char *component = rule_match->meaning.component;
        if (rule && rule->fact == FACT_REACHED) {
            continue;
        }
        bool repeats = rule_match_repeats(rule_matches, i);
        if (rule && rule->measures && !rule->of_machine) {
            if (!repeats) {
                entry_add(book, BY_PROFILE, rule->profile, component);
            }
            address_add(book, label_first(frame_series(frame, rule_match->series), rule->address),
                        component);
        }
        if (!repeats && g_hash_table_add(added, (void *)rule_match)) {
            entity_add(book, rule_match);
        }
    }
}

AddressBook *address_book_new(const Frame *frame, const GArray *rule_matches,
                              const Interpretation *how) {
    AddressBook *book = g_new(AddressBook, 1);
    *book = (AddressBook){
        .profiles = how->profiles,
        .spaces = g_hash_table_new(NULL, NULL),
        .members = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref)};
    for (Index index = 0; index < INDEX_COUNT; index++) {
        book->indexes[index] = g_hash_table_new(NULL, NULL);
    }
    for (size_t i = 0; how->topology && topology_components(how->topology)[i]; i++) {
        const char *name = name_intern(topology_components(how->topology)[i]);
        entry_add(book, BY_NAME, name, name);
    }
    rule_matches_add(book, frame, rule_matches);
    return book;
}

void address_book_free(AddressBook *book) {
    if (book) {
        for (Index index = 0; index < INDEX_COUNT; index++) {
            g_hash_table_unref(book->indexes[index]);
        }
        g_hash_table_unref(book->spaces);
        g_hash_table_unref(book->members);
        g_free(book);
    }
}

static const char *name_find_in(const AddressBook *book, const char *name, const char *space) {
    g_autofree char *name_collision = g_strconcat(space ? space : "", "/", name, NULL);
    const char *found = entry_find(book, BY_NAME, name_collision);
    found = found ? found : entry_find(book, BY_NAME, name);
    found = found ? found : entry_find(book, BY_LABEL, name);
    return !found && address_book_members(book, name) ? name_intern(name) : found;
}

/* The service in "cart.shop.svc.cluster.local" or "cart.internal", but not "api.example.com". */
static const char *local_name_find(const AddressBook *book, const char *host) {
    static const char *const domains[] = {"svc", "local", "internal", "consul", "lan", NULL};
    g_auto(GStrv) parts = g_strsplit(folded(host), ".", -1);
    guint count = g_strv_length(parts);
    bool local = count == 2 && g_hash_table_contains(book->spaces, name_intern(parts[1]));
    for (guint i = 1; i < count; i++) {
        local |= g_strv_contains(domains, parts[i]);
    }
    const char *found = local ? name_find_in(book, parts[0], parts[1]) : NULL;
    /* A stateful set's pod comes before its service: "db-0.db.shop.svc". */
    bool is_pod = count > 3 && g_str_equal(parts[3], "svc");
    return !found && is_pod ? name_find_in(book, parts[1], parts[2]) : found;
}

/* Traefik calls a backend "NAMESPACE-SERVICE-PORT@kubernetes", or "SERVICE-PROJECT@docker". */
static const char *backend_find(const AddressBook *book, const char *address) {
    const char *provider = strrchr(address, '@');
    bool is_namespaced = provider && g_str_has_prefix(provider, "@kubernetes");
    if (!is_namespaced && g_strcmp0(provider, "@docker") != 0) {
        return NULL;
    }
    const char *end = g_strrstr_len(address, provider - address, "-");
    if (end && !is_namespaced) {
        return name_find_in(book, name_intern_part(address, (size_t)(end - address)), NULL);
    }
    const char *found = NULL;
    for (const char *dash = strchr(address, '-'); end && dash < end && !found;
         dash = strchr(dash + 1, '-')) {
        g_autofree char *space = g_strndup(address, (size_t)(dash - address));
        g_autofree char *name = g_strndup(dash + 1, (size_t)(end - dash - 1));
        if (g_hash_table_contains(book->spaces, folded(space))) {
            found = name_find_in(book, name, space);
        }
    }
    return found;
}

static const char *alias_find(const AddressBook *book, const char *alias) {
    const GPtrArray *kinds = profiles_server_kinds(book->profiles);
    for (guint i = kinds->len; i-- > 0;) {
        const ServerKind *kind = kinds->pdata[i];
        if (g_ptr_array_find(kind->aliases, folded(alias), NULL)) {
            return entry_find(book, BY_PROFILE, kind->profile);
        }
    }
    return NULL;
}

const char *address_book_find(const AddressBook *book, const char *address, const char *space) {
    const char *authority = authority_of(address);
    const char *host = machine_name(authority);
    if (!*host) {
        return NULL;
    }
    /* Where several programs share a host, a well-known port tells which is meant. */
    bool shared =
        host_is_loopback(host) || name_map_is_ambiguous(book->indexes[BY_HOST], folded(host));
    const char *found = name_find_in(book, endpoint_of(authority), space);
    found = found || host_is_loopback(host) ? found : name_find_in(book, host, space);
    found = found ? found : entry_find(book, BY_HOST, host);
    found = found ? found : local_name_find(book, host);
    found = found ? found : backend_find(book, address);
    found = found ? found
                  : alias_find(book, shared ? authority + machine_name_length(authority) : host);
    found = found || shared ? found : entry_find(book, BY_MACHINE, host);
    return found ? found : shared || g_hostname_is_ip_address(host) ? authority : host;
}

static bool has_client(const ServerKind *kind, const char *metric) {
    bool has = false;
    for (guint k = 0; k < kind->clients->len && !has; k++) {
        has = g_pattern_match_simple(kind->clients->pdata[k], metric);
    }
    return has;
}

static bool is_monitored(const AddressBook *book, const ServerKind *kind) {
    return g_hash_table_contains(book->indexes[BY_PROFILE], folded(kind->profile));
}

const char *address_book_unmonitored_server_of(const AddressBook *book, const char *metric) {
    const GPtrArray *kinds = profiles_server_kinds(book->profiles);
    g_autoptr(GPtrArray) shared = NULL;
    for (guint i = 0; i < kinds->len; i++) {
        const ServerKind *kind = kinds->pdata[i];
        if (!has_client(kind, metric)) {
            continue;
        }
        if (is_monitored(book, kind)) {
            return NULL;
        }
        if (!shared) {
            shared = g_ptr_array_new();
            g_ptr_array_extend(shared, kind->aliases, NULL, NULL);
        }
        for (guint k = shared->len; k-- > 0;) {
            if (!g_ptr_array_find_with_equal_func(kind->aliases, shared->pdata[k], g_str_equal,
                                                  NULL)) {
                g_ptr_array_remove_index(shared, k);
            }
        }
    }
    return shared && shared->len > 0 ? name_intern(shared->pdata[0]) : NULL;
}

const char *address_book_server_of(const AddressBook *book, const char *metric) {
    const GPtrArray *kinds = profiles_server_kinds(book->profiles);
    const char *server = NULL;
    size_t count = 0;
    for (guint i = 0; i < kinds->len; i++) {
        const ServerKind *kind = kinds->pdata[i];
        if (has_client(kind, metric) && is_monitored(book, kind)) {
            server = entry_find(book, BY_PROFILE, kind->profile);
            count++;
        }
    }
    return count == 1 ? server : NULL;
}
