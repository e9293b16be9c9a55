/* Violating epochs join one incident while the healthy time between them is within the tolerated
 * gap. Time without data is no sign of recovery, so more of it is tolerated; but not without end,
 * as inputs can lie months apart. O(epochs). */
#include "engine/slo/incidents.h"

/* The defaults, in epochs: one or two bad samples are a blip. Coarse steps need fewer, since each
 * of their samples already sums up a long time. */
enum { MIN_LENGTH_EPOCHS = 3, TOLERATED_GAP_EPOCHS = 5, TOLERATED_UNKNOWN_EPOCHS = 30 };
#define LONGEST_MIN_LENGTH_MS (10 * MINUTE_MS)
#define LONGEST_TOLERATED_GAP_MS (30 * MINUTE_MS)

TimeMs incidents_tolerated_gap(const IncidentOptions *options, TimeMs step_ms) {
    return options->tolerated_gap_ms
               ? options->tolerated_gap_ms
               : MIN(TOLERATED_GAP_EPOCHS * step_ms, LONGEST_TOLERATED_GAP_MS);
}

GArray *incidents_find(const Frame *frame, const EpochState *states,
                       const IncidentOptions *options) {
    TimeMs step = frame_step(frame);
    TimeMs min_length = options->min_length_ms
                            ? options->min_length_ms
                            : MIN(MIN_LENGTH_EPOCHS * step, LONGEST_MIN_LENGTH_MS);
    TimeMs tolerated = incidents_tolerated_gap(options, step);
    TimeMs longest_gap = MAX(tolerated, TOLERATED_UNKNOWN_EPOCHS * step);

    GArray *incidents = g_array_new(false, false, sizeof(TimeRange));
    TimeRange current = {0, 0};
    TimeMs violating = 0;
    TimeMs healthy = 0; /* since the last violating epoch */
    for (size_t epoch = 0; epoch < frame_epoch_count(frame); epoch++) {
        healthy += states[epoch] == EPOCH_HEALTHY ? step : 0;
        if (states[epoch] != EPOCH_VIOLATING) {
            continue;
        }
        TimeMs start = frame_epoch_start(frame, epoch);
        if (violating == 0 || healthy > tolerated || start - current.end > longest_gap) {
            current.start = start;
            violating = 0;
        }
        current.end = start + step;
        healthy = 0;
        if (violating >= min_length) {
            g_array_index(incidents, TimeRange, incidents->len - 1) = current;
        } else if (violating + step >= min_length) {
            g_array_append_val(incidents, current);
        }
        violating += step;
    }
    return incidents;
}

TimeRange incidents_near_miss(const Frame *frame, const EpochState *states,
                              const GArray *incidents) {
    size_t end = frame_epoch_count(frame);
    bool recovered = false;
    for (; end > 0 && states[end - 1] != EPOCH_VIOLATING; end--) {
        recovered |= states[end - 1] == EPOCH_HEALTHY;
    }
    if (end == 0) {
        return (TimeRange){0, 0};
    }
    size_t first = end - 1;
    while (first > 0 && states[first - 1] == EPOCH_VIOLATING &&
           frame_epoch_start(frame, first) - frame_epoch_start(frame, first - 1) <=
               frame_step(frame)) {
        first--;
    }
    TimeRange last = {frame_epoch_start(frame, first),
                      frame_epoch_start(frame, end - 1) + frame_step(frame)};
    bool is_news =
        incidents->len == 0 ||
        (!recovered && g_array_index(incidents, TimeRange, incidents->len - 1).end < last.end);
    return is_news ? last : (TimeRange){0, 0};
}
