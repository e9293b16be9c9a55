/* Exporters name one thing differently: a machine by its address or its host name, a service by its
 * label or its pods. And a machine that runs one program is that program's: its disk is "the
 * database's disk". Only a machine with several tenants, or with pods, stays a component itself. */
#include "engine/system/machines.h"

#include <math.h>

#include "base/names.h"
#include "engine/system/identity.h"
#include "engine/system/name_collisions.h"
#include "engine/system/name_map.h"
#include "engine/system/shared_kernels.h"
#include "engine/system/workloads.h"

typedef struct {
    const Frame *frame;
    GArray *rule_matches;
    GHashTable *given; /* the topology's names, which are never changed */
    GArray *calls;     /* SpelledCall */
} MachineSearch;

/* A call as a series spells it: the caller, and then the callee. */
typedef struct {
    const char *names[2];
    const char *spaces[2];
} SpelledCall;

static RuleMatch *rule_match_at(const MachineSearch *search, guint index) {
    return &g_array_index(search->rule_matches, RuleMatch, index);
}

static const char *renamed(GHashTable *renames, const char *name) {
    const char *other = name_map_only(renames, name);
    return other ? other : name;
}

static GHashTable *names_of(const Topology *topology) {
    GHashTable *names = name_map_new();
    for (size_t i = 0; topology && topology_components(topology)[i]; i++) {
        g_hash_table_add(names, (char *)name_intern(topology_components(topology)[i]));
    }
    return names;
}

/* "10.0.0.5" is "worker-1", unless several addresses have that name, as containers may. */
static void nicknames_apply(MachineSearch *search) {
    g_autoptr(GHashTable) nicknames = name_map_new();
    g_autoptr(GHashTable) addresses = name_map_new();
    for (guint i = 0; i < search->rule_matches->len; i++) {
        const ProfileRule *rule = rule_match_at(search, i)->rule;
        if (!rule || rule->fact != FACT_NICKNAME) {
            continue;
        }
        const SeriesInfo *info = frame_series(search->frame, rule_match_at(search, i)->series);
        const Label *name = label_first(info, rule->host);
        const Label *address = label_first(info, rule->address);
        if (name && address) {
            const char *machine = machine_name(address->value);
            const char *nickname = name_intern(name->value);
            name_map_offer(addresses, nickname, machine);
            /* A cluster's name for a node begins with the machine's own, and is the one in use. */
            const char *known = name_map_only(nicknames, machine);
            if (g_hostname_is_ip_address(machine) &&
                !g_hash_table_contains(search->given, machine) &&
                (!known || g_str_has_prefix(nickname, known))) {
                g_hash_table_insert(nicknames, (char *)machine, (char *)nickname);
            }
        }
    }
    for (guint i = 0; i < search->rule_matches->len && g_hash_table_size(nicknames) > 0; i++) {
        RuleMatch *rule_match = rule_match_at(search, i);
        const char *nickname = name_map_only(nicknames, rule_match->host);
        if (nickname && name_map_only(addresses, nickname)) {
            bool itself = rule_match->meaning.component == rule_match->host;
            rule_match->meaning.component = itself ? nickname : rule_match->meaning.component;
            rule_match->host = nickname;
        }
    }
}

static const char *ownership_key(const MachineSearch *search, const RuleMatch *rule_match,
                                 const GPtrArray *keys) {
    const Label *label = label_first(frame_series(search->frame, rule_match->series), keys);
    g_autofree char *key =
        label ? g_strjoin("/", label->key, label->value, rule_match->entity->space, NULL) : NULL;
    return name_intern(key);
}

