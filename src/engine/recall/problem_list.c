#include "engine/recall/problem_list.h"

#include <xxhash.h>

#include "base/array.h"
#include "engine/recall/clusters.h"
#include "engine/recall/text_search.h"

static int later_first(const void *a, const void *b) {
    TimeMs left = ((const ListedIncident *)a)->incident->time.start;
    TimeMs right = ((const ListedIncident *)b)->incident->time.start;
    return (left < right) - (left > right);
}

static GArray *incidents_list(const PastIncidents *past, const PastIncident **firsts,
                              const IncidentFilter *filter) {
    GArray *incidents = g_array_new(false, false, sizeof(ListedIncident));
    for (size_t i = 0; i < past->len; i++) {
        const PastIncident *incident = past_incident_at(past, i);
        ListedIncident listed = {incident, firsts[i] ? firsts[i]->annotation.label : NULL};
        if ((!filter->instance || g_str_equal(filter->instance, incident->instance)) &&
            (time_range_is_empty(filter->time) ||
             time_range_overlaps(filter->time, incident->time))) {
            g_array_append_val(incidents, listed);
        }
    }
    g_array_sort(incidents, later_first);
    return incidents;
}

static void problem_tally(Problem *problem) {
    g_autoptr(GHashTable) counted_until = g_hash_table_new(NULL, NULL); /* per instance */
    const char *suspect = NULL;
    for (size_t i = problem->incidents->len; i-- > 0;) {
        PastIncident *incident = g_ptr_array_index(problem->incidents, i);
        const TimeMs *until = g_hash_table_lookup(counted_until, incident->instance);
        TimeMs from = until ? MAX(*until, incident->time.start) : incident->time.start;
        problem->occurrences += from == incident->time.start;
        if (incident->time.end > from) {
            problem->cost_ms += incident->time.end - from;
            g_hash_table_insert(counted_until, (char *)incident->instance, &incident->time.end);
        }
        const Annotation *annotation = &incident->annotation;
        problem->component = annotation->component ? annotation->component : problem->component;
        problem->note = annotation->note ? annotation->note : problem->note;
        suspect = incident->suspect ? incident->suspect : suspect;
    }
    problem->component = problem->component ? problem->component : suspect;
}

static int costlier_first(const void *a, const void *b) {
    const Problem *left = a;
    const Problem *right = b;
    return (left->cost_ms < right->cost_ms) - (left->cost_ms > right->cost_ms);
}

static void problem_clear(void *data) {
    g_ptr_array_unref(((Problem *)data)->incidents);
}

static GArray *problems_gather(const PastIncidents *past, const PastIncident **firsts,
                               const GArray *incidents) {
    GArray *problems = array_new(sizeof(Problem), problem_clear);
    g_autoptr(GHashTable) by_first = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < incidents->len; i++) {
        const ListedIncident *listed = &g_array_index(incidents, ListedIncident, i);
        const PastIncident *first = firsts[listed->incident - past_incident_at(past, 0)];
        if (!first) {
            continue;
        }
        GPtrArray *members = g_hash_table_lookup(by_first, first);
        if (!members) {
            members = g_ptr_array_new();
            g_hash_table_insert(by_first, (PastIncident *)first, members);
            Problem problem = {.label = listed->problem, .incidents = members};
            g_array_append_val(problems, problem);
        }
        g_ptr_array_add(members, (PastIncident *)listed->incident);
    }
    for (size_t i = 0; i < problems->len; i++) {
        problem_tally(&g_array_index(problems, Problem, i));
    }
    g_array_sort(problems, costlier_first);
    return problems;
}

/* From each label to the latest of its incidents that has a note. */
static GHashTable *fixes_gather(const PastIncidents *past) {
    GHashTable *fixes = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < past->len; i++) {
        const PastIncident *stored = past_incident_at(past, i);
        char *label = stored->annotation.note ? stored->annotation.label : NULL;
        const PastIncident *latest = label ? g_hash_table_lookup(fixes, label) : NULL;
        if (label && (!latest || stored->time.start >= latest->time.start)) {
            g_hash_table_insert(fixes, label, (PastIncident *)stored);
        }
    }
    return fixes;
}

