/* engine/series/ring.h: a sliding window of values, by lane and by epoch, that frames can share.
 *
 * Epochs are numbered from 1970, and may be written in any order. */
#pragma once

#include "engine/series/frame.h"

/* Where epochs lie: number n starts at n x step + phase. */
typedef struct {
    TimeMs step_ms;
    TimeMs phase_ms;
} EpochGrid;

/* Of the epoch that holds `time`; 0 before the first. */
static inline int64_t grid_number(EpochGrid grid, TimeMs time) {
    return time > grid.phase_ms ? (time - grid.phase_ms) / grid.step_ms : 0;
}

static inline TimeMs grid_start(EpochGrid grid, int64_t number) {
    return number * grid.step_ms + grid.phase_ms;
}

/* From `first` up to, and without, `end`. */
typedef struct {
    int64_t first;
    int64_t end;
} EpochRange;

#define NO_EPOCH_NUMBER INT64_MAX

/* Not thread-safe; but the frames that share its tiles may be read while it is written. */
typedef struct Ring Ring;

Ring *ring_new(void);
void ring_free(Ring *ring);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ring, ring_free)

/* NaN is missing. Writing the value that is there changes nothing. */
float ring_get(Ring *ring, size_t lane, int64_t epoch);
void ring_set(Ring *ring, size_t lane, int64_t epoch, float value);

/* Replaces each value that the lane has before `end`. */
void ring_overwrite(Ring *ring, size_t lane, int64_t end, float value);
bool ring_lane_is_empty(const Ring *ring, size_t lane);

/* How many lanes have a value in the epoch. */
size_t ring_count(Ring *ring, int64_t epoch);
size_t ring_bytes(const Ring *ring);

/* One epoch of the first `count` lanes. */
void ring_read_epoch(Ring *ring, int64_t epoch, size_t count, float *values);

/* Lets go of the tiles that lie before `floor` and in none of `spared`. Returns whether any did. */
bool ring_forget(Ring *ring, int64_t floor, const EpochRange *spared, size_t spared_count);
int64_t ring_floor(const Ring *ring);

/* Each tells a reader once what has changed from the floor on: the earliest such epoch, or
 * NO_EPOCH_NUMBER; and all of them, ascending, in an array of int64_t. */
int64_t ring_take_first_change(Ring *ring);
GArray *ring_take_changes(Ring *ring);

/* Whether ring_take_changes would give an epoch before this one. */
bool ring_has_changes_before(const Ring *ring, int64_t epoch);

/* Has the next ring_take_first_change give this epoch at the latest. */
void ring_note_change(Ring *ring, int64_t epoch);

/* Adds the numbers of the epochs within `range` that have a value to `numbers`, of int64_t. */
void ring_list_epochs(const Ring *ring, EpochRange range, GArray *numbers);

/* Adds a series for each of `lane_count` lanes that has an info, with its values. The frame's
 * epochs came from frame_add_grid_epoch, numbered by `grid`. Whole blocks are shared. */
void ring_lend(Ring *ring, EpochGrid grid, const SeriesInfo *const *infos, size_t lane_count,
               Frame *frame);
