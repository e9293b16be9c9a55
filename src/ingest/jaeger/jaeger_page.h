/* ingest/jaeger/jaeger_page.h: the traces in Jaeger's answers, and those that are kept of them. */
#pragma once

#include "base/notices.h"
#include "engine/traces/trace_set.h"

typedef struct {
    TraceSpans spans;
    const char *service; /* interned: where it began */
    TimeMs start;
} PageTrace;

typedef struct {
    TraceSet *set;
    PageTrace *traces;
    size_t count;
} JaegerPage;

void jaeger_page_free(JaegerPage *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JaegerPage, jaeger_page_free)

/* Not thread-safe. */
typedef struct JaegerTraces JaegerTraces;

JaegerTraces *jaeger_traces_new(Notices *notices);
void jaeger_traces_free(JaegerTraces *traces);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JaegerTraces, jaeger_traces_free)

/* Spoils `body`. `server` starts an error. */
JaegerPage *jaeger_page_read(JaegerTraces *traces, const char *server, GString *body,
                             GError **error);

/* Unless one of that id is kept already. */
void jaeger_traces_keep(JaegerTraces *traces, const PageTrace *trace);
size_t jaeger_traces_span_count(const JaegerTraces *traces);

/* As OTLP JSON, a trace a line. The caller frees it. */
GString *jaeger_traces_text(JaegerTraces *traces);
