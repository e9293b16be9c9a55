#include "ingest/otlp/otlp_writer.h"

#include <math.h>

#include "base/json_writer.h"

static void attribute_write(JsonWriter *writer, const char *key, const char *value) {
    if (value) {
        json_begin_object(writer, NULL);
        json_write_string(writer, "key", key);
        json_begin_object(writer, "value");
        json_write_string(writer, "stringValue", value);
        json_end_object(writer);
        json_end_object(writer);
    }
}

static void id_write(JsonWriter *writer, const char *key, TraceId id) {
    g_autofree char *text = trace_id_format(id);
    json_write_string(writer, key, text);
}

static void span_write(JsonWriter *writer, const Span *span, const Operation *operation,
                       const SpanCatalog *catalog) {
    json_begin_object(writer, NULL);
    id_write(writer, "traceId", span->trace);
    id_write(writer, "spanId", (TraceId){0, span->id});
    if (span->parent) {
        id_write(writer, "parentSpanId", (TraceId){0, span->parent});
    }
    json_write_string(writer, "name", operation->name);
    json_write_integer(writer, "kind", span->kind);
    json_write_integer(writer, "startTimeUnixNano", span->start_ns);
    json_write_integer(writer, "endTimeUnixNano",
                       span->start_ns + llround(span->seconds * (double)SECOND_NS));
    if (span->failed) {
        json_begin_object(writer, "status");
        json_write_integer(writer, "code", 2);
        json_end_object(writer);
    }
    json_begin_array(writer, "attributes");
    attribute_write(writer, "server.address", operation->address);
    attribute_write(writer, "peer.service", operation->peer);
    for (size_t i = 0; i < SPAN_ATTRIBUTES && span->attributes[i]; i++) {
        const SpanAttribute *attribute = span_catalog_attribute(catalog, span->attributes[i]);
        if (attribute) {
            attribute_write(writer, attribute->label, attribute->value);
        }
    }
    json_end_array(writer);
    json_end_object(writer);
}

void otlp_trace_append(GString *text, TraceSpans trace, const SpanCatalog *catalog) {
    size_t operation_count = 0;
    const Operation *operations = span_catalog_operations(catalog, &operation_count);
    JsonWriter *writer = json_writer_new_compact();
    json_begin_object(writer, NULL);
    json_begin_array(writer, "resourceSpans");
    for (size_t i = 0; i < trace.count;) {
        const char *service = operations[trace.spans[trace.members[i]].operation].service;
        json_begin_object(writer, NULL);
        json_begin_object(writer, "resource");
        json_begin_array(writer, "attributes");
        attribute_write(writer, "service.name", service);
        json_end_array(writer);
        json_end_object(writer);
        json_begin_array(writer, "scopeSpans");
        json_begin_object(writer, NULL);
        json_begin_array(writer, "spans");
        for (; i < trace.count; i++) {
            const Span *span = &trace.spans[trace.members[i]];
            if (operations[span->operation].service != service) {
                break;
            }
            span_write(writer, span, &operations[span->operation], catalog);
        }
        json_end_array(writer);
        json_end_object(writer);
        json_end_array(writer);
        json_end_object(writer);
    }
    json_end_array(writer);
    json_end_object(writer);
    g_autofree char *line = json_writer_finish(writer);
    g_string_append_c(g_string_append(text, line), '\n');
}
