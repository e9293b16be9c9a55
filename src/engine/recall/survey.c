#include "engine/recall/survey.h"

#include "engine/recall/clusters.h"

static char *text_fold(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return g_utf8_casefold(valid, -1);
}

static bool mentions(const ListedIncident *listed, const char *folded) {
    const PastIncident *incident = listed->incident;
    const char *fields[] = {listed->problem, incident->annotation.component,
                            incident->annotation.note, incident->suspect, incident->objective};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        g_autofree char *field = fields[i] ? text_fold(fields[i]) : NULL;
        if (field && strstr(field, folded)) {
            return true;
        }
    }
    return false;
}

static int later_first(const void *a, const void *b) {
    TimeMs left = ((const ListedIncident *)a)->incident->time.start;
    TimeMs right = ((const ListedIncident *)b)->incident->time.start;
    return (left < right) - (left > right);
}

static GArray *incidents_list(const Memory *memory, const PastIncident **firsts,
                              const IncidentFilter *filter) {
    g_autofree char *folded = filter->text ? text_fold(filter->text) : NULL;
    GArray *incidents = g_array_new(false, false, sizeof(ListedIncident));
    for (size_t i = 0; i < memory->len; i++) {
        const PastIncident *incident = memory_incident(memory, i);
        ListedIncident listed = {incident, firsts[i] ? firsts[i]->annotation.label : NULL};
        if ((!filter->instance || g_str_equal(filter->instance, incident->instance)) &&
            (time_range_is_empty(filter->time) ||
             time_range_overlaps(filter->time, incident->time)) &&
            (!folded || mentions(&listed, folded))) {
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

static GArray *problems_gather(const Memory *memory, const PastIncident **firsts,
                               const GArray *incidents) {
    GArray *problems = g_array_new(false, false, sizeof(Problem));
    g_array_set_clear_func(problems, problem_clear);
    g_autoptr(GHashTable) by_first = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < incidents->len; i++) {
        const ListedIncident *listed = &g_array_index(incidents, ListedIncident, i);
        const PastIncident *first = firsts[listed->incident - memory_incident(memory, 0)];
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

Survey memory_survey(const Memory *memory, const IncidentFilter *filter) {
    g_autofree const PastIncident **firsts = memory_cluster(memory);
    GArray *incidents = incidents_list(memory, firsts, filter);
    return (Survey){incidents, problems_gather(memory, firsts, incidents)};
}

void survey_clear(Survey *survey) {
    g_array_unref(survey->incidents);
    g_array_unref(survey->problems);
}
