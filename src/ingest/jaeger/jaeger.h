/* ingest/jaeger/jaeger.h: traces from Jaeger's API v3, each once, and a fair sample if there are
 * too many. */
#pragma once

#include "base/notices.h"
#include "ingest/http/client.h"

#define JAEGER_TRACES_PATH "/api/v3/traces"

/* All borrowed. */
typedef struct {
    const GArray *ranges;        /* TimeRange, in order; at least one */
    TimeMs step_ms;              /* of the epochs: a sample takes the same share of each */
    size_t most_spans;           /* 0 for the default */
    const GPtrArray *components; /* the services that are wanted; NULL or empty for all */
} JaegerQuery;

/* OTLP JSON, a trace a line, with only what culprit reads and no secrets. What is left out is a
 * warning; only a server that gives nothing is an error. `is_sample` tells whether it took a share.
 */
GString *jaeger_fetch(HttpClient *client, JaegerQuery query, bool *is_sample, Notices *notices,
                      GError **error);
