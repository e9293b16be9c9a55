/* engine/series/assembly.h: from samples as they were read to a frame. */
#pragma once

#include "engine/series/collection.h"
#include "engine/series/frame.h"

/* What needs epochs apart from the collection: logs. */
typedef struct {
    const TimeRange *ranges; /* in any order */
    size_t range_count;
    TimeMs step_ms;      /* used if neither the options nor the samples give one; 0 for a minute */
    size_t series_count; /* that will be added to the frame, and need memory too */
} ExtraTimes;

/* Aligns the series on common epochs, and masks the secrets in their names. Counters become rates,
 * buckets become quantiles, and a sum with its count adds a mean. Uses up `collection`, which can
 * then only be freed. The frame has no epochs if there is nothing within `options->keep`. */
Frame *assemble_frame(Collection *collection, ExtraTimes extra, const ReadOptions *options,
                      Notices *notices, GError **error);
