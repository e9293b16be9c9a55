/* ingest/otlp/span_sink.h: what the readers of spans share: where spans go, and how ids are
 * written. */
#pragma once

#include "engine/traces/span_batch.h"
#include "ingest/otlp/json_cursor.h"

typedef struct SpanSink SpanSink;
struct SpanSink {
    SpanBatch *batch;
    /* OTLP's logs and metrics; either may be NULL. See otlp_logs.h and otlp_metrics.h. */
    GString *log_lines;
    struct OtlpSamples *samples;
    /* Takes what the three hold once it has grown large, without clearing it. May be NULL. */
    void (*drain)(const SpanSink *sink);
    void *data;
};

void span_sink_clear(const SpanSink *sink);

/* Call it between spans, when every resource has been described. `resource` may be NULL; else that
 * one stays, perhaps under a new number. */
void span_sink_relieve(const SpanSink *sink, uint32_t *resource);

/* span_batch_add, but fails the cursor past LIMIT_BATCH_SPANS. */
void span_sink_add(const SpanSink *sink, JsonCursor *json, uint32_t resource,
                   const DecodedSpan *span);

/* Hexadecimal, with or without leading zeros, or base64 as protobuf's own JSON has it. Zero for
 * anything else. */
TraceId trace_id_parse(Slice text);

static inline uint64_t span_id_parse(Slice text) {
    return trace_id_parse(text).low;
}

/* Negative if it is out of range. */
static inline int64_t microseconds_to_ns(int64_t microseconds) {
    return microseconds < INT64_MAX / 2000 ? microseconds * 1000 : -1;
}
