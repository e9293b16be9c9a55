#include "base/decompress.h"

#include <snappy-c.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/error.h"
#include "base/limits.h"

enum { GZIP_ONLY = 16, FIRST_ROOM = 1 << 16 };

static bool size_refuse(size_t limit, GError **error) {
    return error_set(error, ERROR_LIMIT, "decompressed, it is longer than the limit of %zu MiB",
                     limit / MEBIBYTE);
}

/* Several members in a row are one text. */
bool gzip_decompress(const char *bytes, size_t size, size_t limit, GString *out, GError **error) {
    z_stream stream = {.next_in = (const Bytef *)bytes, .avail_in = (uInt)size};
    int status = inflateInit2(&stream, MAX_WBITS + GZIP_ONLY);
    g_string_truncate(out, 0);
    while (status == Z_OK && out->len <= limit) {
        size_t done = out->len;
        stream.avail_out = (uInt)MIN(MAX(done, FIRST_ROOM), limit + 1 - done);
        stream.next_out = (Bytef *)g_string_set_size(out, done + stream.avail_out)->str + done;
        status = inflate(&stream, Z_NO_FLUSH);
        g_string_truncate(out, out->len - stream.avail_out);
        status = status == Z_STREAM_END && stream.avail_in > 0 ? inflateReset(&stream) : status;
    }
    inflateEnd(&stream);
    if (out->len > limit) {
        return size_refuse(limit, error);
    }
    return status == Z_STREAM_END || error_set(error, ERROR_INPUT, "it is not gzip, or is damaged");
}

bool snappy_decompress(const char *bytes, size_t size, size_t limit, GString *out, GError **error) {
    size_t length = 0;
    bool is_snappy = snappy_uncompressed_length(bytes, size, &length) == SNAPPY_OK;
    if (is_snappy && length > limit) {
        return size_refuse(limit, error);
    }
    return (is_snappy && snappy_uncompress(bytes, size, g_string_set_size(out, length)->str,
                                           &length) == SNAPPY_OK) ||
           error_set(error, ERROR_INPUT, "it is not in Snappy's block format, or is damaged");
}
