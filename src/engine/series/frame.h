/* engine/series/frame.h: named series over a sorted list of epochs. Missing is NaN, never zero.
 *
 * An epoch that starts at t covers t to t + step. Epochs need not be adjacent: inputs can lie
 * months apart. */
#pragma once

#include <glib.h>

#include "base/time.h"
#include "engine/series/series_info.h"
#include "engine/series/tile.h"

/* Series whose indexes agree after division by this share their memory. */
enum { FRAME_BLOCK_SERIES = TILE_SERIES };

/* Any number of threads may read. Threads may also write values at once, each to its own blocks
 * of series. Adding a series or an epoch needs the frame to itself. */
typedef struct Frame Frame;

Frame *frame_new(TimeMs step_ms);
/* With the epochs of `model`, and no series. */
Frame *frame_new_like(const Frame *model);
/* Shares one that no longer changes, with any thread. Each frees it. */
Frame *frame_ref(const Frame *frame);
void frame_free(Frame *frame);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Frame, frame_free)

/* Both return the new index, and leave its values missing. `start` must be later than every
 * epoch's so far. The frame takes `info`, whose name must be new. */
size_t frame_add_epoch(Frame *frame, TimeMs start);
size_t frame_add_series(Frame *frame, SeriesInfo *info);

/* Adds an epoch with a value for each series, of which there must be some. For dense data: unlike
 * frame_set, it takes memory for missing values too. */
size_t frame_append(Frame *frame, TimeMs start, const float *values);

/* Adds series of `source`, which the frame was made like, with their values. Whole blocks are
 * shared where they fit, and not copied; of thousands of series those go first. `series` ascends,
 * and is left in the order in which they were added. Add no epoch afterwards. */
void frame_copy_series(Frame *frame, const Frame *source, size_t *series, size_t count);

/* For sharing the tiles of a ring. An epoch's `number` ascends; its values lie in the row
 * number % TILE_EPOCHS of a band of tiles, and another number / TILE_EPOCHS starts another band. */
size_t frame_add_grid_epoch(Frame *frame, TimeMs start, int64_t number);
/* To a frame of whole blocks: FRAME_BLOCK_SERIES series, and per band their tile or NULL. */
void frame_add_block(Frame *frame, const SeriesInfo *const *infos, Tile *const *tiles);

TimeMs frame_step(const Frame *frame);
size_t frame_epoch_count(const Frame *frame);
size_t frame_series_count(const Frame *frame);
size_t frame_block_count(const Frame *frame);
TimeMs frame_epoch_start(const Frame *frame, size_t epoch);
const SeriesInfo *frame_series(const Frame *frame, size_t series);

/* From the start of the first epoch to the end of the last; empty if there is none. */
TimeRange frame_span(const Frame *frame);

/* The first epoch that starts at `time` or later, or the number of epochs. */
size_t frame_epoch_from(const Frame *frame, TimeMs time);

/* Whether the epoch comes straight after another, with no hole between. */
bool frame_epoch_follows(const Frame *frame, size_t epoch);

/* By its exact name. */
bool frame_find_series(const Frame *frame, const char *name, size_t *series);

float frame_get(const Frame *frame, size_t series, size_t epoch);
void frame_set(Frame *frame, size_t series, size_t epoch, float value);

/* `count` epochs of one series. */
void frame_read_series(const Frame *frame, size_t series, size_t first_epoch, size_t count,
                       float *values);
void frame_write_series(Frame *frame, size_t series, size_t first_epoch, size_t count,
                        const float *values);

/* One epoch of the FRAME_BLOCK_SERIES series from block * FRAME_BLOCK_SERIES, without a copy:
 * the way to work on many series with vector instructions. Valid until the next write. */
const float *frame_block_row(const Frame *frame, size_t block, size_t epoch);

/* `count` such rows, of one block or of one epoch. Faster than one by one, if blocks are taken in
 * order: what comes next starts on its way to the cache. */
void frame_block_rows(const Frame *frame, size_t block, const size_t *epochs, size_t count,
                      const float **rows);
void frame_epoch_rows(const Frame *frame, size_t epoch, size_t first_block, size_t count,
                      const float **rows);
