/* serve/watch/input_files.h: the files that some patterns name, as they come, change and go.
 *
 * A log in plain text is followed. Any other file is read again whenever it changes. */
#pragma once

#include "ingest/files/loader.h"
#include "serve/watch/backlog.h"

/* Not thread-safe. */
typedef struct InputFiles InputFiles;

/* Borrows all. `patterns` is NULL-terminated, or NULL. Samples go to `backlog`. */
InputFiles *input_files_new(const char *const *patterns, const LoadOptions *options,
                            Backlog *backlog);
void input_files_free(InputFiles *files);

/* A file that cannot be read does not stop the others. The error is the first such file's, at every
 * poll until it is mended. */
bool input_files_poll(InputFiles *files, TimeMs now, Notices *notices, GError **error);

/* Of the metrics; 0 if there are none. */
TimeMs input_files_step(const InputFiles *files);

/* Of the metrics, since an epoch is not complete before they have it; without any, of the logs. It
 * ends a millisecond past the last sample. */
TimeRange input_files_span(const InputFiles *files);

/* Adds the LogReader of each log to `readers`, on loan until the next poll. */
void input_files_list_readers(const InputFiles *files, GPtrArray *readers);

/* Adds the accesses within `range`, and the changes before its end. */
void input_files_add_events(const InputFiles *files, TimeRange range, Loader *loader);
