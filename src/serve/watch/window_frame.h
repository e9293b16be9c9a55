/* serve/watch/window_frame.h: the frame of some stretches of time, from live registries. */
#pragma once

#include "engine/series/registry.h"

typedef struct {
    EpochGrid grid;
    const GArray *ranges;  /* TimeRange: the window, and earlier days */
    const GArray *covered; /* TimeRange: what needs epochs even without samples, as logs do */
    MetricFilter *filter;  /* as in registry_lend */
    const void *filter_data;
} WindowOrder;

/* Its epochs are those within the ranges that have data, and the short gaps between them. Of two
 * series with one name, that of the earlier registry counts. `registries` is NULL-terminated. */
Frame *window_frame_new(const WindowOrder *order, Registry *const *registries);

/* Takes such a frame, and summarises its histograms. It needs the registries no longer. */
Frame *window_frame_finish(Frame *frame, const char *const *objectives);
