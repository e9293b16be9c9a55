/* engine/series/samples.h: one series' samples at their own times, before they meet the frame's
 * epochs. */
#pragma once

#include <float.h>
#include <glib.h>

#include "base/time.h"

typedef struct {
    TimeMs time;
    double value; /* never NaN */
} Sample;

/* What a reader gives for +Inf: unlike that, it survives means and a float's rounding. */
#define SAMPLE_INFINITE ((double)FLT_MAX)

/* A view: it owns nothing. Every function but samples_order needs increasing times. */
typedef struct {
    Sample *samples;
    size_t count;
} Samples;

/* Of an array of Sample. */
static inline Samples samples_of_array(const GArray *array) {
    return (Samples){(Sample *)array->data, array->len};
}

/* Times that had several values, which differ by more than rounding would explain. */
typedef struct {
    size_t count;
    TimeMs first;
} Conflicts;

/* Sorts by time, and replaces the samples of one instant by their mean. */
Conflicts samples_order(Samples *sampled);

bool samples_have_infinite(Samples sampled);

/* Gives infinite samples VALUE_INFINITE, with their sign, or drops them. */
void samples_settle_infinite(Samples *sampled, bool keep);

typedef struct {
    TimeMs step_ms; /* the usual gap, freed of jitter; 0 for fewer than two samples */
    bool regular;   /* there are several gaps, and most are that long */
} Cadence;

Cadence samples_cadence(Samples sampled);

typedef struct {
    const TimeMs *starts;
    size_t count;
    TimeMs step_ms;
} Epochs;

/* The instant that decides which epoch a sample belongs to: the middle of what it covers, or of
 * one epoch if it covers more. */
static inline TimeMs sample_centre(TimeMs time, TimeMs own_step_ms, TimeMs epoch_step_ms) {
    return time + ((own_step_ms < epoch_step_ms ? own_step_ms : epoch_step_ms) - 1) / 2;
}

/* Fills one value per epoch: the mean of its samples; without any, the sample that covers it,
 * each covering `own_step_ms`; else NaN. */
void samples_resample(Samples sampled, TimeMs own_step_ms, Epochs epochs, float *values);
