/* engine/diagnosis/explanation.h: why a component was blamed for an incident, or was not. It needs
 * only what the incident has kept. */
#pragma once

#include "engine/diagnosis/diagnosis.h"

typedef struct {
    char *text;
    double weight; /* NaN if it was not kept */
    char *series;  /* or NULL */
} KeptReason;

/* Owns its members. */
typedef struct {
    char *component;
    double probability;      /* NaN if it was not kept */
    GArray *reasons;         /* KeptReason, strongest first */
    GPtrArray *not_measured; /* text */
    bool is_weighed;         /* false if the incident kept only what moved */
} Explanation;

/* `component` may be in any letter case. Fails if the incident has none of that name. */
Explanation *explanation_new(const Diagnosis *diagnosis, const char *component, GError **error);
void explanation_free(Explanation *explanation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Explanation, explanation_free)
