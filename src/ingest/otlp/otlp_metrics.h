/* ingest/otlp/otlp_metrics.h: decoded metrics, as the samples that Prometheus would make of them,
 * so that the same profiles apply: http.server.request.duration in "s" becomes
 * http_server_request_duration_seconds_bucket{job="shop/cart",instance="...",le="..."}. */
#pragma once

#include "engine/series/samples.h"
#include "engine/traces/string_table.h"
#include "ingest/otlp/otlp_attributes.h"

typedef enum {
    OTLP_GAUGE,
    OTLP_SUM,
    OTLP_HISTOGRAM,
    OTLP_EXPONENTIAL_HISTOGRAM,
    OTLP_SUMMARY,
} OtlpMetricType;

/* Owns its members. */
typedef struct {
    OtlpAttributes *attributes;
    int64_t start_ns;
    int64_t time_ns;
    bool has_no_value; /* the flag that marks a series as ended */
    double value;      /* of a gauge or a sum; NaN if it is absent */
    double count;
    double sum;     /* NaN if it is absent */
    GArray *bounds; /* double: a histogram's explicit bounds, or a summary's quantiles */
    GArray *counts; /* double: per bucket, only the positive if exponential; or per quantile */
    int scale;      /* these two of an exponential histogram */
    int offset;
} OtlpPoint;

/* Owns its members. */
typedef struct {
    char *name; /* these two may be NULL */
    char *unit;
    OtlpMetricType type;
    bool is_delta;
    bool is_monotonic;
    GPtrArray *points; /* OtlpPoint */
} OtlpMetric;

OtlpMetric *otlp_metric_new(void);
void otlp_metric_free(OtlpMetric *metric);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OtlpMetric, otlp_metric_free)

OtlpPoint *otlp_metric_add_point(OtlpMetric *metric);

typedef enum {
    OTLP_LEVEL,
    OTLP_TOTAL, /* a running total */
    OTLP_RATE,  /* a delta, divided by the seconds that it covers */
} OtlpValueKind;

typedef struct {
    uint32_t name; /* in `names`, with its labels */
    OtlpValueKind kind;
    Sample sample;
} OtlpSample;

typedef struct OtlpSamples {
    StringTable *names;
    GArray *samples; /* OtlpSample */
    size_t bytes;    /* of all that was written for them, as if no name were shared */
} OtlpSamples;

OtlpSamples *otlp_samples_new(void);
void otlp_samples_free(OtlpSamples *samples);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OtlpSamples, otlp_samples_free)

void otlp_samples_clear(OtlpSamples *samples);

/* Returns how many points it had to leave out: all past LIMIT_DECODED_BYTES, those without a time,
 * and deltas without a start. */
size_t otlp_samples_add(OtlpSamples *samples, const OtlpAttributes *resource,
                        const OtlpMetric *metric);
