/* ingest/files/log_series.h: a digest of logs, as series of a frame. */
#pragma once

#include "engine/logs/digest.h"
#include "engine/series/frame.h"

/* The step that suits the logs when there are no metrics. */
TimeMs log_series_step(const LogDigest *digest);

/* Adds what the requests yield, and last a series for each of the digest's occurrences, dropping
 * from those any that is ignored or whose name is taken. `ignore` is as in ReadOptions. */
void log_series_add(Frame *frame, LogDigest *digest, const char *const *ignore);
