/* engine/recall/memory.h: past incidents, as much of each as it takes to find it again. */
#pragma once

#include <stdbool.h>

#include "base/time.h"
#include "engine/recall/signature.h"

/* What an engineer said of an incident. Each field may be NULL. */
typedef struct {
    char *label;     /* the name of the problem */
    char *component; /* where it started */
    char *note;      /* what fixed it */
    char *part;      /* of that component */
} Annotation;

Annotation annotation_copy(const Annotation *annotation);
bool annotation_is_empty(const Annotation *annotation);
void annotation_clear(Annotation *annotation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Annotation, annotation_clear)

typedef struct {
    uint64_t id;
    const char *instance;  /* interned */
    const char *objective; /* interned; NULL if it had no SLO */
    TimeRange time;
    const char *verdict; /* interned; culprit's own conclusion */
    const char *suspect; /* interned; the component that it blamed, or NULL */
    bool healthy;        /* it found nothing wrong */
    Annotation annotation;
    Signature *signature;
} PastIncident;

/* Whether `past` is no precedent for `incident`, being the same one; or the same outage seen
 * through another SLO, unless someone explained that. */
bool past_is_itself(const PastIncident *past, const PastIncident *incident);

/* Of PastIncident, which it owns. Any number of threads may read it. */
typedef GArray Memory;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Memory, g_array_unref)

Memory *memory_new(void);

static inline const PastIncident *memory_incident(const Memory *memory, size_t index) {
    return &g_array_index(memory, PastIncident, index);
}
