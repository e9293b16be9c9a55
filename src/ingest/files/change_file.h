/* ingest/files/change_file.h: change events, in CSV or JSON, as CI systems and people write them.
 */
#pragma once

#include "base/input_stream.h"
#include "engine/series/read_options.h"
#include "engine/system/change.h"

/* Whether it is a list of changes, rather than a log or metrics. Consumes nothing. */
bool change_file_recognise(InputStream *stream, bool *is_changes, GError **error);

/* Adds to `changes` all of them, or none. A record without a time is at `now`, or is an error if
 * that is 0. */
bool change_file_read(InputStream *stream, const ReadOptions *options, TimeMs now, GArray *changes,
                      Notices *notices, GError **error);
