/* ingest/files/span_file.h: a file of spans: OTLP's JSON, Jaeger's or Zipkin's, as one document or
 * as a document a line. OTLP's may hold logs and metrics too, or only those. */
#pragma once

#include "base/input_stream.h"
#include "engine/series/collection.h"
#include "ingest/files/span_spool.h"

typedef enum { SPANS_NONE, SPANS_OTLP, SPANS_JAEGER, SPANS_ZIPKIN } SpanFormat;

SpanFormat span_file_recognise(InputBlock head);

/* Where a file's contents go. */
typedef struct {
    TimeRange keep;    /* as in ReadOptions */
    SpanSpool **spans; /* made when the first span is read */
    Collection *collection;
    GPtrArray *logs; /* gets an InputStream if there are log records */
} SpanFileTargets;

/* A damaged line among sound ones, as a collector leaves when it is killed, is left out with a
 * warning. */
bool span_file_read(InputStream *stream, SpanFormat format, SpanFileTargets targets,
                    Notices *notices, GError **error);
