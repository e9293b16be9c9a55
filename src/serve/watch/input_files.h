/* serve/watch/input_files.h: the files that some patterns name, as they come, change and go.
 *
 * A log or a file of metrics in plain text is followed as it grows. Any other file is read again
 * whenever it changes. */
#pragma once

#include "engine/series/registry.h"
#include "engine/traces/trace_digest.h"
#include "ingest/files/loader.h"

/* Not thread-safe. */
typedef struct InputFiles InputFiles;

/* Borrows all. `patterns` is NULL-terminated, or NULL. */
InputFiles *input_files_new(const char *const *patterns, const LoadOptions *options);
void input_files_free(InputFiles *files);

/* A file that cannot be read does not stop the others. The error is the first such file's, at every
 * poll until it is mended. */
bool input_files_poll(InputFiles *files, TimeMs now, Notices *notices, GError **error);

/* Moves the samples that were read to `registry`. */
void input_files_append(InputFiles *files, Registry *registry);

/* Drops them, and has the next poll read the metrics from their start. */
void input_files_rewind(InputFiles *files);

/* That suits the metrics, with the epochs at their own times. The step is 0 if there are none. */
EpochGrid input_files_grid(const InputFiles *files);

/* Of the metrics, since an epoch is not complete before they have it; without any, of the logs. It
 * ends a millisecond past the last sample. */
TimeRange input_files_time_range(const InputFiles *files);

/* Adds the LogReader of each log to `readers`, on loan until the next poll. */
void input_files_list_readers(const InputFiles *files, GPtrArray *readers);

/* These add the changes before the end of `range`, and the Accesses within it. */
void input_files_add_changes(const InputFiles *files, TimeRange range, GArray *changes);
void input_files_add_accesses(const InputFiles *files, TimeRange range, GPtrArray *access_traces);

/* Of the spans within `range`; NULL if no file has had any. The caller frees it. */
TraceDigest *input_files_trace_digest(const InputFiles *files, TimeRange range);
