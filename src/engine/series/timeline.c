/* Spans that overlap or nearly touch are merged into stretches. A stretch takes its epochs from
 * the longest run of samples in it that has the frame's step, so that a file's own times survive,
 * jitter and all. Around and between those, and in a stretch without any, epochs are a grid. */
#include "engine/series/timeline.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/error.h"
#include "base/limits.h"

enum {
    FINEST_RATIO = 12, /* 5 s beside 1 min; a finer step would mostly hold repeated values */
    BRIDGED_STEPS = 10,
    LONGEST_REACH_STEPS = 60, /* of one sample: a daily series must not fill a year with epochs */
};

typedef struct {
    TimeRange range;
    GArray *anchors; /* TimeMs, or NULL */
} Extent;

struct Timeline {
    TimeMs step_ms;
    GArray *extents;
};

static int vote_compare(const void *a, const void *b) {
    TimeMs x = ((const StepVote *)a)->cadence.step_ms;
    TimeMs y = ((const StepVote *)b)->cadence.step_ms;
    return (x > y) - (x < y);
}

TimeMs timeline_choose_step(StepVote *votes, size_t count) {
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += votes[i].cadence.step_ms > 0 ? votes[i].sample_count : 0;
    }
    if (total == 0) {
        return 0;
    }
    qsort(votes, count, sizeof *votes, vote_compare);
    TimeMs usual = 0;
    for (size_t i = 0, seen = 0; 2 * seen < total; i++) {
        usual = votes[i].cadence.step_ms;
        seen += usual > 0 ? votes[i].sample_count : 0;
    }
    for (size_t i = 0; votes[i].cadence.step_ms < usual; i++) {
        TimeMs step = votes[i].cadence.step_ms;
        bool is_jitter = 4 * step > 3 * usual;
        if (votes[i].cadence.regular && step * FINEST_RATIO >= usual && !is_jitter) {
            return step;
        }
    }
    return usual;
}

static void extent_clear(void *data) {
    g_clear_pointer(&((Extent *)data)->anchors, g_array_unref);
}

Timeline *timeline_new(TimeMs step_ms) {
    Timeline *timeline = g_new(Timeline, 1);
    *timeline = (Timeline){step_ms, array_new(sizeof(Extent), extent_clear)};
    return timeline;
}

void timeline_free(Timeline *timeline) {
    if (timeline) {
        g_array_unref(timeline->extents);
        g_free(timeline);
    }
}

void timeline_cover(Timeline *timeline, TimeRange range) {
    if (!time_range_is_empty(range)) {
        g_array_append_val(timeline->extents, ((Extent){range, NULL}));
    }
}

static size_t anchor_count(const Extent *extent) {
    return extent->anchors ? extent->anchors->len : 0;
}

/* Most series of an input have the times of the one before, and add nothing. */
static bool repeats_last_span(const Timeline *timeline, TimeRange range, size_t anchors) {
    if (timeline->extents->len == 0) {
        return false;
    }
    const Extent *last = &g_array_index(timeline->extents, Extent, timeline->extents->len - 1);
    return last->range.start <= range.start && range.end <= last->range.end &&
           anchors <= anchor_count(last);
}

static void add_run(Timeline *timeline, Samples run, TimeMs own_step_ms) {
    TimeMs step = timeline->step_ms;
    TimeMs last = run.samples[run.count - 1].time;
    TimeMs reach = MIN(own_step_ms, LONGEST_REACH_STEPS * step);
    Extent extent = {{sample_centre(run.samples[0].time, own_step_ms, step),
                      MAX(sample_centre(last, own_step_ms, step) + 1, last + reach - step / 2)},
                     NULL};
    size_t anchors = own_step_ms == step ? run.count : 0;
    if (repeats_last_span(timeline, extent.range, anchors)) {
        return;
    }
    if (anchors > 0) {
        extent.anchors = g_array_sized_new(false, false, sizeof(TimeMs), (guint)anchors);
        for (size_t i = 0; i < anchors; i++) {
            g_array_append_val(extent.anchors, run.samples[i].time);
        }
    }
    g_array_append_val(timeline->extents, extent);
}

void timeline_follow(Timeline *timeline, Samples sampled, TimeMs own_step_ms) {
    TimeMs longest_gap = MIN(own_step_ms, LONGEST_REACH_STEPS * timeline->step_ms) +
                         BRIDGED_STEPS * timeline->step_ms;
    for (size_t first = 0, end = 1; end <= sampled.count; end++) {
        if (end == sampled.count ||
            sampled.samples[end].time - sampled.samples[end - 1].time > longest_gap) {
            add_run(timeline, (Samples){sampled.samples + first, end - first}, own_step_ms);
            first = end;
        }
    }
}

static int extent_compare(const void *a, const void *b) {
    TimeMs x = ((const Extent *)a)->range.start;
    TimeMs y = ((const Extent *)b)->range.start;
    return (x > y) - (x < y);
}

/* Merges the extents from `*next` on that belong together. The result borrows its anchors. */
static Extent take_stretch(const Timeline *timeline, guint *next) {
    const Extent *extents = (Extent *)timeline->extents->data;
    Extent stretch = extents[(*next)++];
    for (; *next < timeline->extents->len &&
           extents[*next].range.start - stretch.range.end <= BRIDGED_STEPS * timeline->step_ms;
         ++*next) {
        stretch.range.end = MAX(stretch.range.end, extents[*next].range.end);
        if (anchor_count(&extents[*next]) > anchor_count(&stretch)) {
            stretch.anchors = extents[*next].anchors;
        }
    }
    return stretch;
}

/* The last instant up to `time` that is a whole number of steps from `origin`. */
static TimeMs grid_floor(TimeMs time, TimeMs origin, TimeMs step) {
    return time - ((time - origin) % step + step) % step;
}

static void add_epochs(GArray *starts, Extent stretch, TimeMs step) {
    size_t count = anchor_count(&stretch);
    const TimeMs *anchors = count > 0 ? (TimeMs *)stretch.anchors->data : NULL;
    size_t next = 0;
    TimeMs origin = count > 0 ? anchors[0] : 0;
    for (; next < count && anchors[next] <= stretch.range.start; next++) {
        origin = anchors[next];
    }
    for (TimeMs start = grid_floor(stretch.range.start, origin, step); start < stretch.range.end;) {
        g_array_append_val(starts, start);
        while (next < count && anchors[next] <= start + step / 2) {
            next++;
        }
        bool anchored = next < count && anchors[next] < start + step + step / 2;
        start = anchored ? anchors[next] : start + step;
    }
}

GArray *timeline_epochs(Timeline *timeline, TimeRange keep, GError **error) {
    g_array_sort(timeline->extents, extent_compare);
    g_autoptr(GArray) starts = g_array_new(false, false, sizeof(TimeMs));
    for (guint next = 0; next < timeline->extents->len;) {
        Extent stretch = take_stretch(timeline, &next);
        if (!time_range_is_empty(keep)) {
            stretch.range.start = MAX(stretch.range.start, keep.start);
            stretch.range.end = MIN(stretch.range.end, keep.end);
        }
        if (time_range_is_empty(stretch.range)) {
            continue;
        }
        size_t count = (size_t)((stretch.range.end - stretch.range.start) / timeline->step_ms);
        if (starts->len + count > LIMIT_EPOCHS) {
            error_set(error, ERROR_LIMIT,
                      "the inputs span more than the limit of %zu epochs; give a longer --step",
                      LIMIT_EPOCHS);
            return NULL;
        }
        add_epochs(starts, stretch, timeline->step_ms);
    }
    return g_steal_pointer(&starts);
}
