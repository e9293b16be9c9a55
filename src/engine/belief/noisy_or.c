/* Neither the effect nor which cause had it is seen. With p = 1 - product of (1 - s) over a trial's
 * active causes, and r its likelihood ratio, the expectation and maximisation steps are
 *
 *     P(cause took effect) = s r / (p r + 1 - p)
 *     s = (sum of those + weight x prior) / (trials + weight)
 *
 * A round is linear in the trials and the causes. */
#include "engine/belief/noisy_or.h"

#include <glib.h>
#include <math.h>

enum { MOST_ROUNDS = 200 };
static const double TOLERANCE = 1e-4;
static const double MOST_LOG_RATIO = 30;

static void expect(OrCause *causes, const OrTrial *trial) {
    double quiet = 1;
    for (size_t i = 0; i < trial->count; i++) {
        quiet *= 1 - causes[trial->causes[i]].strength;
    }
    double ratio = exp(CLAMP(trial->log_ratio, -MOST_LOG_RATIO, MOST_LOG_RATIO));
    for (size_t i = 0; i < trial->count; i++) {
        OrCause *cause = &causes[trial->causes[i]];
        cause->effects += cause->strength * ratio / ((1 - quiet) * ratio + quiet);
        cause->trials++;
    }
}

/* Returns how far the strength moved. */
static double maximise(OrCause *cause) {
    double before = cause->strength;
    cause->strength =
        (cause->effects + cause->weight * cause->prior) / ((double)cause->trials + cause->weight);
    return fabs(cause->strength - before);
}

void noisy_or_fit(OrCause *causes, size_t cause_count, const OrTrial *trials, size_t trial_count) {
    for (size_t i = 0; i < cause_count; i++) {
        causes[i].strength = 0.5; /* from a prior of 0 it could never move */
    }
    double moved = 1;
    for (size_t round = 0; round < MOST_ROUNDS && moved > TOLERANCE; round++) {
        for (size_t i = 0; i < cause_count; i++) {
            causes[i].effects = 0;
            causes[i].trials = 0;
        }
        for (size_t i = 0; i < trial_count; i++) {
            expect(causes, &trials[i]);
        }
        moved = 0;
        for (size_t i = 0; i < cause_count; i++) {
            moved = fmax(moved, maximise(&causes[i]));
        }
    }
}
