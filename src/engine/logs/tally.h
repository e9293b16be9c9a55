/* engine/logs/tally.h: how often something happened, second by second. Seconds without it take no
 * room.
 */
#pragma once

#include <glib.h>

#include "base/time.h"

/* The first time that a tally cannot hold, in 2106. */
#define TALLY_END_MS (UINT32_MAX * SECOND_MS)

typedef struct {
    uint32_t second; /* Unix time */
    uint32_t count;
} LogTallyCell;

/* Of LogTallyCell. Once settled, they ascend and no second repeats. */
typedef GArray LogTally;

LogTally *log_tally_new(void);

static inline LogTallyCell log_tally_cell(const LogTally *tally, size_t index) {
    return g_array_index(tally, LogTallyCell, index);
}

static inline TimeMs log_tally_time(const LogTally *tally, size_t index) {
    return log_tally_cell(tally, index).second * SECOND_MS;
}

static inline uint32_t log_tally_round(uint32_t second, uint32_t grain) {
    return grain > 1 ? second - second % grain : second;
}

/* In any order. */
static inline void log_tally_add(LogTally *tally, uint32_t second, uint32_t count) {
    if (tally->len > 0 && log_tally_cell(tally, tally->len - 1).second == second) {
        g_array_index(tally, LogTallyCell, tally->len - 1).count += count;
    } else {
        g_array_append_vals(tally, &(LogTallyCell){second, count}, 1);
    }
}

void log_tally_add_all(LogTally *tally, const LogTally *other);

/* Drops the cells outside `keep`, and returns the sum of the rest. */
uint64_t log_tally_cut(LogTally *tally, TimeRange keep);

/* Also rounds times down to a multiple of `grain` seconds, and gives back the room saved. */
void log_tally_settle(LogTally **tally, uint32_t grain);

/* Of a settled tally. */
uint64_t log_tally_sum(const LogTally *tally, TimeRange range);
