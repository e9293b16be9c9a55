/* engine/recall/refinement.h: learning from annotations which series tell one problem from another.
 */
#pragma once

#include "engine/recall/past_incidents.h"

typedef struct {
    const PastIncident *incident;
    double similarity; /* to the incident that is being looked up */
} SimilarIncident;

/* Replaces each candidate's similarity to `signature` with a learned one, if that would have
 * recognised the annotated candidates better than probe_similarity does; returns whether it did.
 * Cost: the square of `count`. */
bool candidates_refine(SimilarIncident *candidates, size_t count, const Signature *signature);
