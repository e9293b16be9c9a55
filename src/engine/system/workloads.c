#include "engine/system/workloads.h"

#include "base/names.h"
#include "engine/system/identity.h"
#include "engine/system/name_map.h"

const char *sighting_workload(const Sighting *sighting) {
    return sighting->in_pod ? label_component(&(Label){"pod", sighting->meaning.replica}) : NULL;
}

static bool is_named_by_rule(const Sighting *sighting) {
    return sighting->rule && sighting->rule->component->len > 0;
}

/* NULL unless the sighting is named by a label `component` beside it. */
static const char *application_of(const Frame *frame, const Sighting *sighting) {
    static const char *const keys[] = {"app", "app_kubernetes_io_name", "application"};
    const SeriesInfo *info = frame_series(frame, sighting->series);
    bool is_part = !is_named_by_rule(sighting) && series_info_label(info, "component") &&
                   series_info_label(info, "job");
    for (size_t i = 0; is_part && i < G_N_ELEMENTS(keys); i++) {
        const Label *label = label_named(info, keys[i]);
        if (label) {
            return name_intern(label->value);
        }
    }
    return NULL;
}

/* `component` names a part of an `app`: "api", "worker". An app of one part goes by its own name,
 * and a part that several apps have by both. */
static void parts_qualify(const Frame *frame, GArray *sightings, GHashTable *given) {
    g_autoptr(GHashTable) parts = name_map_new();
    g_autoptr(GHashTable) apps = name_map_new();
    for (guint i = 0; i < sightings->len; i++) {
        const Sighting *sighting = &g_array_index(sightings, Sighting, i);
        const char *app = application_of(frame, sighting);
        if (app) {
            name_map_offer(parts, app, sighting->meaning.component);
            name_map_offer(apps, sighting->meaning.component, app);
        }
    }
    for (guint i = 0; i < sightings->len && g_hash_table_size(parts) > 0; i++) {
        Meaning *meaning = &g_array_index(sightings, Sighting, i).meaning;
        const char *app = application_of(frame, &g_array_index(sightings, Sighting, i));
        if (!app || g_hash_table_contains(given, meaning->component)) {
            continue;
        }
        g_autofree char *both = g_strconcat(app, "-", meaning->component, NULL);
        meaning->component = name_map_only(parts, app)                 ? app
                             : name_map_only(apps, meaning->component) ? meaning->component
                                                                       : name_intern(both);
    }
}

/* The service "reviews" is no component beside the workloads "reviews-v1" and "reviews-v2". */
static void services_split(GArray *sightings, GHashTable *given) {
    g_autoptr(GHashTable) measured = name_map_new();
    g_autoptr(GHashTable) workloads = name_map_new();
    for (guint i = 0; i < sightings->len; i++) {
        const Sighting *sighting = &g_array_index(sightings, Sighting, i);
        const char *workload = sighting_workload(sighting);
        if (workload == sighting->meaning.component) {
            g_hash_table_add(measured, (char *)workload);
        }
        if (workload && !is_named_by_rule(sighting)) {
            name_map_offer(workloads, sighting->meaning.component, workload);
        }
    }
    for (guint i = 0; i < sightings->len; i++) {
        Sighting *sighting = &g_array_index(sightings, Sighting, i);
        const char *service = sighting->meaning.component;
        if (name_map_is_ambiguous(workloads, service) && !is_named_by_rule(sighting) &&
            !g_hash_table_contains(given, service) &&
            g_hash_table_contains(measured, sighting_workload(sighting))) {
            sighting->meaning.component = sighting_workload(sighting);
        }
    }
}

static void host_networks_drop(GArray *sightings) {
    g_autoptr(GHashTable) pods = name_map_new();
    Sighting *all = (void *)sightings->data;
    for (guint i = 0; i < sightings->len; i++) {
        if (all[i].rule && all[i].rule->fact == FACT_HOST_NETWORK && all[i].in_pod) {
            g_hash_table_add(pods, (char *)all[i].meaning.replica);
        }
    }
    guint kept = 0;
    for (guint i = 0; i < sightings->len; i++) {
        bool of_network = is_named_by_rule(&all[i]) && all[i].rule->part == PART_NETWORK;
        if (!of_network || !g_hash_table_contains(pods, all[i].meaning.replica)) {
            all[kept++] = all[i];
        }
    }
    g_array_set_size(sightings, kept);
}

void workloads_separate(const Frame *frame, GArray *sightings, GHashTable *given) {
    parts_qualify(frame, sightings, given);
    services_split(sightings, given);
    host_networks_drop(sightings);
}
