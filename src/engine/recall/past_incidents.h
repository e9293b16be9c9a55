/* engine/recall/past_incidents.h: past incidents, as much of each as it takes to find it again. */
#pragma once

#include <stdbool.h>

#include "base/time.h"
#include "engine/belief/truth.h"
#include "engine/recall/signature.h"

/* What an engineer said of an incident. Each field may be NULL. */
typedef struct {
    char *label;     /* the name of the problem */
    char *component; /* where it started */
    char *note;      /* what fixed it */
    char *part;      /* of that component */
    char *also;      /* other faults at the same time: "web/cpu + api" */
} Annotation;

#define FAULT_SEPARATOR " + "

Annotation annotation_copy(const Annotation *annotation);

/* Every fault that it names. False if it names no component, or past MOST_ORIGINS. */
bool annotation_truth(const Annotation *annotation, Truth *truth, GError **error);

/* A store and its export hold the other faults in `component`: "db + web/cpu". These two convert to
 * that form, and from it. */
void annotation_join_faults(Annotation *annotation);
void annotation_split_faults(Annotation *annotation);

/* "db, disk and web"; NULL without a component. The caller frees it. */
char *annotation_faults_format(const Annotation *annotation);

bool annotation_is_empty(const Annotation *annotation);
void annotation_clear(Annotation *annotation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Annotation, annotation_clear)

typedef struct {
    uint64_t id;
    const char *instance;  /* interned */
    const char *objective; /* interned; NULL if it had no SLO */
    TimeRange time;
    const char *verdict;  /* interned; culprit's own conclusion */
    const char *suspect;  /* interned; the component that it blamed, or NULL */
    const char *keywords; /* interned; more of that conclusion to search by, or NULL */
    bool healthy;         /* it found nothing wrong */
    Annotation annotation;
    Signature *signature;
} PastIncident;

/* Of PastIncident, which it owns. Any number of threads may read it. */
typedef GArray PastIncidents;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PastIncidents, g_array_unref)

PastIncidents *past_incidents_new(void);

/* Of PastIncident, borrowed: those that can be precedents for `incident`. That leaves out itself
 * and, if it is among them, those that both began and were recorded after it. */
GPtrArray *past_incidents_precedents(const PastIncidents *past, const PastIncident *incident);

/* What fixes the problem of that label: the note of its latest incident that has one; or NULL. */
const char *past_incidents_fix(const PastIncidents *past, const char *label);

static inline const PastIncident *past_incident_at(const PastIncidents *past, size_t index) {
    return &g_array_index(past, PastIncident, index);
}
