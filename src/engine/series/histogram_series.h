/* engine/series/histogram_series.h: the quantiles and means that stand for a frame's histograms. */
#pragma once

#include "engine/series/frame.h"
#include "engine/series/histogram.h"

/* Takes a frame in which counters are rates, and may return it. The buckets of `histograms` give
 * way to quantiles, but for those that one of `objectives` reads; and a sum with its count adds a
 * mean. */
Frame *histograms_summarise(Frame *frame, const GPtrArray *histograms,
                            const char *const *objectives);
