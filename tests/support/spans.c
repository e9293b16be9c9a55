#include "support/spans.h"

static const char *const KINDS[] = {"", "INTERNAL", "SERVER", "CLIENT", "PRODUCER", "CONSUMER"};

static long long start_us(const TestSpan *span) {
    return MORNING_MS * 1000 + llround(span->start_ms * 1000);
}

/* Each as `before` key `between` value `after`, with commas. */
static void attributes_write(GString *out, const TestSpan *span, const char *before,
                             const char *between, const char *after) {
    g_auto(GStrv) words = g_strsplit_set(span->attributes ? span->attributes : "", " =", -1);
    for (size_t i = 0; words[i] && words[i + 1]; i += 2) {
        const char *comma = strchr("[{", out->str[out->len - 1]) ? "" : ",";
        g_string_append_printf(out, "%s%s%s%s%s%s", comma, before, words[i], between, words[i + 1],
                               after);
    }
}

char *spans_otlp(const TestSpan *spans, size_t count) {
    GString *out = g_string_new(NULL);
    for (const TestSpan *span = spans; span < spans + count; span++) {
        g_string_append_printf(
            out,
            "{\"resourceSpans\":[{\"resource\":{\"attributes\":[{\"key\":\"service.name\","
            "\"value\":{"
            "\"stringValue\":\"%s\"}}]},\"scopeSpans\":[{\"spans\":[{\"traceId\":\"%032x\","
            "\"spanId\":"
            "\"%016x\",\"parentSpanId\":\"%016x\",\"name\":\"%s\",\"kind\":%d,"
            "\"startTimeUnixNano\":"
            "\"%lld000\",\"endTimeUnixNano\":\"%lld000\",\"status\":{\"code\":%d},\"attributes\":[",
            span->service, span->trace + 1, span->id, span->parent, span->name, span->kind,
            start_us(span), start_us(span) + llround(span->ms * 1000), 2 * span->failed);
        attributes_write(out, span, "{\"key\":\"", "\",\"value\":{\"stringValue\":\"", "\"}}");
        g_string_append(out, "]}]}]}]}\n");
    }
    return g_string_free(out, false);
}

char *spans_jaeger(const TestSpan *spans, size_t count) {
    GString *out = g_string_new("{\"data\": [");
    for (const TestSpan *span = spans; span < spans + count; span++) {
        g_autofree char *kind = g_ascii_strdown(KINDS[span->kind], -1);
        g_string_append_printf(
            out,
            "%s\n{\"spans\": [{\"traceID\": \"%x\", \"spanID\": \"%x\", \"operationName\": "
            "\"%s\",\n"
            "  \"references\": [{\"refType\": \"CHILD_OF\", \"traceID\": \"%x\", \"spanID\": "
            "\"%x\"}],\n"
            "  \"startTime\": %lld, \"duration\": %lld, \"processID\": \"p1\", \"tags\": [\n"
            "  {\"key\": \"span.kind\", \"value\": \"%s\"}, {\"key\": \"error\", \"value\": %s}",
            span == spans ? "" : ",", span->trace + 1, span->id, span->name, span->trace + 1,
            span->parent, start_us(span), llround(span->ms * 1000), kind,
            span->failed ? "true" : "false");
        attributes_write(out, span, "{\"key\": \"", "\", \"value\": \"", "\"}");
        g_string_append_printf(out, "]}], \"processes\": {\"p1\": {\"serviceName\": \"%s\"}}}",
                               span->service);
    }
    return g_string_free(g_string_append(out, "], \"errors\": null}"), false);
}

char *spans_zipkin(const TestSpan *spans, size_t count) {
    GString *out = g_string_new("[");
    for (const TestSpan *span = spans; span < spans + count; span++) {
        g_string_append_printf(out,
                               "%s{\"traceId\":\"%016x\",\"id\":\"%016x\",\"parentId\":\"%016x\","
                               "\"name\":\"%s\",\"kind\":"
                               "\"%s\",\"timestamp\":%lld,\"duration\":%lld,\"localEndpoint\":{"
                               "\"serviceName\":\"%s\"},"
                               "\"tags\":{%s",
                               span == spans ? "" : ",\n", span->trace + 1, span->id, span->parent,
                               span->name, KINDS[span->kind], start_us(span),
                               llround(span->ms * 1000), span->service,
                               span->failed ? "\"error\":\"\"" : "");
        attributes_write(out, span, "\"", "\":\"", "\"");
        g_string_append(out, "}}");
    }
    return g_string_free(g_string_append(out, "]"), false);
}

Loaded *load_span_text(const char *text) {
    return load_files(&(ReadOptions){.step_ms = MINUTE_MS},
                      (const char *[]){"spans.json", text, NULL});
}

Loaded *load_spans(const TestSpan *spans, size_t count) {
    g_autofree char *text = spans_otlp(spans, count);
    Loaded *loaded = load_span_text(text);
    assert_no_error(loaded->error);
    return loaded;
}

char *loaded_dump(const Loaded *loaded) {
    assert_no_error(loaded->error);
    GString *out = g_string_new(NULL);
    for (size_t series = 0; series < frame_series_count(loaded->frame); series++) {
        g_string_append(out, frame_series(loaded->frame, series)->name);
        for (size_t epoch = 0; epoch < frame_epoch_count(loaded->frame); epoch++) {
            g_string_append_printf(out, " %.9g", frame_get(loaded->frame, series, epoch));
        }
        g_string_append_c(out, '\n');
    }
    return g_string_free(out, false);
}

bool loaded_has(const Loaded *loaded, const char *name) {
    size_t series = 0;
    return frame_find_series(loaded->frame, name, &series);
}

const Meaning *loaded_meaning(const Loaded *loaded, const char *name) {
    size_t series = 0;
    assert_true(frame_find_series(loaded->frame, name, &series));
    return &loaded->observations->meanings[series];
}
