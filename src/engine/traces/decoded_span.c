#include "engine/traces/decoded_span.h"

enum { ATTRIBUTE_BYTES = 64, HTTP_TIMEOUT = 408, HTTP_TOO_MANY = 429 };

static const struct {
    const char *key;
    SpanField field;
} FIELDS[] = {
    {"http.request.method", SPAN_FIELD_HTTP_METHOD},
    {"http.method", SPAN_FIELD_HTTP_METHOD},
    {"http.response.status_code", SPAN_FIELD_HTTP_STATUS},
    {"http.status_code", SPAN_FIELD_HTTP_STATUS},
    {"http.route", SPAN_FIELD_ROUTE},
    {"url.path", SPAN_FIELD_PATH},
    {"http.target", SPAN_FIELD_PATH},
    {"http.path", SPAN_FIELD_PATH},
    {"url.full", SPAN_FIELD_URL},
    {"http.url", SPAN_FIELD_URL},
    {"peer.service", SPAN_FIELD_PEER_SERVICE},
    {"service.peer.name", SPAN_FIELD_PEER_SERVICE},
    {"server.address", SPAN_FIELD_HOST},
    {"net.peer.name", SPAN_FIELD_HOST},
    {"peer.hostname", SPAN_FIELD_HOST},
    {"network.peer.address", SPAN_FIELD_ADDRESS},
    {"net.sock.peer.addr", SPAN_FIELD_ADDRESS},
    {"net.peer.ip", SPAN_FIELD_ADDRESS},
    {"server.port", SPAN_FIELD_PORT},
    {"net.peer.port", SPAN_FIELD_PORT},
    {"peer.port", SPAN_FIELD_PORT},
    {"db.system.name", SPAN_FIELD_SYSTEM},
    {"db.system", SPAN_FIELD_SYSTEM},
    {"db.type", SPAN_FIELD_SYSTEM},
    {"messaging.system", SPAN_FIELD_SYSTEM},
    {"db.query.text", SPAN_FIELD_STATEMENT},
    {"db.statement", SPAN_FIELD_STATEMENT},
    {"db.operation.name", SPAN_FIELD_STATEMENT},
    {"db.operation", SPAN_FIELD_STATEMENT},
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
    Slice digits = span->fields[SPAN_FIELD_HTTP_STATUS];
    int status =
        slice_length(digits) == 3 && slice_is_all(digits, G_ASCII_DIGIT) ? slice_number(digits) : 0;
    bool answered = span->kind == SPAN_CLIENT && status / 100 == 4 && status != HTTP_TIMEOUT &&
                    status != HTTP_TOO_MANY;
    return status / 100 == 5 || (span->failed && !answered);
}

static bool waits_for_pool(const DecodedSpan *span) {
    static const char *const words[] = {"pool", "Pool", "acquire", "Acquire", "getConnection"};
    if (slice_is_empty(span->fields[SPAN_FIELD_SYSTEM]) || slice_is_empty(span->name) ||
        !slice_is_empty(span->fields[SPAN_FIELD_STATEMENT]) || slice_has(span->name, ' ')) {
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
    if (kind == SPAN_UNSPECIFIED && !slice_is_empty(span->fields[SPAN_FIELD_STATEMENT])) {
        kind = SPAN_CLIENT;
    }
    return kind == SPAN_CLIENT && waits_for_pool(span) ? SPAN_INTERNAL : kind;
}

SpanKind span_kind_named(Slice name) {
    static const char *const names[SPAN_KIND_COUNT] = {
        [SPAN_INTERNAL] = "internal", [SPAN_SERVER] = "server",     [SPAN_CLIENT] = "client",
        [SPAN_PRODUCER] = "producer", [SPAN_CONSUMER] = "consumer",
    };
    if (!slice_is_empty(name)) {
        slice_take(&name, "SPAN_KIND_");
    }
    for (SpanKind kind = SPAN_INTERNAL; kind < SPAN_KIND_COUNT; kind++) {
        if (slice_is_among(name, (const char *const[]){names[kind], NULL})) {
            return kind;
        }
    }
    return SPAN_UNSPECIFIED;
}
