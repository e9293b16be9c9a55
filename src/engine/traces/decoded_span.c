#include "engine/traces/decoded_span.h"

enum { ATTRIBUTE_BYTES = 64, HTTP_TIMEOUT = 408, HTTP_TOO_MANY = 429 };

static const struct {
    const char *key;
    SpanField field;
} FIELDS[] = {
    {"http.request.method", FIELD_HTTP_METHOD},
    {"http.method", FIELD_HTTP_METHOD},
    {"http.response.status_code", FIELD_HTTP_STATUS},
    {"http.status_code", FIELD_HTTP_STATUS},
    {"http.route", FIELD_ROUTE},
    {"url.path", FIELD_PATH},
    {"http.target", FIELD_PATH},
    {"http.path", FIELD_PATH},
    {"url.full", FIELD_URL},
    {"http.url", FIELD_URL},
    {"peer.service", FIELD_PEER_SERVICE},
    {"service.peer.name", FIELD_PEER_SERVICE},
    {"server.address", FIELD_HOST},
    {"net.peer.name", FIELD_HOST},
    {"peer.hostname", FIELD_HOST},
    {"network.peer.address", FIELD_ADDRESS},
    {"net.sock.peer.addr", FIELD_ADDRESS},
    {"net.peer.ip", FIELD_ADDRESS},
    {"server.port", FIELD_PORT},
    {"net.peer.port", FIELD_PORT},
    {"peer.port", FIELD_PORT},
    {"db.system.name", FIELD_SYSTEM},
    {"db.system", FIELD_SYSTEM},
    {"db.type", FIELD_SYSTEM},
    {"messaging.system", FIELD_SYSTEM},
    {"db.query.text", FIELD_STATEMENT},
    {"db.statement", FIELD_STATEMENT},
    {"db.operation.name", FIELD_STATEMENT},
    {"db.operation", FIELD_STATEMENT},
};

/* These describe the transport or the tracer, and not whose request it is. */
static const char *const PLUMBING[] = {
    "http.", "url.",      "net.",         "network.",   "server.",     "client.",    "peer.",
    "db.",   "rpc.",      "grpc.",        "messaging.", "thread.",     "code.",      "otel.",
    "span.", "sampler.",  "internal.",    "error",      "exception.",  "user_agent", "component",
    "guid:", "response_", "request_size", "upstream_",  "downstream_", "node_id",    "telemetry.",
};

/* Every attribute of every span comes here. Unrolled, the tables become tests of a length and of a
 * word or two, with no call. */
void decoded_span_attribute(DecodedSpan *span, Slice key, Slice value) {
#pragma GCC unroll 64
    for (size_t i = 0; i < G_N_ELEMENTS(FIELDS); i++) {
        if (slice_equals(key, FIELDS[i].key)) {
            span->fields[FIELDS[i].field] = value;
            return;
        }
    }
#pragma GCC unroll 64
    for (size_t i = 0; i < G_N_ELEMENTS(PLUMBING); i++) {
        if (slice_starts_with(key, PLUMBING[i])) {
            return;
        }
    }
    if (span->attribute_count < DECODED_ATTRIBUTES && !slice_is_empty(key) &&
        !slice_is_empty(value) && slice_length(key) <= ATTRIBUTE_BYTES &&
        slice_length(value) <= ATTRIBUTE_BYTES) {
        span->attributes[span->attribute_count++] = (DecodedAttribute){key, value};
    }
}

bool decoded_span_failed(const DecodedSpan *span) {
    Slice digits = span->fields[FIELD_HTTP_STATUS];
    int status =
        slice_length(digits) == 3 && slice_is_all(digits, G_ASCII_DIGIT) ? slice_number(digits) : 0;
    bool answered = span->kind == SPAN_CLIENT && status / 100 == 4 && status != HTTP_TIMEOUT &&
                    status != HTTP_TOO_MANY;
    return status / 100 == 5 || (span->failed && !answered);
}

static bool waits_for_pool(const DecodedSpan *span) {
    static const char *const words[] = {"pool", "Pool", "acquire", "Acquire", "getConnection"};
    if (slice_is_empty(span->fields[FIELD_SYSTEM]) || slice_is_empty(span->name) ||
        !slice_is_empty(span->fields[FIELD_STATEMENT]) || slice_has(span->name, ' ')) {
        return false;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (memmem(span->name.at, slice_length(span->name), words[i], strlen(words[i]))) {
            return true;
        }
    }
    return false;
}

SpanKind decoded_span_kind(const DecodedSpan *span) {
    SpanKind kind = span->kind;
    if (kind == SPAN_UNSPECIFIED && !slice_is_empty(span->fields[FIELD_STATEMENT])) {
        kind = SPAN_CLIENT;
    }
    return kind == SPAN_CLIENT && waits_for_pool(span) ? SPAN_INTERNAL : kind;
}

SpanKind span_kind_named(Slice name) {
    static const char *const names[SPAN_KIND_COUNT] = {
        [SPAN_INTERNAL] = "internal", [SPAN_SERVER] = "server",     [SPAN_CLIENT] = "client",
        [SPAN_PRODUCER] = "producer", [SPAN_CONSUMER] = "consumer",
    };
    slice_take(&name, "SPAN_KIND_");
    for (SpanKind kind = SPAN_INTERNAL; kind < SPAN_KIND_COUNT; kind++) {
        if (slice_is_among(name, (const char *const[]){names[kind], NULL})) {
            return kind;
        }
    }
    return SPAN_UNSPECIFIED;
}