/* A volume is its workload's, unless several workloads mount it. */
static void owners_join(MachineSearch *search) {
    g_autoptr(GHashTable) owners = name_map_new();
    g_autoptr(GHashTable) replicas = name_map_new();
    for (guint i = 0; i < search->rule_matches->len; i++) {
        const RuleMatch *rule_match = rule_match_at(search, i);
        bool tells = rule_match->rule && rule_match->rule->fact == FACT_OWNER;
        const char *key =
            tells ? ownership_key(search, rule_match, rule_match->rule->address) : NULL;
        if (key) {
            name_map_offer(owners, key, rule_match->meaning.component);
            name_map_offer(replicas, key, rule_match->meaning.replica);
        }
    }
    for (guint i = 0; i < search->rule_matches->len && g_hash_table_size(owners) > 0; i++) {
        RuleMatch *rule_match = rule_match_at(search, i);
        const char *key = rule_match->rule
                              ? ownership_key(search, rule_match, rule_match->rule->component)
                              : NULL;
        if (name_map_only(owners, key)) {
            rule_match->meaning.component = name_map_only(owners, key);
            rule_match->meaning.replica = name_map_only(replicas, key);
        }
    }
}

/* A service whose pods are those of one workload is that workload. Returns the renames. */
static GHashTable *workloads_join(MachineSearch *search) {
    g_autoptr(GHashTable) called = name_map_new();
    for (guint i = 0; i < 2 * search->calls->len; i++) {
        g_hash_table_add(called,
                         (char *)g_array_index(search->calls, SpelledCall, i / 2).names[i % 2]);
    }
    g_autoptr(GHashTable) measured = name_map_new();
    g_autoptr(GHashTable) workloads = name_map_new();
    g_autoptr(GHashTable) services = name_map_new();
    for (guint i = 0; i < search->rule_matches->len; i++) {
        const RuleMatch *rule_match = rule_match_at(search, i);
        const char *workload =
            rule_match_repeats(search->rule_matches, i) ? NULL : rule_match_workload(rule_match);
        if (workload == rule_match->meaning.component) {
            g_hash_table_add(measured, (char *)workload);
        } else if (workload && !(rule_match->rule && rule_match->rule->component->len > 0)) {
            name_map_offer(workloads, rule_match->meaning.component, workload);
            name_map_offer(services, workload, rule_match->meaning.component);
        }
    }
    GHashTable *renames = name_map_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, workloads);
    for (void *service = NULL, *workload = NULL;
         g_hash_table_iter_next(&each, &service, &workload);) {
        bool keeps_name =
            g_hash_table_contains(search->given, service) || g_hash_table_contains(called, service);
        void *old = keeps_name ? workload : service;
        if (name_map_only(services, workload) && g_hash_table_contains(measured, workload) &&
            !g_hash_table_contains(search->given, old)) {
            g_hash_table_insert(renames, old, keeps_name ? service : workload);
        }
    }
    for (guint i = 0; i < search->rule_matches->len && g_hash_table_size(renames) > 0; i++) {
        Meaning *meaning = &rule_match_at(search, i)->meaning;
        meaning->component = renamed(renames, meaning->component);
    }
    return renames;
}

static bool is_tenant(const RuleMatch *rule_match) {
    return rule_match->host && rule_match->host != rule_match->meaning.component &&
           !(rule_match->rule && rule_match->rule->fact == FACT_REACHED);
}

/* A target's label such as `tier="db"` says what its machine is for; not so an exporter's pod's. */
static const char *machine_purpose(const RuleMatch *rule_match) {
    const SeriesInfo *info = rule_match->entity->info;
    bool labelled = rule_match->rule && rule_match->rule->of_machine &&
                    !series_info_label(info, "namespace") && !series_info_label(info, "node");
    const Label *service = labelled ? rule_match->entity->identity.service : NULL;
    return service ? name_intern(service->value) : NULL;
}

