#include "engine/series/tile.h"

#include <math.h>
#include <sys/mman.h>

enum { CACHE_LINE_BYTES = 64, HUGE_PAGE_BYTES = 2 << 20 };

/* A tile fills a small page, so a pass over one epoch would miss the TLB at every row, and each new
 * tile would be a page fault. A slab asks for huge pages. */
struct TileSlab {
    size_t live_count;
    struct {
        _Alignas(CACHE_LINE_BYTES) Tile tile;
    } slots[];
};

const TileRow TILE_MISSING_ROW = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN,
                                  NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};

static Tile *tile_init(Tile *tile, TileSlab *slab, const Tile *original, size_t row_count) {
    for (size_t row = 0; row < TILE_EPOCHS; row++) {
        memcpy(tile->rows[row], row < row_count ? original->rows[row] : TILE_MISSING_ROW,
               sizeof(TileRow));
    }
    tile->references = 1;
    tile->slab = slab;
    return tile;
}

Tile *tile_new(const Tile *original, size_t row_count) {
    return tile_init(g_new(Tile, 1), NULL, original, row_count);
}

void tiles_new(Tile **tiles, size_t count) {
    TileSlab *slab;
    size_t size = sizeof *slab + count * sizeof *slab->slots;
    slab = g_aligned_alloc(1, size, size < HUGE_PAGE_BYTES ? CACHE_LINE_BYTES : HUGE_PAGE_BYTES);
    madvise(slab, size - size % HUGE_PAGE_BYTES, MADV_HUGEPAGE); /* a hint, which may fail */
    slab->live_count = count;
    for (size_t i = 0; i < count; i++) {
        tiles[i] = tile_init(&slab->slots[i].tile, slab, NULL, 0);
    }
}

Tile *tile_ref(Tile *tile) {
    if (tile) {
        g_atomic_int_inc(&tile->references);
    }
    return tile;
}

void tile_unref(Tile *tile) {
    if (!tile || !g_atomic_int_dec_and_test(&tile->references)) {
        return;
    }
    TileSlab *slab = tile->slab;
    if (!slab) {
        g_free(tile);
    } else if (__atomic_sub_fetch(&slab->live_count, 1, __ATOMIC_ACQ_REL) == 0) {
        g_aligned_free(slab);
    }
}
