/* engine/sensors/message_counts.h: each log message, counted in the incident and in pieces of the
 * baseline.
 *
 * The counts come from the records' own times, since an incident need not start with an epoch. */
#pragma once

#include "engine/sensors/sensor.h"

typedef struct {
    size_t series;
    size_t component; /* in the graph */
    const LogTemplate *template;
    float *counts;        /* per window */
    const float *seconds; /* per window, that its log covers */
    double rate;          /* per second, over the baseline; never quite 0 */
    double total;         /* in the baseline */
    double
        dispersion; /* the variance of its rate between windows beyond Poisson's, over its square */
    double covered; /* seconds of the baseline */
} MessageRow;

/* Windows 0 to `baseline_count` - 1 are the baseline's; the next is the incident. */
typedef struct {
    size_t baseline_count;
    /* MessageRow, those of one component together: all whose log covers both some of the incident
     * and some of the baseline, but for any that define the SLO. */
    GArray *rows;
    GHashTable *coverages; /* owns the rows' seconds */
} MessageCounts;

MessageCounts message_counts_take(const SensorInput *input);
void message_counts_clear(MessageCounts *counts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MessageCounts, message_counts_clear)

/* What the rest of the baseline expects of one of its windows. */
double message_count_by_others(const MessageRow *row, size_t window);

/* How far a count lies from what was expected, if counts were Poisson: the signed root of its G
 * statistic, which is close to normal even for small numbers. */
double count_surprise(double count, double expected);
