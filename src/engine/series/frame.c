/* Sixteen series' values in one epoch are a row: one cache line. Rows lie in one of two ways.
 *
 * What is written series by series lies in tiles of 64 rows, so that reading a block over time is
 * sequential. A tile is allocated on its first value: a series that is mostly missing costs little.
 *
 * What is appended lies in slabs of 64 epochs, each epoch's rows end to end. Appending is then one
 * copy, and the epochs that are yet to come take no memory. */
#include "engine/series/frame.h"

#include <math.h>
#include <sys/mman.h>

enum {
    TILE_EPOCHS = 64,
    LINE_BYTES = 64,
    HUGE_PAGE_BYTES = 2 << 20,
    PREFETCH_BLOCKS = 2, /* how far ahead of the block that is read */
};

typedef float Row[FRAME_BLOCK_SERIES];

typedef struct {
    Row rows[TILE_EPOCHS];
} Tile;

/* The rows of TILE_EPOCHS epochs. */
typedef struct {
    Row *slab; /* those of the first `slab_width` blocks, or NULL */
    size_t slab_width;
    Tile **tiles; /* per block; NULL in the slab, and where all is missing */
} Band;

struct Frame {
    TimeMs step_ms;
    GArray *starts;      /* TimeMs */
    GPtrArray *series;   /* SeriesInfo */
    GArray *bands;       /* Band */
    size_t block_room;   /* the length of each band's `tiles` */
    GHashTable *by_name; /* name -> index */
};

static const Row missing_row = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN,
                                NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};

static void rows_blank(Row *rows, size_t count) {
    for (size_t i = 0; i < count; i++) {
        memcpy(rows[i], missing_row, sizeof missing_row);
    }
}

static void band_clear(const Band *band, size_t block_count) {
    for (size_t block = band->slab_width; block < block_count; block++) {
        g_free(band->tiles[block]);
    }
    g_aligned_free(band->slab);
    g_free(band->tiles);
}

static Band *band_of(const Frame *frame, size_t epoch) {
    return &g_array_index(frame->bands, Band, epoch / TILE_EPOCHS);
}

static Row *slab_rows(const Band *band, size_t epoch) {
    return band->slab + epoch % TILE_EPOCHS * band->slab_width;
}

Frame *frame_new(TimeMs step_ms) {
    Frame *frame = g_new0(Frame, 1);
    frame->step_ms = step_ms;
    frame->starts = g_array_new(false, false, sizeof(TimeMs));
    frame->series = g_ptr_array_new_with_free_func((GDestroyNotify)series_info_free);
    frame->bands = g_array_new(false, false, sizeof(Band));
    frame->block_room = 1;
    frame->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    return frame;
}

void frame_free(Frame *frame) {
    if (frame) {
        g_hash_table_unref(frame->by_name);
        for (size_t epoch = 0; epoch < frame_epoch_count(frame); epoch += TILE_EPOCHS) {
            band_clear(band_of(frame, epoch), frame->block_room);
        }
        g_array_unref(frame->bands);
        g_ptr_array_unref(frame->series);
        g_array_unref(frame->starts);
        g_free(frame);
    }
}

/* Leaves the epoch's rows in a slab undefined. */
static size_t epoch_open(Frame *frame, TimeMs start) {
    size_t epoch = frame->starts->len;
    g_assert(epoch == 0 || start > frame_epoch_start(frame, epoch - 1));
    g_array_append_val(frame->starts, start);
    if (epoch % TILE_EPOCHS == 0) {
        Band band = {.tiles = g_new0(Tile *, frame->block_room)};
        g_array_append_val(frame->bands, band);
    }
    return epoch;
}

size_t frame_add_epoch(Frame *frame, TimeMs start) {
    size_t epoch = epoch_open(frame, start);
    const Band *band = band_of(frame, epoch);
    if (band->slab) {
        rows_blank(slab_rows(band, epoch), band->slab_width);
    }
    return epoch;
}

static void bands_widen(Frame *frame) {
    size_t room = frame->block_room;
    frame->block_room *= 2;
    for (size_t epoch = 0; epoch < frame_epoch_count(frame); epoch += TILE_EPOCHS) {
        Band *band = band_of(frame, epoch);
        band->tiles = g_renew(Tile *, band->tiles, frame->block_room);
        memset(band->tiles + room, 0, room * sizeof(Tile *));
    }
}

