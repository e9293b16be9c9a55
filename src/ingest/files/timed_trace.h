/* ingest/files/timed_trace.h: an access trace with times, as an input: its records have a time, a
 * key and, unless the file's name tells it, a component. */
#pragma once

#include "base/input_stream.h"
#include "engine/series/frame.h"
#include "engine/series/read_options.h"
#include "engine/system/accesses.h"

/* Consumes nothing. */
bool timed_trace_recognise(InputStream *stream, bool *is_trace, GError **error);

/* Adds to `traces`, which has one Accesses per component. */
bool timed_trace_read(InputStream *stream, const ReadOptions *options, GPtrArray *traces,
                      Notices *notices, GError **error);

/* Appends a TimeRange for each stretch in which there are accesses. */
void timed_traces_cover(const GPtrArray *traces, GArray *ranges);

/* Adds a series for each trace: the distinct keys that each epoch touches. */
void timed_traces_add_series(GPtrArray *traces, Frame *frame);
