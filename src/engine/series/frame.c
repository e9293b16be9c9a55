/* A block is sixteen series, and a band up to 64 epochs; a tile holds the values of one in the
 * other, so that reading a block over time is sequential.
 *
 *                 band 0     band 1
 *     block 0   [ tile ]   [ tile ]      places[epoch] = 64 x band + row
 *     block 1     NULL     [ tile ]      NULL: all is missing, and costs nothing
 *
 * A tile may be shared with a ring and with other frames, and is copied on the first write. */
#include "engine/series/frame.h"

#include <math.h>

#include "engine/series/name_table.h"

enum {
    PREFETCH_BLOCKS = 2, /* how far ahead of the block that is read */
    PREFETCH_SERIES = 12,
    MOST_KEPT_IN_ORDER = 4096,
};

struct Frame {
    TimeMs step_ms;
    GArray *starts;      /* TimeMs */
    GArray *places;      /* uint32_t */
    int64_t last_number; /* see frame_add_grid_epoch */
    GPtrArray *series;   /* SeriesInfo */
    GPtrArray *bands;    /* each an array of `block_room` tiles */
    size_t block_room;
    NameTable *by_name; /* made when first needed */
};

static size_t place_of(const Frame *frame, size_t epoch) {
    return g_array_index(frame->places, uint32_t, epoch);
}

static Tile **tile_at(const Frame *frame, size_t block, size_t band) {
    return (Tile **)frame->bands->pdata[band] + block;
}

Frame *frame_new(TimeMs step_ms) {
    Frame *frame = g_atomic_rc_box_new(Frame);
    *frame = (Frame){.step_ms = step_ms,
                     .starts = g_array_new(false, false, sizeof(TimeMs)),
                     .places = g_array_new(false, false, sizeof(uint32_t)),
                     .last_number = -1,
                     .series = g_ptr_array_new(),
                     .bands = g_ptr_array_new_with_free_func(g_free),
                     .block_room = 1};
    return frame;
}

Frame *frame_new_like(const Frame *model) {
    Frame *frame = frame_new(model->step_ms);
    for (size_t epoch = 0; epoch < frame_epoch_count(model); epoch++) {
        frame_add_grid_epoch(frame, frame_epoch_start(model, epoch),
                             (int64_t)place_of(model, epoch));
    }
    return frame;
}

static void frame_clear(void *data) {
    Frame *frame = data;
    g_clear_pointer(&frame->by_name, name_table_free);
    for (size_t band = 0; band < frame->bands->len; band++) {
        for (size_t block = 0; block < frame_block_count(frame); block++) {
            tile_unref(*tile_at(frame, block, band));
        }
    }
    g_ptr_array_unref(frame->bands);
    for (size_t series = 0; series < frame_series_count(frame); series++) {
        series_info_free((SeriesInfo *)frame_series(frame, series));
    }
    g_ptr_array_unref(frame->series);
    g_array_unref(frame->places);
    g_array_unref(frame->starts);
}

Frame *frame_ref(const Frame *frame) {
    return g_atomic_rc_box_acquire((Frame *)frame);
}

void frame_free(Frame *frame) {
    if (frame) {
        g_atomic_rc_box_release_full(frame, frame_clear);
    }
}

size_t frame_add_grid_epoch(Frame *frame, TimeMs start, int64_t number) {
    size_t epoch = frame->starts->len;
    g_assert(epoch == 0 || start > frame_epoch_start(frame, epoch - 1));
    g_assert(number > frame->last_number);
    if (epoch == 0 || number / TILE_EPOCHS != frame->last_number / TILE_EPOCHS) {
        g_ptr_array_add(frame->bands, g_new0(Tile *, frame->block_room));
    }
    uint32_t place = (frame->bands->len - 1) * TILE_EPOCHS + (uint32_t)(number % TILE_EPOCHS);
    g_array_append_val(frame->starts, start);
    g_array_append_val(frame->places, place);
    frame->last_number = number;
    return epoch;
}

size_t frame_add_epoch(Frame *frame, TimeMs start) {
    return frame_add_grid_epoch(frame, start, frame->last_number + 1);
}

static void bands_widen(Frame *frame) {
    size_t room = frame->block_room;
    frame->block_room *= 2;
    for (size_t band = 0; band < frame->bands->len; band++) {
        frame->bands->pdata[band] = g_renew(Tile *, frame->bands->pdata[band], frame->block_room);
        memset(tile_at(frame, room, band), 0, room * sizeof(Tile *));
    }
}

size_t frame_add_series(Frame *frame, SeriesInfo *info) {
    size_t series = frame->series->len;
    g_ptr_array_add(frame->series, info);
    if (frame->by_name) {
        name_table_update(frame->by_name);
    }
    if (frame_block_count(frame) > frame->block_room) {
        bands_widen(frame);
    }
    return series;
}

