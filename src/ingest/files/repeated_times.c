/* Rows of several series have the same number k of rows at each time, and their values differ.
 *
 * If a time's rows follow each other, they may also be samples of one series. Then each is the
 * highest by a chance of 1/k, so a run of r times with the same highest is r log2(k) bits against.
 * If the table passes over its times again, they cannot be, and each time that differs counts.
 * A run ends where the table turns back. Requests that are written as they end, with the times at
 * which they began, turn all the time, and the slowest of each time comes last.
 *
 * Among n samples, chance reaches log2(n) + MARGIN_BITS in one table of a thousand. */
#include "ingest/files/repeated_times.h"

#include <math.h>

#include "base/error.h"
#include "base/time_text.h"
#include "engine/series/label_secrets.h"

enum { MARGIN_BITS = 10 };

/* Of the largest value. Below it, the mean is within a tenth of each. */
#define LEAST_SPREAD 0.2

typedef struct {
    bool is_strictly_ordered;
    size_t adjacent_repeats;
    GHashTable *turns; /* the times on either side of each step against the table's direction */
} RowOrder;

static void row_order_clear(RowOrder *order) {
    g_clear_pointer(&order->turns, g_hash_table_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RowOrder, row_order_clear)

/* The times are `stride` apart. */
static void row_order_find(RowOrder *order, const TimeMs *times, size_t count, size_t stride) {
    size_t rises = 0;
    size_t falls = 0;
    for (size_t i = 1; i < count; i++) {
        rises += times[i * stride] > times[(i - 1) * stride];
        falls += times[i * stride] < times[(i - 1) * stride];
    }
    size_t steps = count - (count > 0);
    order->is_strictly_ordered = MAX(rises, falls) == steps;
    /* One stray row parts its own time's rows, and those that it stands among. */
    order->adjacent_repeats = steps - rises - falls + 2 * MIN(rises, falls);
    g_hash_table_remove_all(order->turns);
    for (size_t i = 1; i < count && MIN(rises, falls) > 0; i++) {
        const TimeMs *before = &times[(i - 1) * stride];
        const TimeMs *after = &times[i * stride];
        if (rises >= falls ? *after < *before : *after > *before) {
            g_hash_table_add(order->turns, (void *)before);
            g_hash_table_add(order->turns, (void *)after);
        }
    }
}

static int time_compare(const void *a, const void *b) {
    TimeMs x = ((const Sample *)a)->time;
    TimeMs y = ((const Sample *)b)->time;
    return (x > y) - (x < y);
}

/* By time, and within one time as in the table. */
static Samples samples_in_order(const Track *track, GArray *buffer) {
    g_array_set_size(buffer, 0);
    if (track->samples) {
        g_array_append_vals(buffer, track->samples->data, track->samples->len);
        g_array_sort(buffer, time_compare);
    } else if (sheet_value_count(track->sheet, track->column) > 0) {
        g_array_set_size(buffer, (guint)sheet_value_count(track->sheet, track->column));
        sheet_read_column(track->sheet, track->column, (Sample *)buffer->data);
    }
    return samples_of_array(buffer);
}

typedef struct {
    TimeMs time;
    size_t count;
    size_t highest; /* its place among them */
    bool differ;
} RowsOfTime;

static RowsOfTime rows_of_time(const Sample *first, const Sample *end) {
    RowsOfTime rows = {.time = first->time};
    double lowest = first->value;
    for (; first + rows.count < end && first[rows.count].time == rows.time; rows.count++) {
        lowest = MIN(lowest, first[rows.count].value);
        rows.highest =
            first[rows.count].value > first[rows.highest].value ? rows.count : rows.highest;
    }
    double highest = first[rows.highest].value;
    rows.differ = highest - lowest > LEAST_SPREAD * MAX(fabs(highest), fabs(lowest));
    return rows;
}

static bool track_check(const Track *track, Samples sampled, const RowOrder *order,
                        double needed_bits, GError **error) {
    size_t repeats = 0;
    for (size_t i = 1; i < sampled.count; i++) {
        repeats += sampled.samples[i].time == sampled.samples[i - 1].time;
    }
    bool are_adjacent = 2 * order->adjacent_repeats >= repeats;
    RowsOfTime start = {0};
    double bits = 0;
    for (size_t i = 0; i < sampled.count && bits < needed_bits;) {
        RowsOfTime rows = rows_of_time(sampled.samples + i, sampled.samples + sampled.count);
        if (bits == 0 || rows.count != start.count ||
            g_hash_table_contains(order->turns, &rows.time) ||
            (are_adjacent && (!rows.differ || rows.highest != start.highest))) {
            start = rows;
            bits = 0;
        }
        bits += rows.differ ? log2((double)rows.count) : 0;
        i += rows.count;
    }
    if (bits < needed_bits) {
        return true;
    }
    g_autofree char *name = series_name_excerpt(track->info->name);
    g_autofree char *time = instant_format(start.time);
    return error_set(error, ERROR_INPUT,
                     "%s: from %s on, \"%s\" has %zu rows for each time, whose mean would hide how "
                     "they differ. Add a column that names them; if the clocks went back, give "
                     "--timezone; to average them, give --step",
                     track->info->input, time, name, start.count);
}

bool repeated_times_check(const GPtrArray *tracks, GError **error) {
    double sample_count = 0;
    for (guint i = 0; i < tracks->len; i++) {
        const Track *track = tracks->pdata[i];
        sample_count += track && track->sheet     ? (double)sheet_row_count(track->sheet)
                        : track && track->samples ? track->samples->len
                                                  : 0;
    }
    g_autoptr(GArray) buffer = g_array_new(false, false, sizeof(Sample));
    const Sheet *sheet = NULL;
    g_auto(RowOrder) order = {.turns = g_hash_table_new(g_int64_hash, g_int64_equal)};
    for (guint i = 0; i < tracks->len; i++) {
        const Track *track = tracks->pdata[i];
        if (!track || (!track->samples && !track->sheet)) {
            continue;
        }
        if (track->samples) {
            row_order_find(&order, &g_array_index(track->samples, Sample, 0).time,
                           track->samples->len, sizeof(Sample) / sizeof(TimeMs));
        } else if (track->sheet != sheet) {
            row_order_find(&order, sheet_times(track->sheet), sheet_row_count(track->sheet), 1);
        }
        sheet = track->sheet;
        if (!order.is_strictly_ordered &&
            !track_check(track, samples_in_order(track, buffer), &order,
                         log2(sample_count) + MARGIN_BITS, error)) {
            return false;
        }
    }
    return true;
}
