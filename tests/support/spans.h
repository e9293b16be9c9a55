/* support/spans.h: spans as a table, and the files that would hold them. */
#pragma once

#include "engine/traces/span.h"
#include "support/loading.h"

typedef struct {
    unsigned id;
    unsigned parent;
    const char *service;
    const char *name;
    SpanKind kind;
    double start_ms; /* after MORNING_MS */
    double ms;
    const char *attributes; /* "key=value key=value", or NULL */
    bool failed;
    unsigned trace; /* from 0 */
} TestSpan;

#define SPANS(...)                                                                                 \
    (const TestSpan[]){__VA_ARGS__}, sizeof((const TestSpan[]){__VA_ARGS__}) / sizeof(TestSpan)

/* The caller frees these. OTLP's is a line for each span. */
char *spans_otlp(const TestSpan *spans, size_t count);
char *spans_jaeger(const TestSpan *spans, size_t count);
char *spans_zipkin(const TestSpan *spans, size_t count);

/* As spans.json, in epochs of a minute. */
Loaded *load_span_text(const char *text);
Loaded *load_spans(const TestSpan *spans, size_t count);

/* Every series with its values, a line each. The caller frees it. */
char *loaded_dump(const Loaded *loaded);
bool loaded_has(const Loaded *loaded, const char *name);
const Meaning *loaded_meaning(const Loaded *loaded, const char *name);
