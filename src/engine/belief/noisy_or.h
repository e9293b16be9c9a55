/* engine/belief/noisy_or.h: the strengths of a noisy-OR's causes, fitted by expectation
 * maximisation. */
#pragma once

#include <stddef.h>

enum { MOST_ACTIVE_CAUSES = 16 };

typedef struct {
    double prior;    /* the strength that was believed */
    double weight;   /* of that belief, in trials; positive */
    double strength; /* these three are results */
    size_t trials;   /* in which it was active */
    double effects;  /* of those, how many it is expected to have taken effect in */
} OrCause;

typedef struct {
    size_t causes[MOST_ACTIVE_CAUSES]; /* those that were active */
    size_t count;
    double log_ratio; /* of the likelihoods of what was seen, if the effect was there and if not */
} OrTrial;

void noisy_or_fit(OrCause *causes, size_t cause_count, const OrTrial *trials, size_t trial_count);
