/* engine/traces/decoded_span.h: a span as any format's decoder gives it, and what OpenTelemetry's
 * semantic conventions, old and new, say of its attributes. */
#pragma once

#include "base/slice.h"
#include "engine/traces/span.h"

/* The attributes that tell what a span did. */
typedef enum {
    SPAN_FIELD_HTTP_METHOD,
    SPAN_FIELD_HTTP_STATUS,
    SPAN_FIELD_ROUTE,
    SPAN_FIELD_PATH,
    SPAN_FIELD_URL,
    SPAN_FIELD_PEER_SERVICE,
    SPAN_FIELD_HOST,
    SPAN_FIELD_ADDRESS, /* numeric, so second to the host */
    SPAN_FIELD_PORT,
    SPAN_FIELD_SYSTEM, /* of a database or a broker: "postgresql" */
    SPAN_FIELD_STATEMENT,
    SPAN_FIELD_COUNT,
} SpanField;

enum { DECODED_ATTRIBUTES = 16 };

typedef struct {
    Slice key;
    Slice value;
} DecodedAttribute;

/* It borrows all its text. Begin with decoded_span_reset, set the members up to `follows`, and
 * pass each attribute to decoded_span_attribute. */
typedef struct {
    TraceId trace;
    uint64_t id;
    uint64_t parent;
    int64_t start_ns;
    int64_t end_ns;
    Slice name;
    SpanKind kind;
    bool failed;
    bool follows;
    bool is_fragment; /* it has no times, and adds to a span of the same id, as in Zipkin */

    Slice fields[SPAN_FIELD_COUNT];
    size_t attribute_count;
    DecodedAttribute attributes[DECODED_ATTRIBUTES]; /* the application's own, such as a tenant */
} DecodedSpan;

static inline void decoded_span_reset(DecodedSpan *span) {
    memset(span, 0, offsetof(DecodedSpan, attributes));
}

/* Numbers and booleans are given as text. */
void decoded_span_attribute(DecodedSpan *span, Slice key, Slice value);

/* Its status or, without one, an HTTP status from 500. A client's 404 is an answer, not a failure.
 */
bool decoded_span_failed(const DecodedSpan *span);

/* Its kind or, without one, what its attributes imply. A wait for a pool's connection is internal.
 */
SpanKind decoded_span_kind(const DecodedSpan *span);

/* "server", "SERVER" or "SPAN_KIND_SERVER"; SPAN_UNSPECIFIED for any other word. */
SpanKind span_kind_named(Slice name);

static inline bool slice_equals(Slice slice, const char *text) {
    return slice_length(slice) == strlen(text) && memcmp(slice.at, text, strlen(text)) == 0;
}
