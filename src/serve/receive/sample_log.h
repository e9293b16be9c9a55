/* serve/receive/sample_log.h: pushed values and log lines on disk, since they cannot be fetched
 * again.
 *
 * A folder of segments, each of about an hour and complete in itself. One that is finished keeps
 * only the last record of each epoch; once it has left the window, only an epoch a minute. */
#pragma once

#include "base/notices.h"
#include "engine/series/registry.h"

/* Not thread-safe. `lock` is as in segment_series.h. What fails after opening is a warning. */
typedef struct SampleLog SampleLog;

/* Makes the folder if need be. Fails if another process has it open. */
SampleLog *sample_log_open(const char *folder, GError **error);
void sample_log_free(SampleLog *log);

/* Of the latest segment; 0 if there is none. */
TimeMs sample_log_step(const SampleLog *log);

/* From the start of the first epoch that it has within `range`, to just past that of the last. */
TimeRange sample_log_span(const SampleLog *log, TimeRange range);

/* Appends the epochs that have changed in the registry, and any `lines`, which end at `lines_end`.
 * They outlast the process once it returns. Epochs that it fails to write are tried again. */
void sample_log_write(SampleLog *log, Registry *registry, GMutex *lock, const GString *lines,
                      TimeMs lines_end, Notices *notices);

void sample_log_read(const SampleLog *log, TimeRange range, Registry *registry, GMutex *lock,
                     Notices *notices);

typedef void LinesFunction(const GString *lines, void *data);
void sample_log_read_lines(const SampleLog *log, TimeMs since, LinesFunction *take, void *data);

/* Shrinks one segment, if any is due. Removes those that end before `expired`; and the oldest while
 * all take more than `most_bytes`, but none that reaches into the window from `window_start`. */
void sample_log_tidy(SampleLog *log, TimeMs window_start, TimeMs expired, size_t most_bytes,
                     Notices *notices);

size_t sample_log_bytes(const SampleLog *log);