/* Returns, per machine that has only one tenant, the component that the two now are. */
static GHashTable *sole_tenants_join(MachineSearch *search, GHashTable *kernels) {
    GHashTable *owners = name_map_new();
    g_autoptr(GHashTable) anonymous = name_map_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, kernels);
    for (void *kernel = NULL; g_hash_table_iter_next(&each, NULL, &kernel);) {
        name_map_mark_ambiguous(owners, kernel);
    }
    for (guint i = 0; i < search->rule_matches->len; i++) {
        const RuleMatch *rule_match = rule_match_at(search, i);
        if (rule_match_repeats(search->rule_matches, i)) {
            continue;
        }
        const char *component = rule_match->meaning.component;
        const char *tenant = is_tenant(rule_match) ? component : machine_purpose(rule_match);
        if (tenant && rule_match->in_pod) {
            name_map_mark_ambiguous(owners, rule_match->host);
        } else if (tenant) {
            name_map_offer(owners, rule_match->host, tenant);
        }
        if (tenant && rule_match->anonymous && !g_hash_table_contains(search->given, tenant) &&
            !g_hostname_is_ip_address(rule_match->host) &&
            !g_str_equal(rule_match->host, "localhost")) {
            g_hash_table_add(anonymous, (char *)rule_match->host);
        }
    }
    g_hash_table_iter_init(&each, owners);
    for (void *machine = NULL, *owner = NULL; g_hash_table_iter_next(&each, &machine, &owner);) {
        bool named = g_hash_table_contains(search->given, machine);
        if (name_map_only(owners, machine) &&
            (named || g_hash_table_contains(anonymous, machine))) {
            g_hash_table_iter_replace(&each,
                                      g_hash_table_contains(search->given, owner) ? NULL : machine);
        }
    }
    for (guint i = 0; i < search->rule_matches->len && g_hash_table_size(owners) > 0; i++) {
        RuleMatch *rule_match = rule_match_at(search, i);
        const char *owner = name_map_only(owners, rule_match->host);
        if (owner) {
            Meaning *meaning = &rule_match->meaning;
            meaning->replica = meaning->replica ? meaning->replica : rule_match->host;
            meaning->replica = owner == rule_match->host ? NULL : meaning->replica;
            meaning->component = owner;
        }
    }
    return owners;
}

/* Only the epochs outside of `time` are read. */
static void presence_extend(TimeRange *time, const Frame *frame, size_t series) {
    size_t count = frame_epoch_count(frame);
    bool is_known = !time_range_is_empty(*time);
    size_t first = 0;
    size_t end = count;
    while (first < count && !(is_known && frame_epoch_start(frame, first) >= time->start) &&
           isnan(frame_get(frame, series, first))) {
        first++;
    }
    while (first < end &&
           !(is_known && frame_epoch_start(frame, end - 1) + frame_step(frame) <= time->end) &&
           isnan(frame_get(frame, series, end - 1))) {
        end--;
    }
    if (first < end) {
        *time = (TimeRange){frame_epoch_start(frame, first),
                            frame_epoch_start(frame, end - 1) + frame_step(frame)};
    }
}

static guint placement_hash(const void *data) {
    const Placement *placement = data;
    return g_direct_hash(placement->component) + 31 * g_direct_hash(placement->replica) +
           961 * g_direct_hash(placement->host);
}

static gboolean placement_equal(const void *a, const void *b) {
    const Placement *x = a;
    const Placement *y = b;
    return x->component == y->component && x->replica == y->replica && x->host == y->host;
}

static int placement_compare(const void *a, const void *b) {
    const Placement *x = a;
    const Placement *y = b;
    int order = strcmp(x->component, y->component);
    order = order ? order : g_strcmp0(x->replica, y->replica);
    return order ? order : strcmp(x->host, y->host);
}

/* A host that nothing measures is worth knowing only where it tells tenants' replicas apart. */
static void placements_add(const MachineSearch *search, GHashTable *owners, GHashTable *kernels,
                           GArray *placements) {
    g_autoptr(GHashTable) measured = name_map_new();
    g_autoptr(GHashTable) tenants = name_map_new();
    g_autoptr(GHashTable) all =
        g_hash_table_new_full(placement_hash, placement_equal, g_free, NULL);
    for (guint i = 0; i < search->rule_matches->len; i++) {
        const RuleMatch *rule_match = rule_match_at(search, i);
        const Meaning *meaning = &rule_match->meaning;
        if (!rule_match->host) {
            continue;
        }
        const char *kernel = g_hash_table_lookup(kernels, rule_match->host);
        bool shares = is_tenant(rule_match) && !name_map_only(owners, rule_match->host);
        const char *hosts[] = {shares ? rule_match->host : NULL, kernel};
        for (size_t h = 0; h < G_N_ELEMENTS(hosts); h++) {
            Placement wanted = {meaning->component, meaning->replica, .host = hosts[h]};
            Placement *placement = hosts[h] ? g_hash_table_lookup(all, &wanted) : NULL;
            if (hosts[h] && !placement) {
                placement = g_memdup2(&wanted, sizeof wanted);
                g_hash_table_add(all, placement);
                name_map_offer(tenants, wanted.host, wanted.component);
            }
            if (placement) {
                presence_extend(&placement->time, search->frame, rule_match->series);
            }
        }
        if (rule_match->host == meaning->component &&
            (!rule_match->rule || rule_match->rule->measures)) {
            g_hash_table_add(measured, (char *)rule_match->host);
        }
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, all);
    for (void *placement = NULL; g_hash_table_iter_next(&each, &placement, NULL);) {
        const char *host = ((const Placement *)placement)->host;
        if (g_hash_table_contains(measured, host) ||
            (!name_map_only(tenants, host) && g_hash_table_size(tenants) > 1)) {
            g_array_append_vals(placements, placement, 1);
        }
    }
    g_array_sort(placements, placement_compare);
}

