/* engine/series/tile.h: sixteen series over 64 epochs, shared between a ring and its frames. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { TILE_SERIES = 16, TILE_EPOCHS = 64 };

/* One epoch: as wide as a cache line, and a vector register. */
typedef float TileRow[TILE_SERIES];

typedef struct TileSlab TileSlab;

/* Counted references, from any thread. Copy a shared tile before changing what others read. */
typedef struct {
    TileRow rows[TILE_EPOCHS];
    int references;
    TileSlab *slab; /* or NULL, if it was allocated alone */
} Tile;

extern const TileRow TILE_MISSING_ROW;

/* With the first `row_count` rows of `original`, which may be NULL for 0. The rest is missing. */
Tile *tile_new(const Tile *original, size_t row_count);

/* One or more tiles, all missing, in one allocation that lasts as long as any of them. */
void tiles_new(Tile **tiles, size_t count);

/* Both take NULL. */
Tile *tile_ref(Tile *tile);
void tile_unref(Tile *tile);

static inline bool tile_is_shared(const Tile *tile) {
    return __atomic_load_n(&tile->references, __ATOMIC_ACQUIRE) > 1;
}
