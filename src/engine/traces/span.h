/* engine/traces/span.h: one timed step of a request, as culprit keeps it until its trace is whole.
 *
 *   SpanBatch -> SpanCatalog -> TraceSet -> SpanTree -> Hops -> SpanTally -> series
 *   decoded      names become   grouped     linked to   a call   per epoch
 *   spans        numbers        by trace    parents     each
 *
 * span_stream.h does all of that for spans that keep arriving. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/time.h"

#define MILLISECOND_NS INT64_C(1000000)
#define SECOND_NS INT64_C(1000000000)

/* 1973. A time in a coarser unit than nanoseconds falls before it. */
#define EARLIEST_OTLP_NS (INT64_C(100000000) * SECOND_NS)

typedef struct {
    uint64_t high; /* 0 in an id of 16 digits */
    uint64_t low;
} TraceId;

/* Numbered as in OTLP. */
typedef enum {
    SPAN_UNSPECIFIED,
    SPAN_INTERNAL,
    SPAN_SERVER,
    SPAN_CLIENT,
    SPAN_PRODUCER,
    SPAN_CONSUMER,
    SPAN_KIND_COUNT,
} SpanKind;

enum { SPAN_ATTRIBUTES = 7 };

/* 64 bytes, and no pointers: it can go to a file as it is. */
typedef struct {
    TraceId trace;
    uint64_t id;
    uint64_t parent;    /* 0 for a root */
    int64_t start_ns;   /* by its own machine's clock; 0 in a fragment that only adds to a span */
    float seconds;      /* never negative */
    uint32_t operation; /* in the catalog */
    uint16_t attributes[SPAN_ATTRIBUTES]; /* in the catalog; 0 after the last */
    uint8_t kind;                         /* SpanKind */
    bool failed : 1;
    bool follows : 1; /* its parent does not wait for it */
} Span;

static inline bool trace_id_equal(TraceId a, TraceId b) {
    return a.low == b.low && a.high == b.high;
}

/* 32 hexadecimal digits, or 16 if that is all it has. The caller frees it. */
char *trace_id_format(TraceId id);

/* All 64 bits are well mixed, also for ids that count up. The finaliser is SplitMix64's. */
static inline uint64_t trace_id_hash(TraceId id) {
    uint64_t hash = id.low + id.high * UINT64_C(0x9e3779b97f4a7c15);
    hash = (hash ^ hash >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    hash = (hash ^ hash >> 27) * UINT64_C(0x94d049bb133111eb);
    return hash ^ hash >> 31;
}

static inline TimeMs span_time(const Span *span) {
    return span->start_ns / MILLISECOND_NS;
}

static inline bool span_kind_sends(SpanKind kind) {
    return kind == SPAN_CLIENT || kind == SPAN_PRODUCER;
}

static inline bool span_kind_receives(SpanKind kind) {
    return kind == SPAN_SERVER || kind == SPAN_CONSUMER;
}
