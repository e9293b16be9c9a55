#include "engine/sensors/message_counts.h"

#include <math.h>

/* Pieces are as long as the incident, if that leaves enough of them and not too many. */
enum { WANTED_PIECES = 24, MOST_PIECES = 256 };
static const TimeMs SHORTEST_PIECE_MS = 10 * SECOND_MS;

/* Jeffreys' prior: what was never seen is taken to have been seen half a time. */
static const double UNSEEN_COUNT = 0.5;

double count_surprise(double count, double expected) {
    double half_g = (count > 0 ? count * log(count / expected) : 0) - (count - expected);
    return copysign(sqrt(2 * MAX(half_g, 0)), count - expected);
}

double message_count_by_others(const MessageRow *row, size_t window) {
    double others = row->covered - row->seconds[window];
    return others > 0
               ? MAX(row->total - row->counts[window], UNSEEN_COUNT) / others * row->seconds[window]
               : 0;
}

/* The runs of baseline epochs, as far as any log covers them. */
static GArray *baseline_stretches(const SensorInput *input, const LogCoverage *covered) {
    const Frame *frame = input->observations->frame;
    GArray *stretches = g_array_new(false, false, sizeof(TimeRange));
    const TimeRange *ranges = (const TimeRange *)covered->data;
    size_t first = 0;
    for (size_t i = 0; i < input->baseline->count; i++) {
        TimeMs start = frame_epoch_start(frame, input->baseline->epochs[i]);
        TimeRange epoch = {start, start + frame_step(frame)};
        while (first < covered->len && ranges[first].end <= start) {
            first++;
        }
        for (size_t r = first; r < covered->len && ranges[r].start < epoch.end; r++) {
            TimeRange part = time_range_intersection(ranges[r], epoch);
            TimeRange *last =
                stretches->len ? &g_array_index(stretches, TimeRange, stretches->len - 1) : NULL;
            if (last && part.start - last->end < frame_step(frame) / 4) {
                last->end = part.end;
            } else {
                g_array_append_val(stretches, part);
            }
        }
    }
    return stretches;
}

/* A window holds whole cells of the tallies. */
static TimeMs nearest_cell(TimeMs time, TimeMs grain_ms) {
    return (time + grain_ms / 2) / grain_ms * grain_ms;
}

static GArray *choose_windows(const SensorInput *input) {
    const LogDigest *logs = input->observations->logs;
    TimeMs grain_ms = logs->grain * SECOND_MS;
    g_autoptr(GArray) covered = log_digest_coverage(logs);
    g_autoptr(GArray) stretches = baseline_stretches(input, covered);
    TimeMs total = coverage_within(stretches, coverage_span(stretches));
    TimeMs length = MIN(coverage_within(covered, input->time), total / WANTED_PIECES);
    length = MAX(MAX(length, total / MOST_PIECES), MAX(grain_ms, SHORTEST_PIECE_MS));
    GArray *windows = g_array_new(false, false, sizeof(TimeRange));
    for (guint s = 0; s < stretches->len; s++) {
        TimeRange stretch = g_array_index(stretches, TimeRange, s);
        TimeMs whole = stretch.end - stretch.start;
        TimeMs pieces = (whole + length / 2) / length;
        for (TimeMs i = 0; i < pieces; i++) {
            TimeRange window = {nearest_cell(stretch.start + whole * i / pieces, grain_ms),
                                nearest_cell(stretch.start + whole * (i + 1) / pieces, grain_ms)};
            g_array_append_val(windows, window);
        }
    }
    TimeRange incident = {nearest_cell(input->time.start, grain_ms),
                          nearest_cell(input->time.end, grain_ms)};
    incident.end = MAX(incident.end, incident.start + grain_ms);
    return g_array_append_val(windows, incident);
}

static const float *seconds_covered(GHashTable *coverages, const LogComponent *component,
                                    const GArray *windows) {
    float *seconds = g_hash_table_lookup(coverages, component);
    if (!seconds) {
        seconds = g_new(float, windows->len);
        for (guint w = 0; w < windows->len; w++) {
            TimeMs covered =
                coverage_within(component->coverage, g_array_index(windows, TimeRange, w));
            seconds[w] = (float)covered / SECOND_MS;
        }
        g_hash_table_insert(coverages, (LogComponent *)component, seconds);
    }
    return seconds;
}

static void add_row(MessageCounts *counts, MessageRow row, const LogTally *tally,
                    const GArray *windows) {
    double seconds = 0;
    for (size_t w = 0; w < counts->baseline_count; w++) {
        seconds += row.seconds[w];
    }
    if (seconds == 0 || row.seconds[counts->baseline_count] == 0) {
        return;
    }
    row.counts = g_new(float, windows->len);
    for (guint w = 0; w < windows->len; w++) {
        row.counts[w] = (float)log_tally_sum(tally, g_array_index(windows, TimeRange, w));
        row.total += w < counts->baseline_count ? row.counts[w] : 0;
    }
    row.covered = seconds;
    row.rate = MAX(row.total, UNSEEN_COUNT) / seconds;
    double excess = 0;
    double squares = 0;
    for (size_t w = 0; w < counts->baseline_count && row.total > 0; w++) {
        double expected = row.rate * row.seconds[w];
        excess += pow(row.counts[w] - expected, 2) - expected;
        squares += expected * expected;
    }
    row.dispersion = excess > 0 ? excess / squares : 0;
    g_array_append_val(counts->rows, row);
}

MessageCounts message_counts_take(const SensorInput *input) {
    MessageCounts counts = {.rows = g_array_new(false, false, sizeof(MessageRow)),
                            .coverages = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    const LogDigest *logs = input->observations->logs;
    if (!logs) {
        return counts;
    }
    g_autoptr(GArray) windows = choose_windows(input);
    counts.baseline_count = windows->len - 1;
    for (size_t c = 0; c < input->graph->count; c++) {
        const Component *component = &input->graph->components[c];
        for (size_t i = 0; i < component->series.count; i++) {
            size_t series = component->series.items[i];
            const Occurrences *messages = observations_messages(input->observations, series);
            if (messages && !input->in_objective[series]) {
                const LogComponent *source = log_digest_component(logs, messages->component);
                MessageRow row = {series, c, messages->template,
                                  .seconds = seconds_covered(counts.coverages, source, windows)};
                add_row(&counts, row, messages->tally, windows);
            }
        }
    }
    return counts;
}

void message_counts_clear(MessageCounts *counts) {
    for (guint i = 0; i < counts->rows->len; i++) {
        g_free(g_array_index(counts->rows, MessageRow, i).counts);
    }
    g_array_unref(counts->rows);
    g_hash_table_unref(counts->coverages);
}
