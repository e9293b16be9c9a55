#include "engine/recall/past_incidents.h"

#include "base/array.h"
#include "engine/slo/spelling.h"

Annotation annotation_copy(const Annotation *annotation) {
    return (Annotation){g_strdup(annotation->label), g_strdup(annotation->component),
                        g_strdup(annotation->note), g_strdup(annotation->part),
                        g_strdup(annotation->also)};
}

bool annotation_truth(const Annotation *annotation, Truth *truth, GError **error) {
    bool ok =
        annotation->component && truth_add(truth, annotation->component, annotation->part, error);
    g_auto(GStrv) others =
        g_strsplit(annotation->also ? annotation->also : "", FAULT_SEPARATOR, -1);
    for (char **other = others; *other && ok; other++) {
        ok = truth_add(truth, *other, NULL, error);
    }
    return ok;
}

void annotation_join_faults(Annotation *annotation) {
    if (annotation->component && annotation->also) {
        g_autofree char *first = annotation->component;
        annotation->component = g_strconcat(first, FAULT_SEPARATOR, annotation->also, NULL);
    }
    g_clear_pointer(&annotation->also, g_free);
}

void annotation_split_faults(Annotation *annotation) {
    char *separator = annotation->component ? strstr(annotation->component, FAULT_SEPARATOR) : NULL;
    if (separator) {
        g_free(annotation->also);
        annotation->also = g_strstrip(g_strdup(separator + strlen(FAULT_SEPARATOR)));
        *separator = '\0';
        g_strchomp(annotation->component);
    }
}

char *annotation_faults_format(const Annotation *annotation) {
    if (!annotation->component) {
        return NULL;
    }
    GString *text = g_string_new(annotation->component);
    if (annotation->part) {
        g_string_append_printf(text, ", %s", annotation->part);
    }
    if (annotation->also) {
        g_autoptr(GString) others = g_string_new(annotation->also);
        g_string_replace(others, FAULT_SEPARATOR, " and ", 0);
        g_string_replace(others, "/", ", ", 0);
        g_string_append_printf(text, " and %s", others->str);
    }
    return g_string_free(text, false);
}

bool annotation_is_empty(const Annotation *annotation) {
    return !annotation->label && !annotation->component && !annotation->note && !annotation->part &&
           !annotation->also;
}

void annotation_clear(Annotation *annotation) {
    g_free(annotation->label);
    g_free(annotation->component);
    g_free(annotation->note);
    g_free(annotation->part);
    g_free(annotation->also);
    *annotation = (Annotation){0};
}

static void past_incident_clear(void *data) {
    PastIncident *incident = data;
    annotation_clear(&incident->annotation);
    g_array_unref(incident->signature);
}

PastIncidents *past_incidents_new(void) {
    return array_new(sizeof(PastIncident), past_incident_clear);
}

/* The same incident; or the same outage seen through another SLO, unless someone explained that. */
static bool past_is_itself(const PastIncident *stored, const PastIncident *incident) {
    return stored->instance == incident->instance &&
           time_range_overlaps(stored->time, incident->time) &&
           (objective_is_same(stored->objective, incident->objective) ||
            annotation_is_empty(&stored->annotation));
}

GPtrArray *past_incidents_precedents(const PastIncidents *past, const PastIncident *incident) {
    GPtrArray *precedents = g_ptr_array_sized_new(past->len);
    bool is_recorded = false;
    for (size_t i = 0; i < past->len; i++) {
        const PastIncident *stored = past_incident_at(past, i);
        if (past_is_itself(stored, incident)) {
            is_recorded |= stored->time.start == incident->time.start &&
                           objective_is_same(stored->objective, incident->objective);
        } else if (!is_recorded || stored->time.start < incident->time.end) {
            g_ptr_array_add(precedents, (PastIncident *)stored);
        }
    }
    return precedents;
}

const char *past_incidents_fix(const PastIncidents *past, const char *label) {
    const PastIncident *latest = NULL;
    for (size_t i = 0; label && i < past->len; i++) {
        const PastIncident *stored = past_incident_at(past, i);
        if (stored->annotation.note && g_strcmp0(stored->annotation.label, label) == 0 &&
            (!latest || stored->time.start >= latest->time.start)) {
            latest = stored;
        }
    }
    return latest ? latest->annotation.note : NULL;
}
