/* base/decompress.h: bytes that came compressed in one piece, to a stated limit. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Both replace the contents of `out`, and fail with ERROR_LIMIT if those would pass `limit`. */
bool gzip_decompress(const char *bytes, size_t size, size_t limit, GString *out, GError **error);

/* Snappy's block format, as in Prometheus' remote write. */
bool snappy_decompress(const char *bytes, size_t size, size_t limit, GString *out, GError **error);
