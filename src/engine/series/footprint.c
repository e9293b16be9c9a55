#include "engine/series/footprint.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/quantity.h"

/* Fitted to the peak resident set of `culprit diagnose`, and rounded up. */
enum { SERIES_BYTES = 1100, NAME_COPIES = 6 };

size_t footprint_of_series(const char *name) {
    return SERIES_BYTES + NAME_COPIES * strlen(name);
}

static size_t limit_or_default(size_t limit) {
    return limit ? limit : LIMIT_MEMORY_BYTES;
}

static char *size_format(size_t bytes) {
    return quantity_format((double)bytes, (Unit){DIMENSION_BYTES, 1, false});
}

bool footprint_check_read(size_t bytes, size_t series_count, size_t limit, GError **error) {
    if (bytes <= limit_or_default(limit)) {
        return true;
    }
    g_autofree char *most = size_format(limit_or_default(limit));
    return error_set(error, ERROR_LIMIT,
                     "the %zu series up to here pass the memory limit of %s; export fewer series, "
                     "a shorter time or a longer step, or raise --memory-limit",
                     series_count, most);
}

bool footprint_check_frame(size_t bytes, size_t series_count, size_t epoch_count, size_t limit,
                           GError **error) {
    bytes += series_count * epoch_count * sizeof(float);
    if (bytes <= limit_or_default(limit)) {
        return true;
    }
    g_autofree char *need = size_format(bytes);
    g_autofree char *most = size_format(limit_or_default(limit));
    return error_set(error, ERROR_LIMIT,
                     "%zu series over %zu epochs need %s, more than the memory limit of %s; give "
                     "--since or a longer --step, ignore some series, or raise --memory-limit",
                     series_count, epoch_count, need, most);
}
