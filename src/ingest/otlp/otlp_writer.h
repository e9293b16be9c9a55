/* ingest/otlp/otlp_writer.h: spans as culprit keeps them, back to OTLP JSON. */
#pragma once

#include "engine/traces/span_catalog.h"
#include "engine/traces/trace_set.h"

/* One line, which reads back as the same spans. It holds the masked names, and of the attributes
 * only those that the catalog kept. */
void otlp_trace_append(GString *text, TraceSpans trace, const SpanCatalog *catalog);
