/* Exporters name one thing differently: a machine by its address or its host name, a service by its
 * label or its pods. And a machine that runs one program is that program's: its disk is "the
 * database's disk". Only a machine with several tenants, or with pods, stays a component itself. */
#include "engine/system/machines.h"

#include <math.h>

#include "base/names.h"
#include "engine/system/identity.h"
#include "engine/system/kernels.h"
#include "engine/system/name_map.h"
#include "engine/system/namesakes.h"
#include "engine/system/workloads.h"

typedef struct {
    const Frame *frame;
    GArray *sightings;
    GHashTable *given; /* the topology's names, which are never changed */
    GArray *calls;     /* Stated */
} Site;

/* A call as a series spells it: the caller, and then the callee. */
typedef struct {
    const char *names[2];
    const char *spaces[2];
} Stated;

static Sighting *sighting_at(const Site *site, guint index) {
    return &g_array_index(site->sightings, Sighting, index);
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
static void nicknames_apply(Site *site) {
    g_autoptr(GHashTable) nicknames = name_map_new();
    g_autoptr(GHashTable) addresses = name_map_new();
    for (guint i = 0; i < site->sightings->len; i++) {
        const ProfileRule *rule = sighting_at(site, i)->rule;
        const SeriesInfo *info = frame_series(site->frame, sighting_at(site, i)->series);
        bool tells = rule && rule->fact == FACT_NICKNAME;
        const Label *name = tells ? label_first(info, rule->host) : NULL;
        const Label *address = tells ? label_first(info, rule->address) : NULL;
        if (name && address) {
            const char *machine = machine_name(address->value);
            const char *nickname = name_intern(name->value);
            name_map_offer(addresses, nickname, machine);
            /* A cluster's name for a node begins with the machine's own, and is the one in use. */
            const char *known = name_map_only(nicknames, machine);
            if (g_hostname_is_ip_address(machine) && !g_hash_table_contains(site->given, machine) &&
                (!known || g_str_has_prefix(nickname, known))) {
                g_hash_table_insert(nicknames, (char *)machine, (char *)nickname);
            }
        }
    }
    for (guint i = 0; i < site->sightings->len; i++) {
        Sighting *sighting = sighting_at(site, i);
        const char *nickname = name_map_only(nicknames, sighting->host);
        if (nickname && name_map_only(addresses, nickname)) {
            bool itself = sighting->meaning.component == sighting->host;
            sighting->meaning.component = itself ? nickname : sighting->meaning.component;
            sighting->host = nickname;
        }
    }
}

static const char *belonging_key(const SeriesInfo *info, const Label *label) {
    const char *space = series_namespace(info, NULL);
    g_autofree char *key = g_strjoin("/", label->key, label->value, space, NULL);
    return name_intern(key);
}

/* A volume is its workload's, unless several workloads mount it. */
static void belongings_join(Site *site) {
    g_autoptr(GHashTable) owners = name_map_new();
    g_autoptr(GHashTable) replicas = name_map_new();
    for (guint i = 0; i < site->sightings->len; i++) {
        const Sighting *sighting = sighting_at(site, i);
        const SeriesInfo *info = frame_series(site->frame, sighting->series);
        bool tells = sighting->rule && sighting->rule->fact == FACT_OWNER;
        const Label *thing = tells ? label_first(info, sighting->rule->address) : NULL;
        if (thing) {
            name_map_offer(owners, belonging_key(info, thing), sighting->meaning.component);
            name_map_offer(replicas, belonging_key(info, thing), sighting->meaning.replica);
        }
    }
    for (guint i = 0; i < site->sightings->len && g_hash_table_size(owners) > 0; i++) {
        Sighting *sighting = sighting_at(site, i);
        const SeriesInfo *info = frame_series(site->frame, sighting->series);
        const Label *thing = sighting->rule ? label_first(info, sighting->rule->component) : NULL;
        const char *key = thing ? belonging_key(info, thing) : NULL;
        if (name_map_only(owners, key)) {
            sighting->meaning.component = name_map_only(owners, key);
            sighting->meaning.replica = name_map_only(replicas, key);
        }
    }
}

/* A service whose pods are those of one workload is that workload. Returns the renames. */
static GHashTable *workloads_join(Site *site) {
    g_autoptr(GHashTable) called = name_map_new();
    for (guint i = 0; i < 2 * site->calls->len; i++) {
        g_hash_table_add(called, (char *)g_array_index(site->calls, Stated, i / 2).names[i % 2]);
    }
    g_autoptr(GHashTable) measured = name_map_new();
    g_autoptr(GHashTable) workloads = name_map_new();
    g_autoptr(GHashTable) services = name_map_new();
    for (guint i = 0; i < site->sightings->len; i++) {
        const Sighting *sighting = sighting_at(site, i);
        const char *workload = sighting_workload(sighting);
        if (workload == sighting->meaning.component) {
            g_hash_table_add(measured, (char *)workload);
        } else if (workload && !(sighting->rule && sighting->rule->component->len > 0)) {
            name_map_offer(workloads, sighting->meaning.component, workload);
            name_map_offer(services, workload, sighting->meaning.component);
        }
    }
    GHashTable *renames = name_map_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, workloads);
    for (void *service = NULL, *workload = NULL;
         g_hash_table_iter_next(&each, &service, &workload);) {
        bool keeps_name =
            g_hash_table_contains(site->given, service) || g_hash_table_contains(called, service);
        void *old = keeps_name ? workload : service;
        if (name_map_only(services, workload) && g_hash_table_contains(measured, workload) &&
            !g_hash_table_contains(site->given, old)) {
            g_hash_table_insert(renames, old, keeps_name ? service : workload);
        }
    }
    for (guint i = 0; i < site->sightings->len; i++) {
        Meaning *meaning = &sighting_at(site, i)->meaning;
        meaning->component = renamed(renames, meaning->component);
    }
    return renames;
}

