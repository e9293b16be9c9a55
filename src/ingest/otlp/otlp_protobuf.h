/* ingest/otlp/otlp_protobuf.h: an export request of OTLP in protobuf, into what otlp_json.h gives.
 */
#pragma once

#include "ingest/otlp/span_sink.h"

/* The bytes do not say which they are. */
typedef enum { OTLP_TRACES, OTLP_METRICS, OTLP_LOGS, OTLP_SIGNAL_COUNT } OtlpSignal;

/* The sink has a place for the signal. After a failure, it may hold a part. */
bool otlp_protobuf_read(OtlpSignal signal, const char *bytes, size_t size, const SpanSink *sink,
                        GError **error);
