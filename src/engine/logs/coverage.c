#include "engine/logs/coverage.h"

/* Shorter silences are pauses, however busy the file. */
static const TimeMs SHORTEST_HOLE_MS = 30 * SECOND_MS;
/* Longer ones are holes, however quiet: one record with a wrong clock must not cover years. */
static const TimeMs LONGEST_PAUSE_MS = 2 * DAY_MS;

/* A hole lasts longer than it took this many cells to fill, both before and after it. Records that
 * come at random leave such a gap once in a million. */
enum { PACE_CELLS = 20 };

LogCoverage *coverage_new(void) {
    return g_array_new(false, false, sizeof(TimeRange));
}

/* Whether a hole ends at the cell `next`. */
static bool is_hole(const LogTally *activity, size_t next) {
    TimeMs end = log_tally_time(activity, next);
    TimeMs start = log_tally_time(activity, next - 1);
    TimeMs gap = end - start;
    bool busy_before =
        next > PACE_CELLS && start - log_tally_time(activity, next - 1 - PACE_CELLS) < gap;
    bool busy_after = next + PACE_CELLS < activity->len &&
                      log_tally_time(activity, next + PACE_CELLS) - end < gap;
    return gap > SHORTEST_HOLE_MS && ((busy_before && busy_after) || gap > LONGEST_PAUSE_MS);
}

LogCoverage *coverage_from_activity(const LogTally *activity, uint32_t grain) {
    LogCoverage *coverage = coverage_new();
    for (size_t i = 0; i < activity->len; i++) {
        TimeRange cell = {log_tally_time(activity, i),
                          log_tally_time(activity, i) + grain * SECOND_MS};
        if (i == 0 || is_hole(activity, i)) {
            g_array_append_val(coverage, cell);
        } else {
            g_array_index(coverage, TimeRange, coverage->len - 1).end = cell.end;
        }
    }
    return coverage;
}

void coverage_add(LogCoverage *coverage, const LogCoverage *other) {
    g_array_append_vals(coverage, other->data, other->len);
    g_array_sort(coverage, time_range_compare);
    TimeRange *ranges = (TimeRange *)coverage->data;
    guint kept = 0;
    for (guint i = 0; i < coverage->len; i++) {
        if (kept > 0 && ranges[i].start - ranges[kept - 1].end < SHORTEST_HOLE_MS) {
            ranges[kept - 1] = time_range_hull(ranges[kept - 1], ranges[i]);
        } else {
            ranges[kept++] = ranges[i];
        }
    }
    g_array_set_size(coverage, kept);
}

TimeMs coverage_within(const LogCoverage *coverage, TimeRange range) {
    const TimeRange *ranges = (const TimeRange *)coverage->data;
    size_t first = 0;
    for (size_t past = coverage->len; first < past;) {
        size_t middle = (first + past) / 2;
        if (ranges[middle].end <= range.start) {
            first = middle + 1;
        } else {
            past = middle;
        }
    }
    TimeMs covered = 0;
    for (size_t i = first; i < coverage->len && ranges[i].start < range.end; i++) {
        TimeRange shared = time_range_intersection(ranges[i], range);
        covered += shared.end - shared.start;
    }
    return covered;
}

TimeRange coverage_span(const LogCoverage *coverage) {
    const TimeRange *ranges = (const TimeRange *)coverage->data;
    return coverage->len ? (TimeRange){ranges[0].start, ranges[coverage->len - 1].end}
                         : (TimeRange){0};
}