static const char *fix_of(GHashTable *fixes, const char *label) {
    const PastIncident *latest = label ? g_hash_table_lookup(fixes, label) : NULL;
    return latest ? latest->annotation.note : NULL;
}

static void problem_list_narrow(ProblemList *problem_list, GHashTable *fixes,
                                const TextSearch *search) {
    g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);
    ListedIncident *listed = (ListedIncident *)problem_list->incidents->data;
    guint kept = 0;
    for (guint i = 0; i < problem_list->incidents->len; i++) {
        const char *label = listed[i].problem;
        if (text_search_matches(search, listed[i].incident, label, fix_of(fixes, label))) {
            g_hash_table_add(found, (PastIncident *)listed[i].incident);
            listed[kept++] = listed[i];
        }
    }
    g_array_set_size(problem_list->incidents, kept);
    Problem *problems = (Problem *)problem_list->problems->data;
    kept = 0;
    for (guint i = 0; i < problem_list->problems->len; i++) {
        Problem problem = problems[i];
        bool matches = false;
        for (guint n = 0; n < problem.incidents->len && !matches; n++) {
            matches = g_hash_table_contains(found, problem.incidents->pdata[n]);
        }
        if (matches) { /* swapped, so that the others are freed */
            problems[i] = problems[kept];
            problems[kept++] = problem;
        }
    }
    g_array_set_size(problem_list->problems, kept);
}

/* From each label to the sum of its annotations' hashes. */
static GHashTable *versions_gather(const PastIncidents *past) {
    GHashTable *versions = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < past->len; i++) {
        const PastIncident *stored = past_incident_at(past, i);
        const Annotation *said = &stored->annotation;
        const char *const fields[] = {said->component, said->part, said->also, said->note};
        uint64_t hash = stored->id;
        for (size_t f = 0; said->label && f < G_N_ELEMENTS(fields); f++) {
            hash = XXH3_64bits_withSeed(fields[f], fields[f] ? strlen(fields[f]) : 0, hash);
        }
        if (said->label) {
            hash += GPOINTER_TO_SIZE(g_hash_table_lookup(versions, said->label));
            g_hash_table_insert(versions, said->label, GSIZE_TO_POINTER(hash));
        }
    }
    return versions;
}

static uint64_t version_of(GHashTable *versions, const char *label) {
    return label ? GPOINTER_TO_SIZE(g_hash_table_lookup(versions, label)) : 0;
}

uint64_t past_incidents_problem_version(const PastIncidents *past, const char *label) {
    g_autoptr(GHashTable) versions = versions_gather(past);
    return version_of(versions, label);
}

ProblemList past_incidents_list_problems(const PastIncidents *past, const IncidentFilter *filter) {
    g_autofree const PastIncident **firsts = past_incidents_cluster(past);
    GArray *incidents = incidents_list(past, firsts, filter);
    ProblemList problem_list = {incidents, problems_gather(past, firsts, incidents)};
    g_autoptr(GHashTable) fixes = fixes_gather(past);
    g_autoptr(GHashTable) versions = versions_gather(past);
    for (guint i = 0; i < problem_list.problems->len; i++) {
        Problem *problem = &g_array_index(problem_list.problems, Problem, i);
        const char *fix = fix_of(fixes, problem->label);
        problem->note = fix ? fix : problem->note;
        problem->version = version_of(versions, problem->label);
    }
    if (filter->text) {
        g_autoptr(TextSearch) search = text_search_new(filter->text, filter->zone);
        problem_list_narrow(&problem_list, fixes, search);
    }
    return problem_list;
}

void problem_list_clear(ProblemList *problem_list) {
    g_clear_pointer(&problem_list->incidents, g_array_unref);
    g_clear_pointer(&problem_list->problems, g_array_unref);
}
