/* ingest/files/prometheus_json.h: saved answers of Prometheus' query and query_range. */
#pragma once

#include "base/input_stream.h"
#include "engine/series/collection.h"

/* `head` is the start of an input. */
bool prometheus_json_recognise(InputBlock head);

/* One answer or several, whole or cut down to their results. A series without __name__, as a
 * function leaves it, is named after the input. The server's warnings go to `notices`. */
bool prometheus_json_read(InputStream *stream, Collection *collection, Notices *notices,
                          GError **error);

/* Valid during the call only, which may change its labels. */
typedef struct {
    const char *metric; /* NULL if it has no __name__ */
    Label *labels;
    size_t label_count;
    const GArray *samples; /* Sample; a value may be infinite */
} AnswerSeries;

typedef bool AnswerSink(AnswerSeries *series, void *data, GError **error);

/* Likewise, for an answer in memory. `name` starts every message. */
bool prometheus_json_parse(const char *name, const GString *answer, AnswerSink *sink, void *data,
                           Notices *notices, GError **error);
