/* ingest/jaeger/jaeger_json.h: the JSON that Jaeger's UI downloads and its own API returns. */
#pragma once

#include "ingest/otlp/span_sink.h"

/* Reads one document: {"data": [traces]}, an array of traces, or one trace. */
void jaeger_json_read(JsonCursor *json, const SpanSink *sink);
