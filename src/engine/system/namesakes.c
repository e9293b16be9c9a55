/* One of them keeps the plain name, by which probes, logs and a topology know it: the one in the
 * namespace that an SLO names, or else in the busiest. Only a workload's own pods show where it is,
 * since a probe or a collector reports on it from a namespace of its own. */
#include "engine/system/namesakes.h"

#include <math.h>

#include "base/names.h"
#include "engine/system/identity.h"

typedef struct {
    const char *name;
    bool watched;
    double load;
    size_t sightings;
    GHashTable *components;
} Space;

struct Namesakes {
    GHashTable *spaces; /* name -> Space */
    GHashTable *homes;  /* component -> Space */
};

static void space_free(void *data) {
    g_hash_table_unref(((Space *)data)->components);
    g_free(data);
}

void namesakes_free(Namesakes *namesakes) {
    g_hash_table_unref(namesakes->spaces);
    g_hash_table_unref(namesakes->homes);
    g_free(namesakes);
}

static Space *space_of(Namesakes *namesakes, const char *name, const Interpretation *how) {
    Space *space = g_hash_table_lookup(namesakes->spaces, name);
    if (!space) {
        space = g_new(Space, 1);
        *space = (Space){name, .components = g_hash_table_new(NULL, NULL)};
        g_autofree char *matcher = g_strdup_printf("namespace=\"%s\"", name);
        for (const char *const *text = how->objectives; text && *text; text++) {
            space->watched |= strstr(*text, matcher) != NULL;
        }
        g_hash_table_insert(namesakes->spaces, (char *)name, space);
    }
    return space;
}

static bool space_outranks(const Space *a, const Space *b) {
    return a->watched != b->watched       ? a->watched
           : a->load != b->load           ? a->load > b->load
           : a->sightings != b->sightings ? a->sightings > b->sightings
                                          : strcmp(a->name, b->name) < 0;
}

static double series_total(const Frame *frame, size_t series) {
    double total = 0;
    for (size_t epoch = 0; epoch < frame_epoch_count(frame); epoch++) {
        total += fmaxf(0, frame_get(frame, series, epoch));
    }
    return total;
}

Namesakes *namesakes_find(const Frame *frame, const GArray *sightings, const Interpretation *how) {
    Namesakes *namesakes = g_new(Namesakes, 1);
    *namesakes = (Namesakes){g_hash_table_new_full(NULL, NULL, NULL, space_free),
                             g_hash_table_new(NULL, NULL)};
    for (guint i = 0; i < sightings->len; i++) {
        const Sighting *sighting = &g_array_index(sightings, Sighting, i);
        const Meaning *meaning = &sighting->meaning;
        const char *name = series_namespace(frame_series(frame, sighting->series), NULL);
        if (name && sighting->in_pod && g_str_has_prefix(meaning->replica, meaning->component)) {
            Space *space = space_of(namesakes, name, how);
            bool is_load =
                meaning->role == ROLE_LOAD && (!sighting->rule || sighting->rule->measures);
            space->load += is_load ? series_total(frame, sighting->series) : 0;
            space->sightings++;
            g_hash_table_add(space->components, (char *)meaning->component);
        }
    }
    GHashTableIter spaces;
    g_hash_table_iter_init(&spaces, namesakes->spaces);
    for (void *space = NULL; g_hash_table_iter_next(&spaces, NULL, &space);) {
        GHashTableIter components;
        g_hash_table_iter_init(&components, ((Space *)space)->components);
        for (void *component = NULL; g_hash_table_iter_next(&components, &component, NULL);) {
            const Space *home = g_hash_table_lookup(namesakes->homes, component);
            if (!home || space_outranks(space, home)) {
                g_hash_table_insert(namesakes->homes, component, space);
            }
        }
    }
    return namesakes;
}

const char *namesakes_name(const Namesakes *namesakes, const char *component, const char *space) {
    const Space *own = g_hash_table_lookup(namesakes->spaces, space);
    if (!own || !g_hash_table_contains(own->components, component) ||
        own == g_hash_table_lookup(namesakes->homes, component)) {
        return component;
    }
    g_autofree char *name = g_strconcat(space, "/", component, NULL);
    return name_intern(name);
}