static bool is_tenant(const Sighting *sighting) {
    return sighting->host && sighting->host != sighting->meaning.component &&
           !(sighting->rule && sighting->rule->fact == FACT_REACHED);
}

/* A target's label such as `tier="db"` says what its machine is for; not so an exporter's pod's. */
static const char *machine_purpose(const Site *site, const Sighting *sighting) {
    const SeriesInfo *info = frame_series(site->frame, sighting->series);
    bool labelled = sighting->rule && sighting->rule->of_machine &&
                    !series_info_label(info, "namespace") && !series_info_label(info, "node");
    const Label *service = labelled ? series_identity(info).service : NULL;
    return service ? name_intern(service->value) : NULL;
}

/* Returns, per machine that has only one tenant, the component that the two now are. */
static GHashTable *sole_tenants_join(Site *site, GHashTable *kernels) {
    GHashTable *owners = name_map_new();
    g_autoptr(GHashTable) anonymous = name_map_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, kernels);
    for (void *kernel = NULL; g_hash_table_iter_next(&each, NULL, &kernel);) {
        name_map_spoil(owners, kernel);
    }
    for (guint i = 0; i < site->sightings->len; i++) {
        const Sighting *sighting = sighting_at(site, i);
        const char *component = sighting->meaning.component;
        const char *tenant = is_tenant(sighting) ? component : machine_purpose(site, sighting);
        if (tenant && sighting->in_pod) {
            name_map_spoil(owners, sighting->host);
        } else if (tenant) {
            name_map_offer(owners, sighting->host, tenant);
        }
        if (tenant && sighting->anonymous && !g_hash_table_contains(site->given, tenant) &&
            !g_hostname_is_ip_address(sighting->host) &&
            !g_str_equal(sighting->host, "localhost")) {
            g_hash_table_add(anonymous, (char *)sighting->host);
        }
    }
    g_hash_table_iter_init(&each, owners);
    for (void *machine = NULL, *owner = NULL; g_hash_table_iter_next(&each, &machine, &owner);) {
        bool named = g_hash_table_contains(site->given, machine);
        if (name_map_only(owners, machine) &&
            (named || g_hash_table_contains(anonymous, machine))) {
            g_hash_table_iter_replace(&each,
                                      g_hash_table_contains(site->given, owner) ? NULL : machine);
        }
    }
    for (guint i = 0; i < site->sightings->len; i++) {
        Sighting *sighting = sighting_at(site, i);
        const char *owner = name_map_only(owners, sighting->host);
        if (owner) {
            Meaning *meaning = &sighting->meaning;
            meaning->replica = meaning->replica ? meaning->replica : sighting->host;
            meaning->replica = owner == sighting->host ? NULL : meaning->replica;
            meaning->component = owner;
        }
    }
    return owners;
}

static TimeRange presence_of(const Frame *frame, size_t series) {
    size_t first = 0;
    size_t end = frame_epoch_count(frame);
    while (first < end && isnan(frame_get(frame, series, first))) {
        first++;
    }
    while (first < end && isnan(frame_get(frame, series, end - 1))) {
        end--;
    }
    return first == end ? (TimeRange){0}
                        : (TimeRange){frame_epoch_start(frame, first),
                                      frame_epoch_start(frame, end - 1) + frame_step(frame)};
}

static int placement_compare(const void *a, const void *b) {
    const Placement *x = a;
    const Placement *y = b;
    int order = strcmp(x->component, y->component);
    order = order ? order : g_strcmp0(x->replica, y->replica);
    return order ? order : strcmp(x->host, y->host);
}

