#include "serve/watch/window_frame.h"

#include "base/array.h"
#include "engine/series/histogram_series.h"

enum { BRIDGED_EPOCHS = 10 }; /* as in a timeline */

static EpochRange epochs_overlapping(EpochGrid grid, TimeRange range) {
    return time_range_is_empty(range)
               ? (EpochRange){0}
               : (EpochRange){grid_number(grid, range.start), grid_number(grid, range.end - 1) + 1};
}

static void epochs_list(const WindowOrder *order, TimeRange range, Registry *const *registries,
                        GArray *numbers) {
    for (; *registries; registries++) {
        ring_list_epochs(registry_ring(*registries), epochs_overlapping(order->grid, range),
                         numbers);
    }
    for (guint i = 0; i < order->covered->len; i++) {
        TimeRange covered = g_array_index(order->covered, TimeRange, i);
        EpochRange epochs =
            epochs_overlapping(order->grid, time_range_intersection(covered, range));
        for (int64_t number = epochs.first; number < epochs.end; number++) {
            g_array_append_val(numbers, number);
        }
    }
}

Frame *window_frame_new(const WindowOrder *order, Registry *const *registries) {
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(int64_t));
    for (guint i = 0; i < order->ranges->len; i++) {
        epochs_list(order, g_array_index(order->ranges, TimeRange, i), registries, numbers);
    }
    g_array_sort(numbers, int64_compare);
    Frame *frame = frame_new(order->grid.step_ms);
    for (int64_t i = 0, next = 0; i < numbers->len; i++) {
        int64_t number = g_array_index(numbers, int64_t, i);
        for (next = i > 0 && number - next <= BRIDGED_EPOCHS ? next : number; next <= number;
             next++) {
            frame_add_grid_epoch(frame, grid_start(order->grid, next), next);
        }
    }
    for (; *registries; registries++) {
        registry_lend(*registries, order->filter, order->filter_data, frame);
    }
    return frame;
}

Frame *window_frame_finish(Frame *frame, const char *const *objectives) {
    g_autoptr(GPtrArray) infos = g_ptr_array_sized_new((guint)frame_series_count(frame));
    for (size_t series = 0; series < frame_series_count(frame); series++) {
        g_ptr_array_add(infos, (SeriesInfo *)frame_series(frame, series));
    }
    g_autoptr(GPtrArray) histograms = histograms_find(infos);
    return histograms_summarise(frame, histograms, objectives);
}
