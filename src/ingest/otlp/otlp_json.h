/* ingest/otlp/otlp_json.h: OTLP in JSON, as collectors and SDKs write it, and as Jaeger's API v3
 * and Tempo wrap it. */
#pragma once

#include "ingest/otlp/span_sink.h"

/* Reads one document: an export request, or an array of them. */
void otlp_json_read(JsonCursor *json, const SpanSink *sink);
