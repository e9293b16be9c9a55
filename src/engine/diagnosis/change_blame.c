/* The network says how likely it is that some change harmed each component. The changes that may
 * have touched it share that, in proportion to how well their timing fits. */
#include "engine/diagnosis/change_blame.h"

#include "engine/sensors/change_timing.h"

enum { MOST_CHANGES = 10 };

/* The latest first, among equals. */
static int noted_compare(const void *a, const void *b) {
    const NotedChange *x = a;
    const NotedChange *y = b;
    if (x->blamed != y->blamed) {
        return x->blamed ? -1 : 1;
    }
    if (x->probability != y->probability) {
        return x->probability < y->probability ? 1 : -1;
    }
    return (x->change.time.start < y->change.time.start) -
           (x->change.time.start > y->change.time.start);
}

/* Returns the change with the largest share, or their number if none has any. */
static size_t probability_share(const GArray *timings, const CallGraph *graph, size_t c,
                                double probability, GArray *changes) {
    NotedChange *noted = &g_array_index(changes, NotedChange, 0);
    const ChangeTiming *all = (const void *)timings->data;
    double total = 0;
    size_t best = 0;
    for (size_t i = 0; i < timings->len; i++) {
        total += change_timing_on(&all[i], graph, c);
        best = change_timing_on(&all[i], graph, c) >= change_timing_on(&all[best], graph, c) ? i
                                                                                             : best;
    }
    for (size_t i = 0; i < timings->len && total > 0; i++) {
        double share = probability * change_timing_on(&all[i], graph, c) / total;
        noted[i].probability = MIN(1, noted[i].probability + share);
    }
    return total > 0 ? best : timings->len;
}

/* Not if the incident is better explained by the load, or by a fault elsewhere. */
static bool may_blame(const Diagnosis *diagnosis, const char *component, double probability) {
    const Suspect *lead = (const void *)diagnosis->suspects->data;
    switch (diagnosis->verdict) {
    case VERDICT_NONE:
        return false;
    case VERDICT_WORKLOAD:
        return probability > diagnosis->workload_probability;
    case VERDICT_FAULT:
        return g_str_equal(lead->component, component) || probability > lead->probability;
    default:
        return true;
    }
}

void changes_note(const SensorInput *input, const Beliefs *beliefs, Diagnosis *diagnosis) {
    g_autoptr(GArray) timings = change_timings_find(input);
    if (timings->len == 0) {
        return;
    }
    GArray *changes = diagnosis->changes;
    for (guint i = 0; i < timings->len; i++) {
        NotedChange noted = {.change = *g_array_index(timings, ChangeTiming, i).change};
        noted.change.text = g_strdup(noted.change.text);
        g_array_append_val(changes, noted);
    }
    NotedChange *blamed = NULL;
    double highest = PROBABILITY_LIKELY;
    for (size_t c = 0; c < input->graph->count; c++) {
        double probability = beliefs->origins[c].environment;
        size_t best = probability_share(timings, input->graph, c, probability, changes);
        if (best < changes->len && probability >= highest &&
            may_blame(diagnosis, input->graph->components[c].name, probability)) {
            blamed = &g_array_index(changes, NotedChange, best);
            highest = probability;
        }
    }
    if (blamed) {
        blamed->blamed = true;
        diagnosis->verdict = VERDICT_ENVIRONMENT;
    }
    g_array_sort(changes, noted_compare);
    g_array_set_size(changes, MIN(changes->len, MOST_CHANGES));
}
