#include "serve/watch/span_tracks.h"

#include "ingest/files/spooled_series.h"

/* A file that has only begun to grow would suggest a second, and keep the service to that. */
#define SHORTEST_CHOSEN_STEP_MS (10 * SECOND_MS)

TraceDigest *span_tracks_add(const Loader *loader, EpochGrid grid, Collection *collection,
                             GError **error) {
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(TimeRange));
    TimeMs suited = spooled_series_cover(loader->spans, ranges);
    grid.step_ms = grid.step_ms ? grid.step_ms : MAX(suited, SHORTEST_CHOSEN_STEP_MS);
    g_array_sort(ranges, time_range_compare);
    g_autoptr(Frame) frame = frame_new(grid.step_ms);
    int64_t next = 0;
    for (guint i = 0; i < ranges->len; i++) {
        TimeRange range = g_array_index(ranges, TimeRange, i);
        for (next = MAX(next, grid_number(grid, range.start)); grid_start(grid, next) < range.end;
             next++) {
            frame_add_epoch(frame, grid_start(grid, next));
        }
    }
    SpanDetails details = {0};
    bool is_added = spooled_series_add(frame, loader->spans, &loader->options->read, &details,
                                       loader->notices, error);
    g_autoptr(TraceDigest) digest = g_steal_pointer(&details.digest);
    span_details_clear(&details);
    if (!is_added) {
        return NULL;
    }
    for (size_t series = 0; series < frame_series_count(frame); series++) {
        Track *track = g_new(Track, 1);
        *track = (Track){series_info_copy(frame_series(frame, series)),
                         .counter_hint = COUNTER_HINT_GAUGE};
        collection_adopt_track(collection, track);
        for (size_t epoch = 0; epoch < frame_epoch_count(frame); epoch++) {
            track_add(track, frame_epoch_start(frame, epoch), frame_get(frame, series, epoch));
        }
    }
    return g_steal_pointer(&digest);
}
