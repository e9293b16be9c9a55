/* engine/series/epoch_set.h: some of a frame's epochs, such as an incident's or a baseline's. */
#pragma once

#include "engine/series/frame.h"

typedef struct {
    size_t *epochs; /* ascending */
    size_t count;
} EpochSet;

void epoch_set_clear(EpochSet *set);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EpochSet, epoch_set_clear)

/* The epochs whose middle lies in `range`; failing that, the one that holds the range's middle. */
EpochSet epoch_set_in_range(const Frame *frame, TimeRange range);

/* The epochs whose entry in `chosen`, one per epoch, is true. */
EpochSet epoch_set_from_flags(const bool *chosen, size_t epoch_count);

EpochSet epoch_set_union(const EpochSet *a, const EpochSet *b);

/* The share of its epochs in which any of these series has a value. */
double epoch_set_presence(const EpochSet *set, const Frame *frame, const size_t *series,
                          size_t count);

/* From the start of its first epoch to the end of its last. */
TimeRange epoch_set_span(const EpochSet *set, const Frame *frame);

/* Appends the TimeRanges that its epochs cover. A hole shorter than `least_hole` does not part two.
 */
void epoch_set_stretches(const EpochSet *set, const Frame *frame, TimeMs least_hole,
                         GArray *stretches);
