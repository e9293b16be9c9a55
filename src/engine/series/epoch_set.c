#include "engine/series/epoch_set.h"

#include <math.h>

void epoch_set_clear(EpochSet *set) {
    g_clear_pointer(&set->epochs, g_free);
    set->count = 0;
}

EpochSet epoch_set_in_range(const Frame *frame, TimeRange range) {
    TimeMs step = frame_step(frame);
    size_t first = frame_epoch_from(frame, range.start - step / 2);
    size_t end = frame_epoch_from(frame, range.end - step / 2);
    if (end <= first && !time_range_is_empty(range)) {
        TimeMs middle = range.start + (range.end - range.start) / 2;
        first = frame_epoch_from(frame, middle - step + 1);
        end = frame_epoch_from(frame, middle + 1);
    }
    EpochSet set = {.count = end > first ? end - first : 0};
    set.epochs = g_new(size_t, set.count);
    for (size_t i = 0; i < set.count; i++) {
        set.epochs[i] = first + i;
    }
    return set;
}

EpochSet epoch_set_from_flags(const bool *chosen, size_t epoch_count) {
    EpochSet set = {.epochs = g_new(size_t, epoch_count)};
    for (size_t epoch = 0; epoch < epoch_count; epoch++) {
        if (chosen[epoch]) {
            set.epochs[set.count++] = epoch;
        }
    }
    return set;
}

double epoch_set_presence(const EpochSet *set, const Frame *frame, const size_t *series,
                          size_t count) {
    size_t present = 0;
    size_t last = 0; /* the one that had a value last is tried first */
    for (size_t i = 0; i < set->count; i++) {
        for (size_t tried = 0; tried < count; tried++, last = (last + 1) % count) {
            if (!isnan(frame_get(frame, series[last], set->epochs[i]))) {
                present++;
                break;
            }
        }
    }
    return set->count ? (double)present / (double)set->count : 0;
}

TimeRange epoch_set_span(const EpochSet *set, const Frame *frame) {
    if (set->count == 0) {
        return (TimeRange){0, 0};
    }
    return (TimeRange){frame_epoch_start(frame, set->epochs[0]),
                       frame_epoch_start(frame, set->epochs[set->count - 1]) + frame_step(frame)};
}

EpochSet epoch_set_union(const EpochSet *a, const EpochSet *b) {
    EpochSet both = {g_new(size_t, a->count + b->count + 1), 0};
    for (size_t i = 0, k = 0; i < a->count || k < b->count;) {
        size_t x = i < a->count ? a->epochs[i] : SIZE_MAX;
        size_t y = k < b->count ? b->epochs[k] : SIZE_MAX;
        both.epochs[both.count++] = MIN(x, y);
        i += x <= y;
        k += y <= x;
    }
    return both;
}

void epoch_set_stretches(const EpochSet *set, const Frame *frame, TimeMs least_hole,
                         GArray *stretches) {
    TimeRange *last = NULL;
    for (size_t i = 0; i < set->count; i++) {
        TimeMs start = frame_epoch_start(frame, set->epochs[i]);
        if (!last || start - last->end >= least_hole) {
            g_array_append_vals(stretches, &(TimeRange){start, start}, 1);
            last = &g_array_index(stretches, TimeRange, stretches->len - 1);
        }
        last->end = start + frame_step(frame);
    }
}