/* A mesh keeps its counters of calls that are no longer made. */
static bool is_active(const Frame *frame, size_t series) {
    bool active = false;
    for (size_t epoch = 0; epoch < frame_epoch_count(frame) && !active; epoch++) {
        active = frame_get(frame, series, epoch) > 0;
    }
    return active;
}

static GArray *calls_find(const Frame *frame, const GArray *rule_matches) {
    GArray *calls = g_array_new(false, false, sizeof(SpelledCall));
    for (guint i = 0; i < rule_matches->len; i++) {
        const RuleMatch *rule_match = &g_array_index(rule_matches, RuleMatch, i);
        const SeriesInfo *info = rule_match->rule ? frame_series(frame, rule_match->series) : NULL;
        const Label *caller = info ? label_first(info, rule_match->rule->caller) : NULL;
        const Label *callee = caller ? label_first(info, rule_match->rule->callee) : NULL;
        if (callee && is_active(frame, rule_match->series)) {
            SpelledCall call = {
                {name_intern(caller->value), name_intern(callee->value)},
                {series_namespace(info, caller->key), series_namespace(info, callee->key)}};
            g_array_append_val(calls, call);
        }
    }
    return calls;
}

/* Gives the calls, and the workloads whose names collide, their final names. */
static void name_collisions_part(MachineSearch *search, const Interpretation *how,
                                 GHashTable *renames, Observations *observations) {
    g_autoptr(NameCollisions) name_collisions =
        name_collisions_find(search->frame, search->rule_matches, how);
    for (guint i = 0; name_collisions_exist(name_collisions) && i < search->rule_matches->len;
         i++) {
        RuleMatch *rule_match = rule_match_at(search, i);
        const char *name = name_collisions_name(name_collisions, rule_match->meaning.component,
                                                rule_match->entity->space);
        if (name != rule_match->meaning.component) {
            g_hash_table_insert(observations->originals, (char *)name,
                                (char *)rule_match->meaning.component);
            rule_match->meaning.component = name;
        }
    }
    for (guint i = 0; i < search->calls->len; i++) {
        SpelledCall call = g_array_index(search->calls, SpelledCall, i);
        topology_add_call(
            observations->calls,
            name_collisions_name(name_collisions, renamed(renames, call.names[0]), call.spaces[0]),
            name_collisions_name(name_collisions, renamed(renames, call.names[1]), call.spaces[1]));
    }
}

void machines_resolve(const Frame *frame, GArray *rule_matches, const Interpretation *how,
                      Observations *observations) {
    g_autoptr(GHashTable) given = names_of(how->topology);
    g_autoptr(GArray) calls = calls_find(frame, rule_matches);
    MachineSearch search = {frame, rule_matches, given, calls};
    workloads_separate(rule_matches, given);
    nicknames_apply(&search);
    owners_join(&search);
    g_autoptr(GHashTable) renames = workloads_join(&search);
    name_collisions_part(&search, how, renames, observations);
    g_autoptr(GHashTable) kernels = kernels_share(frame, rule_matches);
    g_autoptr(GHashTable) owners = sole_tenants_join(&search, kernels);
    placements_add(&search, owners, kernels, observations->placements);
}
