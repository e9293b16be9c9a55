/* The epochs before the alert are split in two: a reference, from which each series learns its
 * healthy range, and a search. A series that is outside that range when the alert fires votes for
 * the epoch in which it left. Series follow a fault within an epoch or so, so neighbouring epochs
 * pool their votes; of equals the latest wins, as the nearest to the alert. O(series x epochs). */
#include "engine/slo/onset.h"

#include <math.h>

#include "base/statistics.h"
#include "engine/slo/learned_bound.h"

#define LONGEST_SEARCH_MS (2 * HOUR_MS) /* few rules wait for over an hour */

enum {
    MOST_REFERENCE_EPOCHS = 120,
    LEAST_REFERENCE_EPOCHS = 10,
    LEAST_RUN_EPOCHS = 3, /* fewer are noise */
    TOLERATED_EPOCHS = 1, /* in a row, that are within the range or missing */
    POOLED_EPOCHS = 3,
};

/* Where the run outside `range` starts that lasts until the end; `count` if there is none. */
static size_t run_start(const float *values, size_t count, HealthyRange range) {
    size_t start = count;
    size_t length = 0;
    for (size_t i = count; i > 0 && start - i <= TOLERATED_EPOCHS; i--) {
        if (values[i - 1] < range.low || values[i - 1] > range.high) {
            start = i - 1;
            length++;
        }
    }
    return length >= LEAST_RUN_EPOCHS ? start : count;
}

TimeMs onset_find(const Frame *frame, TimeMs earliest, TimeMs fired) {
    size_t end = frame_epoch_from(frame, fired);
    size_t first = MAX(end / 2, frame_epoch_from(frame, fired - LONGEST_SEARCH_MS));
    size_t reference = MIN(first, MOST_REFERENCE_EPOCHS);
    size_t count = end - first;
    g_autofree float *values = g_new(float, reference + count + 1);
    g_autofree size_t *votes = g_new0(size_t, count + 1);
    for (size_t series = 0; series < frame_series_count(frame) && count > 0; series++) {
        frame_read_series(frame, series, first - reference, reference + count, values);
        size_t known = statistics_drop_missing(values, reference);
        if (known >= LEAST_REFERENCE_EPOCHS) {
            votes[run_start(values + reference, count,
                            healthy_range_learn(values, known, WORSE_EITHER))]++;
        }
    }
    TimeMs onset = fired;
    size_t most = 0;
    /* A run that fills the search began at some other time. */
    for (size_t i = MAX(first + 1, frame_epoch_from(frame, earliest)) - first; i < count; i++) {
        size_t pooled = 0;
        for (size_t near = i; near < MIN(count, i + POOLED_EPOCHS); near++) {
            pooled += votes[near];
        }
        if (votes[i] > 0 && pooled >= most) {
            most = pooled;
            onset = frame_epoch_start(frame, first + i);
        }
    }
    return onset;
}
