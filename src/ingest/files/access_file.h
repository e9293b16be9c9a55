/* ingest/files/access_file.h: an access trace with times, as an input: its records have a time, a
 * key and, unless the file's name tells it, a component. */
#pragma once

#include "base/input_stream.h"
#include "engine/series/frame.h"
#include "engine/series/read_options.h"
#include "engine/system/accesses.h"

/* Consumes nothing. */
bool access_file_recognise(InputStream *stream, bool *has_accesses, GError **error);

/* Adds to `access_traces`, which has one Accesses per component. */
bool access_file_read(InputStream *stream, const ReadOptions *options, GPtrArray *access_traces,
                      Notices *notices, GError **error);

/* Appends a TimeRange for each stretch in which there are accesses. */
void accesses_cover(const GPtrArray *access_traces, GArray *ranges);

/* Adds a series for each trace: the distinct keys that each epoch touches. */
void accesses_add_series(GPtrArray *access_traces, Frame *frame);
