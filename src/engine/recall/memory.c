#include "engine/recall/memory.h"

#include "engine/slo/spelling.h"

Annotation annotation_copy(const Annotation *annotation) {
    return (Annotation){g_strdup(annotation->label), g_strdup(annotation->component),
                        g_strdup(annotation->note), g_strdup(annotation->part)};
}

bool annotation_is_empty(const Annotation *annotation) {
    return !annotation->label && !annotation->component && !annotation->note && !annotation->part;
}

void annotation_clear(Annotation *annotation) {
    g_free(annotation->label);
    g_free(annotation->component);
    g_free(annotation->note);
    g_free(annotation->part);
    *annotation = (Annotation){0};
}

static void past_incident_clear(void *data) {
    PastIncident *incident = data;
    annotation_clear(&incident->annotation);
    g_array_unref(incident->signature);
}

Memory *memory_new(void) {
    Memory *memory = g_array_new(false, true, sizeof(PastIncident));
    g_array_set_clear_func(memory, past_incident_clear);
    return memory;
}

bool past_is_itself(const PastIncident *past, const PastIncident *incident) {
    return past->instance == incident->instance &&
           time_range_overlaps(past->time, incident->time) &&
           (objective_is_same(past->objective, incident->objective) ||
            annotation_is_empty(&past->annotation));
}
