/* ingest/files/spooled_series.h: the spans of a spool, as series of a frame. */
#pragma once

#include "engine/series/read_options.h"
#include "engine/system/observations.h"
#include "ingest/files/span_spool.h"

/* Appends the times that need epochs to `ranges`. Returns the step that suits the spans when there
 * are no metrics. */
TimeMs spooled_series_cover(const SpanSpool *spool, GArray *ranges);

/* What spans give beside series. Start with all zeros. */
typedef struct {
    struct TraceDigest *digest;
    struct RequestSlices *slices;
} SpanDetails;

void span_details_clear(SpanDetails *details);

/* Moves them, if there are any, to the observations that were made of the frame. */
void span_details_attach(SpanDetails *details, Observations *observations, Notices *notices);

/* Leaves out a series that is ignored, or whose name is taken. */
bool spooled_series_add(Frame *frame, const SpanSpool *spool, const ReadOptions *options,
                        SpanDetails *details, Notices *notices, GError **error);
