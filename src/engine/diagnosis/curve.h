/* engine/diagnosis/curve.h: a quantity over time, in few enough points to draw and to keep. */
#pragma once

#include "engine/slo/term.h"

enum { CURVE_MOST_POINTS = 300 };

/* Zero is an empty curve. */
typedef struct {
    TimeMs start;
    TimeMs step_ms; /* a whole number of epochs */
    float *values;  /* the mean of each step's epochs; NaN for no data */
    size_t count;
    Unit unit;
    double normal_low; /* the baseline's 5% and 95% quantiles; NaN without a baseline */
    double normal_high;
} Curve;

/* Covers `range`, with a point that starts at `anchor`, so that an onset there stays sharp. Its
 * normal range is NaN. */
Curve curve_sample(const Frame *frame, const Term *term, TimeRange range, TimeMs anchor);

/* Frees what a Curve owns. */
void curve_clear(void *curve);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Curve, curve_clear)