/* A host that nothing measures is worth knowing only where it tells tenants' replicas apart. */
static void placements_add(const Site *site, GHashTable *owners, GHashTable *kernels,
                           GArray *placements) {
    g_autoptr(GHashTable) measured = name_map_new();
    g_autoptr(GHashTable) tenants = name_map_new();
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(Placement));
    for (guint i = 0; i < site->sightings->len; i++) {
        const Sighting *sighting = sighting_at(site, i);
        const Meaning *meaning = &sighting->meaning;
        const char *kernel = g_hash_table_lookup(kernels, sighting->host);
        bool shares = is_tenant(sighting) && !name_map_only(owners, sighting->host);
        const char *hosts[] = {shares ? sighting->host : NULL, kernel};
        for (size_t h = 0; h < G_N_ELEMENTS(hosts); h++) {
            if (hosts[h]) {
                Placement placement = {meaning->component, meaning->replica, hosts[h],
                                       presence_of(site->frame, sighting->series)};
                g_array_append_val(all, placement);
                name_map_offer(tenants, placement.host, placement.component);
            }
        }
        if (sighting->host == meaning->component && (!sighting->rule || sighting->rule->measures)) {
            g_hash_table_add(measured, (char *)sighting->host);
        }
    }
    g_array_sort(all, placement_compare);
    Placement *last = NULL;
    for (guint i = 0; i < all->len; i++) {
        const Placement *placement = &g_array_index(all, Placement, i);
        if (last && placement_compare(last, placement) == 0) {
            last->time = time_range_hull(last->time, placement->time);
        } else if (g_hash_table_contains(measured, placement->host) ||
                   (!name_map_only(tenants, placement->host) && g_hash_table_size(tenants) > 1)) {
            g_array_append_val(placements, *placement);
            last = &g_array_index(placements, Placement, placements->len - 1);
        }
    }
}

/* A mesh keeps its counters of calls that are no longer made. */
static bool is_active(const Frame *frame, size_t series) {
    bool active = false;
    for (size_t epoch = 0; epoch < frame_epoch_count(frame) && !active; epoch++) {
        active = frame_get(frame, series, epoch) > 0;
    }
    return active;
}

static GArray *calls_find(const Frame *frame, const GArray *sightings) {
    GArray *calls = g_array_new(false, false, sizeof(Stated));
    for (guint i = 0; i < sightings->len; i++) {
        const Sighting *sighting = &g_array_index(sightings, Sighting, i);
        const SeriesInfo *info = frame_series(frame, sighting->series);
        const Label *caller = sighting->rule ? label_first(info, sighting->rule->caller) : NULL;
        const Label *callee = caller ? label_first(info, sighting->rule->callee) : NULL;
        if (callee && is_active(frame, sighting->series)) {
            Stated call = {
                {name_intern(caller->value), name_intern(callee->value)},
                {series_namespace(info, caller->key), series_namespace(info, callee->key)}};
            g_array_append_val(calls, call);
        }
    }
    return calls;
}

/* Gives the calls, and the workloads that have namesakes, their final names. */
static void namesakes_part(Site *site, const Interpretation *how, GHashTable *renames,
                           Observations *observations) {
    g_autoptr(Namesakes) namesakes = namesakes_find(site->frame, site->sightings, how);
    for (guint i = 0; i < site->sightings->len; i++) {
        Sighting *sighting = sighting_at(site, i);
        const char *space = series_namespace(frame_series(site->frame, sighting->series), NULL);
        const char *name = namesakes_name(namesakes, sighting->meaning.component, space);
        if (name != sighting->meaning.component) {
            g_hash_table_insert(observations->originals, (char *)name,
                                (char *)sighting->meaning.component);
            sighting->meaning.component = name;
        }
    }
    for (guint i = 0; i < site->calls->len; i++) {
        Stated call = g_array_index(site->calls, Stated, i);
        topology_add_call(
            observations->calls,
            namesakes_name(namesakes, renamed(renames, call.names[0]), call.spaces[0]),
            namesakes_name(namesakes, renamed(renames, call.names[1]), call.spaces[1]));
    }
}

void machines_resolve(const Frame *frame, GArray *sightings, const Interpretation *how,
                      Observations *observations) {
    g_autoptr(GHashTable) given = names_of(how->topology);
    g_autoptr(GArray) calls = calls_find(frame, sightings);
    Site site = {frame, sightings, given, calls};
    workloads_separate(frame, sightings, given);
    nicknames_apply(&site);
    belongings_join(&site);
    g_autoptr(GHashTable) renames = workloads_join(&site);
    namesakes_part(&site, how, renames, observations);
    g_autoptr(GHashTable) kernels = kernels_share(frame, sightings);
    g_autoptr(GHashTable) owners = sole_tenants_join(&site, kernels);
    placements_add(&site, owners, kernels, observations->placements);
}
