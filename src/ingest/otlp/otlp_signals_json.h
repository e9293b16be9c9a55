/* ingest/otlp/otlp_signals_json.h: the logs and the metrics in OTLP's JSON. */
#pragma once

#include "ingest/otlp/span_sink.h"

/* Each reads one item of resourceLogs or resourceMetrics. */
void resource_logs_read(JsonCursor *json, const SpanSink *sink);
void resource_metrics_read(JsonCursor *json, const SpanSink *sink);
