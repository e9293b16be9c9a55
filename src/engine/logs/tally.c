#include "engine/logs/tally.h"

LogTally *log_tally_new(void) {
    return g_array_new(false, false, sizeof(LogTallyCell));
}

void log_tally_add_all(LogTally *tally, const LogTally *other) {
    g_array_append_vals(tally, other->data, other->len);
}

uint64_t log_tally_cut(LogTally *tally, TimeRange keep) {
    uint64_t sum = 0;
    guint kept = 0;
    for (guint i = 0; i < tally->len; i++) {
        if (time_range_contains(keep, log_tally_time(tally, i))) {
            sum += log_tally_cell(tally, i).count;
            g_array_index(tally, LogTallyCell, kept++) = log_tally_cell(tally, i);
        }
    }
    g_array_set_size(tally, kept);
    return sum;
}

static guint run_end(const LogTallyCell *cells, guint start, guint count) {
    guint end = MIN(start + 1, count);
    while (end < count && cells[end - 1].second <= cells[end].second) {
        end++;
    }
    return end;
}

/* Merges the ascending runs, of which a log has few: one per file, or per step back in time. */
static void sort(LogTally *tally) {
    LogTallyCell *cells = (LogTallyCell *)tally->data;
    g_autofree LogTallyCell *merged = g_new(LogTallyCell, tally->len);
    while (run_end(cells, 0, tally->len) < tally->len) {
        for (guint out = 0; out < tally->len;) {
            guint middle = run_end(cells, out, tally->len);
            guint end = run_end(cells, middle, tally->len);
            guint left = out;
            guint right = middle;
            while (left < middle && right < end) {
                bool from_left = cells[left].second <= cells[right].second;
                merged[out++] = cells[from_left ? left : right];
                left += from_left;
                right += !from_left;
            }
            memcpy(merged + out, cells + (left < middle ? left : right),
                   (end - out) * sizeof *cells);
            out = end;
        }
        memcpy(cells, merged, tally->len * sizeof *cells);
    }
}

/* Adds up neighbours that round to the same time. Returns whether what is left ascends. */
static bool fold(LogTally *tally, uint32_t grain) {
    LogTallyCell *cells = (LogTallyCell *)tally->data;
    guint kept = 0;
    bool ascends = true;
    for (guint i = 0; i < tally->len; i++) {
        LogTallyCell cell = {log_tally_round(cells[i].second, grain), cells[i].count};
        if (kept > 0 && cells[kept - 1].second == cell.second) {
            cells[kept - 1].count += cell.count;
        } else {
            ascends &= kept == 0 || cells[kept - 1].second < cell.second;
            cells[kept++] = cell;
        }
    }
    g_array_set_size(tally, kept);
    return ascends;
}

void log_tally_settle(LogTally **tally, uint32_t grain) {
    g_autoptr(GArray) loose = *tally;
    if (!fold(loose, grain)) {
        sort(loose);
        fold(loose, grain);
    }
    *tally = log_tally_new();
    log_tally_add_all(*tally, loose);
}

/* The first cell at `time` or later. */
static size_t log_tally_find(const LogTally *tally, TimeMs time) {
    size_t low = 0;
    for (size_t high = tally->len; low < high;) {
        size_t middle = (low + high) / 2;
        if (log_tally_time(tally, middle) < time) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

uint64_t log_tally_sum(const LogTally *tally, TimeRange range) {
    uint64_t sum = 0;
    for (size_t i = log_tally_find(tally, range.start);
         i < tally->len && log_tally_time(tally, i) < range.end; i++) {
        sum += log_tally_cell(tally, i).count;
    }
    return sum;
}
