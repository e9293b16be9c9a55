#include "engine/series/tile.h"

#include <math.h>

const TileRow TILE_MISSING_ROW = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN,
                                  NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};

Tile *tile_new(const Tile *original, size_t row_count) {
    Tile *tile = g_new(Tile, 1);
    for (size_t row = 0; row < TILE_EPOCHS; row++) {
        memcpy(tile->rows[row], row < row_count ? original->rows[row] : TILE_MISSING_ROW,
               sizeof(TileRow));
    }
    tile->references = 1;
    return tile;
}

Tile *tile_ref(Tile *tile) {
    if (tile) {
        g_atomic_int_inc(&tile->references);
    }
    return tile;
}

void tile_unref(Tile *tile) {
    if (tile && g_atomic_int_dec_and_test(&tile->references)) {
        g_free(tile);
    }
}