void frame_add_block(Frame *frame, const SeriesInfo *const *infos, Tile *const *tiles) {
    size_t block = frame_block_count(frame);
    g_assert(frame_series_count(frame) % FRAME_BLOCK_SERIES == 0);
    for (size_t i = 0; i < FRAME_BLOCK_SERIES; i++) {
        __builtin_prefetch(&infos[i]->sharers, 1); /* atomic steps would not overlap their misses */
    }
    for (size_t i = 0; i < FRAME_BLOCK_SERIES; i++) {
        frame_add_series(frame, series_info_ref(infos[i]));
    }
    for (size_t band = 0; band < frame->bands->len; band++) {
        *tile_at(frame, block, band) = tile_ref(tiles[band]);
    }
}

static bool begins_block(const size_t *series, size_t count) {
    return count >= FRAME_BLOCK_SERIES && *series % FRAME_BLOCK_SERIES == 0 &&
           series[FRAME_BLOCK_SERIES - 1] == *series + FRAME_BLOCK_SERIES - 1;
}

static void whole_blocks_lead(size_t *series, size_t count) {
    g_autofree size_t *rest = g_new(size_t, count);
    size_t whole = 0;
    for (size_t i = 0; i < count;) {
        if (begins_block(series + i, count - i)) {
            memmove(series + whole, series + i, FRAME_BLOCK_SERIES * sizeof *series);
            whole += FRAME_BLOCK_SERIES;
            i += FRAME_BLOCK_SERIES;
        } else {
            rest[i - whole] = series[i];
            i++;
        }
    }
    memcpy(series + whole, rest, (count - whole) * sizeof *series);
}

void frame_copy_series(Frame *frame, const Frame *source, size_t *series, size_t count) {
    if (count > MOST_KEPT_IN_ORDER) {
        whole_blocks_lead(series, count);
    }
    size_t epoch_count = frame_epoch_count(frame);
    g_autofree float *values = g_new(float, epoch_count);
    g_autofree Tile **tiles = g_new(Tile *, frame->bands->len);
    for (size_t i = 0; i < count;) {
        const SeriesInfo *const *infos = (const SeriesInfo **)source->series->pdata + series[i];
        if (frame_series_count(frame) % FRAME_BLOCK_SERIES == 0 &&
            begins_block(series + i, count - i)) {
            for (size_t band = 0; band < frame->bands->len; band++) {
                tiles[band] = *tile_at(source, series[i] / FRAME_BLOCK_SERIES, band);
            }
            frame_add_block(frame, infos, tiles);
            i += FRAME_BLOCK_SERIES;
        } else {
            frame_read_series(source, series[i++], 0, epoch_count, values);
            frame_write_series(frame, frame_add_series(frame, series_info_ref(*infos)), 0,
                               epoch_count, values);
        }
    }
}

TimeMs frame_step(const Frame *frame) {
    return frame->step_ms;
}

size_t frame_epoch_count(const Frame *frame) {
    return frame->starts->len;
}

size_t frame_series_count(const Frame *frame) {
    return frame->series->len;
}

size_t frame_block_count(const Frame *frame) {
    return (frame_series_count(frame) + FRAME_BLOCK_SERIES - 1) / FRAME_BLOCK_SERIES;
}

TimeMs frame_epoch_start(const Frame *frame, size_t epoch) {
    return g_array_index(frame->starts, TimeMs, epoch);
}

/* Most callers go through them in order, and would wait for memory at each. */
const SeriesInfo *frame_series(const Frame *frame, size_t series) {
    if (series + PREFETCH_SERIES < frame->series->len) {
        const SeriesInfo *ahead = g_ptr_array_index(frame->series, series + PREFETCH_SERIES);
        __builtin_prefetch(&ahead->unit);
        __builtin_prefetch(&ahead->sharers);
    }
    return g_ptr_array_index(frame->series, series);
}

TimeRange frame_span(const Frame *frame) {
    size_t count = frame_epoch_count(frame);
    if (count == 0) {
        return (TimeRange){0, 0};
    }
    return (TimeRange){frame_epoch_start(frame, 0),
                       frame_epoch_start(frame, count - 1) + frame->step_ms};
}

size_t frame_epoch_from(const Frame *frame, TimeMs time) {
    size_t low = 0;
    size_t high = frame_epoch_count(frame);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (frame_epoch_start(frame, middle) < time) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

bool frame_find_series(const Frame *frame, const char *name, size_t *series) {
    NameTable **made = (NameTable **)&frame->by_name;
    if (g_once_init_enter(made)) {
        g_once_init_leave(made, name_table_new(frame->series));
    }
    return name_table_find(*made, name, series);
}

/* NULL where all is missing. */
static TileRow *row_find(const Frame *frame, size_t block, size_t epoch) {
    size_t place = place_of(frame, epoch);
    Tile *tile = *tile_at(frame, block, place / TILE_EPOCHS);
    return tile ? &tile->rows[place % TILE_EPOCHS] : NULL;
}

/* How many epochs from `epoch` on, `most` at most, are rows of one tile without a gap. */
static size_t run_length(const Frame *frame, size_t epoch, size_t most) {
    size_t place = place_of(frame, epoch);
    size_t run = MIN(most, TILE_EPOCHS - place % TILE_EPOCHS);
    while (place_of(frame, epoch + run - 1) != place + run - 1) {
        run /= 2;
    }
    return run;
}

static bool all_missing(const float *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!isnan(values[i])) {
            return false;
        }
    }
    return true;
}

