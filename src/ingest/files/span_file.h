/* ingest/files/span_file.h: a file of spans: OTLP's JSON, Jaeger's or Zipkin's, as one document or
 * as a document a line. */
#pragma once

#include "base/input_stream.h"
#include "ingest/files/span_spool.h"

typedef enum { SPANS_NONE, SPANS_OTLP, SPANS_JAEGER, SPANS_ZIPKIN } SpanFormat;

SpanFormat span_file_recognise(InputBlock head);

/* A damaged line among sound ones, as a collector leaves when it is killed, is left out with a
 * warning. `keep` is as in ReadOptions. */
bool span_file_read(InputStream *stream, SpanFormat format, TimeRange keep, SpanSpool *spool,
                    Notices *notices, GError **error);
