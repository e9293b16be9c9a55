/* ingest/zipkin/zipkin_json.h: Zipkin's JSON, version 2. */
#pragma once

#include "ingest/otlp/span_sink.h"

/* Reads one document: a span, an array of spans, or an array of such arrays. */
void zipkin_json_read(JsonCursor *json, const SpanSink *sink);
