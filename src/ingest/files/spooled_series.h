/* ingest/files/spooled_series.h: the spans of a spool, as series of a frame. */
#pragma once

#include "engine/series/frame.h"
#include "engine/series/read_options.h"
#include "ingest/files/span_spool.h"

/* Appends the times that need epochs to `ranges`. Returns the step that suits the spans when there
 * are no metrics. */
TimeMs spooled_series_cover(const SpanSpool *spool, GArray *ranges);

/* Leaves out a series that is ignored, or whose name is taken. */
bool spooled_series_add(Frame *frame, const SpanSpool *spool, const ReadOptions *options,
                        Notices *notices, GError **error);
