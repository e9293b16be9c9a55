/* engine/belief/transmission.h: whether a callee's trouble is large enough to account for its
 * caller's.
 *
 * A database that went from 5 ms to 7 ms may be far outside its baseline, yet it does not explain
 * a page that takes two seconds longer. */
#pragma once

#include "engine/sensors/sensor.h"

/* What a component's notable series of one kind of symptom added to their baseline. */
typedef struct {
    double added;    /* in the base unit; 0 if none is notable */
    double growth;   /* `added` over the baseline */
    Dimension scale; /* of `added`; only like scales compare */
    bool per_request;
} Impact;

typedef struct {
    Impact of[SYMPTOM_KIND_COUNT];
    double requests; /* during the incident; NaN if not measured */
} Impacts;

/* One per component. The caller frees it. */
Impacts *impacts_measure(const SensorInput *input);

/* The chance that the callee's trouble reaches the caller: high if its impact is of the caller's
 * order, middling if they cannot be compared. */
double transmission(const Impacts *callee, const Impacts *caller, SymptomKind kind);
