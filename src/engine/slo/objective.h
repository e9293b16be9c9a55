/* engine/slo/objective.h: an SLO, which states what holds when all is well, and each epoch's state.
 */
#pragma once

#include "base/notices.h"
#include "engine/series/epoch_set.h"
#include "engine/slo/learned_bound.h"
#include "engine/slo/term.h"
#include "engine/system/observations.h"

typedef enum {
    EPOCH_UNKNOWN, /* no data: neither healthy nor violating */
    EPOCH_HEALTHY,
    EPOCH_VIOLATING,
} EpochState;

/* Bound to the observations it was made for, which must outlive it. */
typedef struct Objective Objective;

Objective *objective_new(const char *text, const Observations *observations, Notices *notices,
                         GError **error);
void objective_free(Objective *objective);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Objective, objective_free)

/* True for a bare series name, which has no bound until objective_learn gives it one. */
bool objective_is_learned(const Objective *objective);

/* Sets a learned objective's bound from `epochs`, most of which are healthy; may be repeated.
 * Does nothing to an objective that states its bounds. */
void objective_learn(Objective *objective, const EpochSet *epochs);

/* Of HeldBound, without their `objective`: the bounds that it has learned. The caller frees it. */
GArray *objective_bounds(const Objective *objective);

/* Puts those of `held` that are for the SLO `text` in place of what it has learned. A subject that
 * has none, such as a replaced pod's series, gets the loosest of them. */
void objective_hold(Objective *objective, const char *text, const GArray *held);

/* A bound that was learned from `epochs` hides trouble that fills most of them. So where a series
 * begins well and is then mostly far worse, learns from its opening instead, and says so. */
void objective_allow_for_lasting_trouble(Objective *objective, const EpochSet *epochs,
                                         Notices *notices);

/* One state per epoch of the frame. The caller frees it. */
EpochState *objective_states(const Objective *objective);

/* The series that it reads, ascending. */
const size_t *objective_series(const Objective *objective, size_t *count);

/* One comparison, as a headline shows it: "web_latency_seconds 0.2 -> 1.5, objective < 0.5". */
typedef struct {
    char *subject;   /* a series' name, or the text of an expression */
    char *bound;     /* "< 0.5" */
    size_t series;   /* the series that it reads or, of several, the one most to blame */
    Unit unit;       /* of the two values below */
    double baseline; /* the subject's medians; NaN without data */
    double incident;
    const Term *term;     /* the subject; the objective owns it */
    HealthyRange allowed; /* for the subject; NaN if its bound is no constant */
} ObjectiveBreach;

void objective_breach_clear(ObjectiveBreach *breach);

/* The comparison that fails in most of the incident's epochs; the first if none fails. */
ObjectiveBreach objective_breach(const Objective *objective, const EpochSet *incident,
                                 const EpochSet *baseline);
