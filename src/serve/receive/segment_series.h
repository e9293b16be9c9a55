/* serve/receive/segment_series.h: a registry's series and values, into segments and out of them.
 *
 * Each function holds `lock`, which may be NULL, while it uses the registry, and never while it
 * waits for the disk. No other thread may have the registry forget meanwhile. */
#pragma once

#include "engine/series/registry.h"
#include "serve/receive/segment.h"

/* What SeriesInfo.input says of a pushed series. */
#define PUSHED_INPUT "pushed"

/* `written` holds a reference to the SeriesInfo that the segment last gave each lane, or NULL. The
 * reason for a failure is in errno. */
bool segment_write_epoch(FILE *file, GPtrArray *written, Registry *registry, GMutex *lock,
                         int64_t epoch);

/* Restores the epochs that start within `range`. False if the segment is damaged; all before the
 * damage is restored. `records` is from segment_list. */
bool segment_restore(FILE *file, const GArray *records, TimeRange range, Registry *registry,
                     GMutex *lock);
