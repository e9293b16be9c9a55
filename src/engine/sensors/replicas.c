/* Replicas are compared by their scores, not their levels: a primary is always busier than its
 * standbys. Load is no evidence here, since a bad replica's share goes to the good ones. */
#include "engine/sensors/replicas.h"

#include <math.h>

#include "engine/system/identity.h"

/* A replica with this share of the worst one's score is in trouble too. */
static const double COMPARABLE = 0.25;

static bool is_against_replica(const SensorInput *input, const Evidence *evidence) {
    return input->observations->meanings[evidence->series].replica &&
           evidence->signal != SIGNAL_SURGE && evidence->signal != SIGNAL_TRAFFIC_DROP &&
           evidence->signal != SIGNAL_SILENCE;
}

static size_t component_at(const CallGraph *graph, const Evidence *evidence) {
    return graph->component_of[evidence->series];
}

static int component_compare(const void *a, const void *b, void *graph) {
    return (component_at(graph, a) > component_at(graph, b)) -
           (component_at(graph, a) < component_at(graph, b));
}

void evidence_sort(const Readings *readings, const CallGraph *graph) {
    g_array_sort_with_data(readings->evidence, component_compare, (void *)graph);
}

/* How much of the evidence is of earlier components. */
static guint evidence_before(const SensorInput *input, const Readings *readings, size_t component) {
    guint first = 0;
    for (guint end = readings->evidence->len; first < end;) {
        guint middle = first + (end - first) / 2;
        bool is_earlier = component_at(input->graph, &g_array_index(readings->evidence, Evidence,
                                                                    middle)) < component;
        first = is_earlier ? middle + 1 : first;
        end = is_earlier ? end : middle;
    }
    return first;
}

static const Evidence *strongest_of(const SensorInput *input, const Readings *readings,
                                    size_t component) {
    const Evidence *strongest = NULL;
    guint end = evidence_before(input, readings, component + 1);
    for (guint i = evidence_before(input, readings, component); i < end; i++) {
        const Evidence *evidence = &g_array_index(readings->evidence, Evidence, i);
        if (is_against_replica(input, evidence) &&
            (!strongest || fabs(evidence->score) > fabs(strongest->score))) {
            strongest = evidence;
        }
    }
    return strongest;
}

/* "web" and "web:9117" are a machine and the program on it. */
static bool is_among(const GPtrArray *replicas, const char *replica) {
    bool found = false;
    for (guint i = 0; i < replicas->len && !found; i++) {
        const char *other = replicas->pdata[i];
        found =
            other == replica || machine_name(other) == replica || other == machine_name(replica);
    }
    return found;
}

const char *replica_alone(const SensorInput *input, const Readings *readings, size_t component) {
    const Evidence *strongest = strongest_of(input, readings, component);
    if (!strongest) {
        return NULL;
    }
    g_autoptr(GPtrArray) troubled = g_ptr_array_new();
    const Observations *observations = input->observations;
    guint end = evidence_before(input, readings, component + 1);
    for (guint i = evidence_before(input, readings, component); i < end; i++) {
        const Evidence *evidence = &g_array_index(readings->evidence, Evidence, i);
        const char *replica = observations->meanings[evidence->series].replica;
        if (is_against_replica(input, evidence) &&
            fabs(evidence->score) >= COMPARABLE * fabs(strongest->score) &&
            !is_among(troubled, replica)) {
            g_ptr_array_add(troubled, (char *)replica);
        }
    }
    const Component *owner = &input->graph->components[component];
    const SeriesInfo *witness = frame_series(observations->frame, strongest->series);
    g_autofree char *family = series_family(witness, owner->name);
    for (size_t i = 0; troubled->len == 1 && i < owner->series.count; i++) {
        size_t series = owner->series.items[i];
        const SeriesInfo *info = frame_series(observations->frame, series);
        const char *replica = observations->meanings[series].replica;
        bool comparable = replica && !isnan(input->shifts[series].score) &&
                          g_str_equal(info->metric, witness->metric);
        g_autofree char *other = comparable ? series_family(info, owner->name) : NULL;
        if (other && g_str_equal(other, family) && !is_among(troubled, replica)) {
            return troubled->pdata[0];
        }
    }
    return NULL;
}
