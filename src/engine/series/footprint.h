/* engine/series/footprint.h: the memory that series take, from their reading to a diagnosis.
 *
 * It is reckoned from counts, not asked of the system, so the same input is always refused at the
 * same place. A `limit` is in bytes, and 0 is LIMIT_MEMORY_BYTES. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Of a series, without its values. */
size_t footprint_of_series(const char *name);

/* Of a value that is kept with its time. Arrays of them grow by doubling. */
enum { FOOTPRINT_OF_SAMPLE = 24 };

/* Fails with ERROR_LIMIT if what was read so far, of so many series, is too much. */
bool footprint_check_read(size_t bytes, size_t series_count, size_t limit, GError **error);

/* The same, before a frame is filled. `bytes` is of the series without their values. */
bool footprint_check_frame(size_t bytes, size_t series_count, size_t epoch_count, size_t limit,
                           GError **error);
