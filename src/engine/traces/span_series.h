/* engine/traces/span_series.h: the series that spans become. */
#pragma once

#include "engine/series/series_info.h"
#include "engine/traces/span_tally.h"

typedef enum {
    MEASURE_RATE,
    MEASURE_LATENCY,
    MEASURE_ERRORS,
    MEASURE_CALLS, /* per request of the caller's operation */
} SpanMeasure;

/* Each has the label `service`, and perhaps `operation`, which is that service's, and `callee`. */
typedef struct {
    const char *name;
    double quantile; /* of a latency */
    SpanMeasure measure;
    bool of_operation;
    bool of_call;
    bool exclusive;
} SpanMetric;

/* NULL unless spans make this series, whatever way it has since taken. */
const SpanMetric *span_metric_of(const SeriesInfo *info);

/* `info` is a gauge's, with its unit. `values` has one per epoch, NaN where it is missing. Both are
 * borrowed. */
typedef void SpanSeriesFunction(const SeriesInfo *info, Epochs epochs, const float *values,
                                void *data);

/* Each series that has a value, in a fixed order. */
void span_series_each(const SpanTally *tally, SpanSeriesFunction *function, void *data);