size_t frame_add_series(Frame *frame, SeriesInfo *info) {
    size_t series = frame->series->len;
    bool is_new = g_hash_table_insert(frame->by_name, (char *)info->name, GSIZE_TO_POINTER(series));
    g_assert(is_new);
    g_ptr_array_add(frame->series, info);
    if (frame_block_count(frame) > frame->block_room) {
        bands_widen(frame);
    }
    return series;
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

const SeriesInfo *frame_series(const Frame *frame, size_t series) {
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
    void *index = NULL;
    if (!g_hash_table_lookup_extended(frame->by_name, name, NULL, &index)) {
        return false;
    }
    *series = GPOINTER_TO_SIZE(index);
    return true;
}

/* NULL where all is missing. */
static Row *row_find(const Frame *frame, size_t block, size_t epoch) {
    const Band *band = band_of(frame, epoch);
    if (block < band->slab_width) {
        return slab_rows(band, epoch) + block;
    }
    return band->tiles[block] ? &band->tiles[block]->rows[epoch % TILE_EPOCHS] : NULL;
}

/* From a block's row to that of the next epoch in the band. */
static size_t row_stride(const Frame *frame, size_t block, size_t epoch) {
    size_t width = band_of(frame, epoch)->slab_width;
    return block < width ? width : 1;
}

static bool all_missing(const float *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!isnan(values[i])) {
            return false;
        }
    }
    return true;
}

/* NULL if there is no tile yet and `values` would add nothing to one. */
static Row *row_for_writing(Frame *frame, size_t block, size_t epoch, const float *values,
                            size_t count) {
    if (!row_find(frame, block, epoch) && !all_missing(values, count)) {
        Tile *tile = band_of(frame, epoch)->tiles[block] = g_new(Tile, 1);
        rows_blank(tile->rows, TILE_EPOCHS);
    }
    return row_find(frame, block, epoch);
}

const float *frame_block_row(const Frame *frame, size_t block, size_t epoch) {
    Row *row = row_find(frame, block, epoch);
    return row ? *row : missing_row;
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
        if (first_block + i >= band_of(frame, epoch)->slab_width) {
            __builtin_prefetch(rows[i]);
        }
    }
}

/* With an even width, a block's rows would compete for the same few places in the cache. On small
 * pages, each of them would cost a walk of the page table. */
static void slab_add(Band *band, size_t block_count) {
    band->slab_width = block_count | 1;
    size_t size = band->slab_width * sizeof(Tile);
    band->slab = g_aligned_alloc(1, size, size < HUGE_PAGE_BYTES ? LINE_BYTES : HUGE_PAGE_BYTES);
    madvise(band->slab, size - size % HUGE_PAGE_BYTES, MADV_HUGEPAGE);
}

size_t frame_append(Frame *frame, TimeMs start, const float *values) {
    size_t epoch = epoch_open(frame, start);
    size_t count = frame_series_count(frame);
    Band *band = band_of(frame, epoch);
    if (epoch % TILE_EPOCHS == 0) {
        slab_add(band, frame_block_count(frame));
    }
    size_t whole = MIN(band->slab_width, count / FRAME_BLOCK_SERIES);
    if (band->slab) {
        Row *rows = slab_rows(band, epoch);
        /* Most of the time goes to the kernel's clearing of new pages, which threads share. */
#pragma omp parallel for if (whole * sizeof(Row) > HUGE_PAGE_BYTES)
        for (size_t block = 0; block < whole; block++) {
            memcpy(rows[block], values + block * FRAME_BLOCK_SERIES, sizeof(Row));
        }
        rows_blank(rows + whole, band->slab_width - whole);
    }
    for (size_t series = whole * FRAME_BLOCK_SERIES; series < count; series++) {
        frame_set(frame, series, epoch, values[series]);
    }
    return epoch;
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
        size_t run = MIN(count - done, TILE_EPOCHS - epoch % TILE_EPOCHS);
        size_t stride = row_stride(frame, block, epoch);
        Row *rows = row_find(frame, block, epoch);
        for (size_t i = 0; i < run; i++) {
            values[done + i] = rows ? rows[i * stride][series % FRAME_BLOCK_SERIES] : NAN;
        }
        done += run;
    }
}

void frame_write_series(Frame *frame, size_t series, size_t first_epoch, size_t count,
                        const float *values) {
    size_t block = series / FRAME_BLOCK_SERIES;
    for (size_t done = 0; done < count;) {
        size_t epoch = first_epoch + done;
        size_t run = MIN(count - done, TILE_EPOCHS - epoch % TILE_EPOCHS);
        size_t stride = row_stride(frame, block, epoch);
        Row *rows = row_for_writing(frame, block, epoch, values + done, run);
        for (size_t i = 0; rows && i < run; i++) {
            rows[i * stride][series % FRAME_BLOCK_SERIES] = values[done + i];
        }
        done += run;
    }
}

bool frame_epoch_follows(const Frame *frame, size_t epoch) {
    return epoch > 0 && frame_epoch_start(frame, epoch) - frame_epoch_start(frame, epoch - 1) <
                            2 * frame_step(frame);
}