/* NULL if there is no tile yet and `values` would add nothing to one. A copy stops at the frame's
 * last epoch, since a ring may be writing the rows after it. */
static TileRow *row_for_writing(Frame *frame, size_t block, size_t epoch, const float *values,
                                size_t count) {
    size_t band = place_of(frame, epoch) / TILE_EPOCHS;
    Tile **tile = tile_at(frame, block, band);
    if (!*tile && !all_missing(values, count)) {
        *tile = tile_new(NULL, 0);
    } else if (*tile && tile_is_shared(*tile)) {
        Tile *shared = *tile;
        *tile = tile_new(shared,
                         place_of(frame, frame_epoch_count(frame) - 1) + 1 - band * TILE_EPOCHS);
        tile_unref(shared);
    }
    return row_find(frame, block, epoch);
}

size_t frame_append(Frame *frame, TimeMs start, const float *values) {
    guint band = frame->bands->len;
    size_t epoch = frame_add_epoch(frame, start);
    if (frame->bands->len > band) {
        tiles_new(tile_at(frame, 0, band), frame_block_count(frame));
    }
    for (size_t first = 0; first < frame_series_count(frame); first += FRAME_BLOCK_SERIES) {
        size_t count = MIN(FRAME_BLOCK_SERIES, frame_series_count(frame) - first);
        TileRow *row =
            row_for_writing(frame, first / FRAME_BLOCK_SERIES, epoch, values + first, count);
        if (row) {
            memcpy(*row, values + first, count * sizeof *values);
        }
    }
    return epoch;
}

const float *frame_block_row(const Frame *frame, size_t block, size_t epoch) {
    TileRow *row = row_find(frame, block, epoch);
    return row ? *row : TILE_MISSING_ROW;
}

void frame_block_rows(const Frame *frame, size_t block, const size_t *epochs, size_t count,
                      const float **rows) {
    size_t ahead = MIN(block + PREFETCH_BLOCKS, frame_block_count(frame) - 1);
    for (size_t i = 0; i < count; i++) {
        rows[i] = frame_block_row(frame, block, epochs[i]);
        __builtin_prefetch(row_find(frame, ahead, epochs[i]), 0, 2);
    }
}

void frame_epoch_rows(const Frame *frame, size_t epoch, size_t first_block, size_t count,
                      const float **rows) {
    for (size_t i = 0; i < count; i++) {
        rows[i] = frame_block_row(frame, first_block + i, epoch);
        __builtin_prefetch(rows[i]);
    }
}

float frame_get(const Frame *frame, size_t series, size_t epoch) {
    return frame_block_row(frame, series / FRAME_BLOCK_SERIES, epoch)[series % FRAME_BLOCK_SERIES];
}

void frame_set(Frame *frame, size_t series, size_t epoch, float value) {
    frame_write_series(frame, series, epoch, 1, &value);
}

void frame_read_series(const Frame *frame, size_t series, size_t first_epoch, size_t count,
                       float *values) {
    size_t block = series / FRAME_BLOCK_SERIES;
    for (size_t done = 0; done < count;) {
        size_t epoch = first_epoch + done;
        size_t run = run_length(frame, epoch, count - done);
        TileRow *rows = row_find(frame, block, epoch);
        for (size_t i = 0; i < run; i++) {
            values[done + i] = rows ? rows[i][series % FRAME_BLOCK_SERIES] : NAN;
        }
        done += run;
    }
}

void frame_write_series(Frame *frame, size_t series, size_t first_epoch, size_t count,
                        const float *values) {
    size_t block = series / FRAME_BLOCK_SERIES;
    for (size_t done = 0; done < count;) {
        size_t epoch = first_epoch + done;
        size_t run = run_length(frame, epoch, count - done);
        TileRow *rows = row_for_writing(frame, block, epoch, values + done, run);
        for (size_t i = 0; rows && i < run; i++) {
            rows[i][series % FRAME_BLOCK_SERIES] = values[done + i];
        }
        done += run;
    }
}

bool frame_epoch_follows(const Frame *frame, size_t epoch) {
    return epoch > 0 && frame_epoch_start(frame, epoch) - frame_epoch_start(frame, epoch - 1) <
                            2 * frame_step(frame);
}
