/* engine/traces/trace_digest.h: what is kept of traces beside their series. For each operation at
 * which they begin, and each epoch: where its time went, and up to three examples. */
#pragma once

#include "engine/series/samples.h"
#include "engine/traces/hops.h"

typedef enum {
    WAIT_OWN,  /* in the callee itself */
    WAIT_GAP,  /* between the caller and the callee */
    WAIT_CALL, /* in a call of which no server's span tells */
} WaitKind;

/* Where a request waits. Names are interned, and as the spans have them. */
typedef struct {
    WaitKind kind;
    const char *caller; /* NULL for WAIT_OWN */
    const char *callee; /* may be NULL for WAIT_CALL */
    const char *operation;
} WaitPlace;

typedef struct {
    WaitPlace place;
    int64_t nanoseconds; /* on the critical paths of all the requests */
} WaitTotal;

typedef struct {
    const char *service; /* interned; or NULL */
    const char *operation;
    float start;        /* seconds after the trace's */
    float call_seconds; /* these two as in Hop */
    float served_seconds;
    uint16_t depth;
    bool failed;
} ExampleHop;

/* A longer trace keeps its longest hops. */
enum { EXAMPLE_HOPS = 40 };

typedef struct {
    TraceId id;
    TimeMs time;
    char *log_line;    /* owned; NULL until someone finds one that bears the id */
    uint32_t left_out; /* hops */
    uint32_t count;
    ExampleHop hops[]; /* depth first, in order of time */
} ExampleTrace;

typedef enum {
    EXAMPLE_ANY, /* of those that did not fail, by a hash of the id */
    EXAMPLE_SLOWEST,
    EXAMPLE_FAILED,
    EXAMPLE_KIND_COUNT,
} ExampleKind;

/* The traces that began at one operation in one epoch. */
typedef struct {
    const char *service;
    const char *operation;
    TimeMs time; /* the epoch's start */
    uint32_t count;
    uint32_t failures;
    int64_t nanoseconds;
    GArray *waits;                              /* WaitTotal, in no order */
    ExampleTrace *examples[EXAMPLE_KIND_COUNT]; /* each may be NULL */
} RootEpoch;

/* Not thread-safe while it is added to. It does not depend on the order of the traces. */
typedef struct TraceDigest TraceDigest;

TraceDigest *trace_digest_new(void);
void trace_digest_free(TraceDigest *digest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TraceDigest, trace_digest_free)

/* The hops are as hops_find gives them. Returns about how many bytes the digest then takes. */
size_t trace_digest_add(TraceDigest *digest, const Hop *hops, size_t count, Epochs epochs);

/* Its epochs within `range`, which it shares: neither may get more traces in those. */
TraceDigest *trace_digest_excerpt(const TraceDigest *digest, TimeRange range);

/* RootEpoch, sorted by service, operation and time. The caller frees the array. */
GPtrArray *trace_digest_epochs(const TraceDigest *digest);
