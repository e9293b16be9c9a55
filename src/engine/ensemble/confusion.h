/* engine/ensemble/confusion.h: how well predictions of the SLO's state did. */
#pragma once

#include <stddef.h>

#include "engine/ensemble/density.h"

/* How often each class was called violating. */
typedef struct {
    size_t epochs[CLASS_COUNT];
    size_t alarms[CLASS_COUNT];
} Confusion;

static inline void confusion_count(Confusion *confusion, int state, bool alarm) {
    confusion->epochs[state]++;
    confusion->alarms[state] += alarm;
}

/* NaN unless both classes have epochs. */
double confusion_balanced_accuracy(const Confusion *confusion);

/* Whether `better` is more accurate than `other` by more than chance would make it, at 95%. */
bool confusion_beats(const Confusion *better, const Confusion *other);

/* Of the test that alarms are independent of the state; chi-squared with one degree of freedom. */
double confusion_g_statistic(const Confusion *confusion);

/* A share with its 95% Wilson interval; all NaN without tries. */
typedef struct {
    double rate;
    double low;
    double high;
} Rate;

Rate rate_estimate(size_t hits, size_t tries);

/* One epoch's share of a Brier score. */
double brier_error(double log_odds, int state);
