#include "ingest/jaeger/jaeger_page.h"

#include "base/error.h"
#include "ingest/otlp/otlp_json.h"
#include "ingest/otlp/otlp_writer.h"

struct JaegerTraces {
    Notices *notices;
    SpanCatalog *catalog;
    StringTable *ids;
    TraceSet *kept;
};

JaegerTraces *jaeger_traces_new(Notices *notices) {
    JaegerTraces *traces = g_new(JaegerTraces, 1);
    *traces = (JaegerTraces){notices, span_catalog_new(), string_table_new(), trace_set_new()};
    return traces;
}

void jaeger_traces_free(JaegerTraces *traces) {
    if (traces) {
        span_catalog_free(traces->catalog);
        string_table_free(traces->ids);
        trace_set_free(traces->kept);
        g_free(traces);
    }
}

void jaeger_page_free(JaegerPage *page) {
    if (page) {
        trace_set_free(page->set);
        g_free(page->traces);
        g_free(page);
    }
}

static PageTrace trace_describe(TraceSpans trace, const Operation *operations) {
    const Span *first = &trace.spans[trace.members[0]];
    for (size_t i = 1; i < trace.count; i++) {
        const Span *span = &trace.spans[trace.members[i]];
        if (!span->parent != !first->parent ? !span->parent : span->start_ns < first->start_ns) {
            first = span;
        }
    }
    return (PageTrace){trace, operations[first->operation].service, span_time(first)};
}

JaegerPage *jaeger_page_read(JaegerTraces *traces, const char *server, GString *body,
                             GError **error) {
    /* An answer is a stream of documents, and a failure on the way is the last of them. */
    if (g_str_has_prefix(body->str, "{\"error\"") || strstr(body->str, "\n{\"error\"")) {
        error_set(error, ERROR_INPUT, "%s failed in the middle of a search; see its log", server);
        return NULL;
    }
    size_t size = body->len;
    memset(g_string_set_size(body, size + INPUT_PADDING)->str + size, 0, INPUT_PADDING);
    g_autoptr(SpanBatch) batch = span_batch_new();
    g_auto(JsonCursor) json = json_cursor_of_text(body->str, size);
    while (json_has_more(&json)) {
        otlp_json_read(&json, &(SpanSink){.batch = batch});
    }
    if (!json_cursor_check(&json, server, error)) {
        return NULL;
    }
    span_catalog_import(traces->catalog, batch, traces->notices);
    JaegerPage *page = g_new(JaegerPage, 1);
    page->set = trace_set_new();
    for (guint i = 0; i < batch->spans->len; i++) {
        trace_set_add(page->set, &g_array_index(batch->spans, Span, i));
    }
    page->count = trace_set_group(page->set);
    page->traces = g_new(PageTrace, page->count);
    size_t operation_count = 0;
    const Operation *operations = span_catalog_operations(traces->catalog, &operation_count);
    for (size_t i = 0; i < page->count; i++) {
        page->traces[i] = trace_describe(trace_set_trace(page->set, i), operations);
    }
    return page;
}

void jaeger_traces_keep(JaegerTraces *traces, const PageTrace *trace) {
    TraceSpans spans = trace->spans;
    const char *id = (const char *)&spans.spans[spans.members[0]].trace;
    uint32_t known = string_table_count(traces->ids);
    if (string_table_add(traces->ids, (Slice){id, id + sizeof(TraceId)}) == known) {
        for (size_t i = 0; i < spans.count; i++) {
            trace_set_add(traces->kept, &spans.spans[spans.members[i]]);
        }
    }
}

size_t jaeger_traces_span_count(const JaegerTraces *traces) {
    return trace_set_span_count(traces->kept);
}

GString *jaeger_traces_text(JaegerTraces *traces) {
    GString *text = g_string_new(NULL);
    for (size_t i = 0, count = trace_set_group(traces->kept); i < count; i++) {
        otlp_trace_append(text, trace_set_trace(traces->kept, i), traces->catalog);
    }
    return text;
}
