#include "base/byte_source.h"

#include <errno.h>
#include <stdbool.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

enum {
    CHUNK_BYTES = 128 * 1024, /* stays in the cache between the kernel's copy and ours */
    MAGIC_BYTES = 2,
    GZIP_WINDOW = 16 + MAX_WBITS, /* zlib's way to ask for gzip's header and trailer */
};

typedef enum { AT_START, IN_PLAIN, IN_MEMBER, AFTER_MEMBER } Place;

struct ByteSource {
    int descriptor; /* or -1 */
    const unsigned char *bytes;
    size_t size;
    uint64_t offset; /* of the next byte to fetch */
    Place place;
    z_stream stream; /* its input is what was fetched and not yet used, gzip or not */
    unsigned char fetched[CHUNK_BYTES];
    unsigned char inflated[CHUNK_BYTES];
};

ByteSource *byte_source_from_descriptor(int descriptor) {
    ByteSource *source = g_new0(ByteSource, 1);
    source->descriptor = descriptor;
    source->stream.next_in = source->fetched;
    return source;
}

ByteSource *byte_source_from_bytes(const void *bytes, size_t size) {
    ByteSource *source = byte_source_from_descriptor(-1);
    source->bytes = bytes;
    source->size = size;
    return source;
}

void byte_source_free(ByteSource *source) {
    if (source) {
        inflateEnd(&source->stream);
        g_free(source);
    }
}

uint64_t byte_source_taken(const ByteSource *source) {
    return source->offset - source->stream.avail_in;
}

static ssize_t fetch_into(ByteSource *source, unsigned char *to, size_t room) {
    if (source->descriptor >= 0) {
        return TEMP_FAILURE_RETRY(read(source->descriptor, to, room));
    }
    size_t count = MIN(room, source->size - source->offset);
    if (count > 0) {
        memcpy(to, source->bytes + source->offset, count);
    }
    return (ssize_t)count;
}

/* Until `least` bytes wait, or the input ends. */
static bool fetch(ByteSource *source, size_t least, struct archive *archive) {
    z_stream *stream = &source->stream;
    for (ssize_t count = 1; count > 0 && stream->avail_in < least;) {
        stream->next_in = memmove(source->fetched, stream->next_in, stream->avail_in);
        count =
            fetch_into(source, source->fetched + stream->avail_in, CHUNK_BYTES - stream->avail_in);
        if (count < 0) {
            archive_set_error(archive, errno, "%s", g_strerror(errno));
            return false;
        }
        stream->avail_in += (uInt)count;
        source->offset += (uint64_t)count;
    }
    return true;
}

static la_ssize_t refuse(struct archive *archive, const char *reason) {
    archive_set_error(archive, EILSEQ, "gzip: %s", reason);
    return ARCHIVE_FATAL;
}

/* Members may follow one another, and zeros may pad the last to a whole block. Anything else there
 * is a damaged header, which zlib refuses. Returns 0 at the end of the input. */
static la_ssize_t inflate_some(ByteSource *source, struct archive *archive) {
    z_stream *stream = &source->stream;
    stream->next_out = source->inflated;
    stream->avail_out = CHUNK_BYTES;
    while (stream->avail_out == CHUNK_BYTES) {
        if (!fetch(source, 1, archive)) {
            return ARCHIVE_FATAL;
        }
        if (source->place == AFTER_MEMBER && stream->avail_in == 0) {
            return 0;
        }
        if (source->place == AFTER_MEMBER && *stream->next_in == 0) {
            stream->next_in++;
            stream->avail_in--;
            continue;
        }
        source->place = IN_MEMBER;
        int status = inflate(stream, Z_NO_FLUSH);
        if (status == Z_STREAM_END) {
            source->place = AFTER_MEMBER;
            inflateReset(stream);
        } else if (status != Z_OK) {
            return refuse(archive, stream->msg ? stream->msg : "it ends too early");
        }
    }
    return CHUNK_BYTES - stream->avail_out;
}

la_ssize_t byte_source_read(struct archive *archive, void *data, const void **bytes) {
    ByteSource *source = data;
    z_stream *stream = &source->stream;
    if (!fetch(source, source->place == AT_START ? MAGIC_BYTES : 1, archive)) {
        return ARCHIVE_FATAL;
    }
    if (source->place == AT_START) {
        bool is_gzip = stream->avail_in >= MAGIC_BYTES &&
                       memcmp(stream->next_in, "\x1f\x8b", MAGIC_BYTES) == 0;
        source->place = is_gzip ? IN_MEMBER : IN_PLAIN;
        if (is_gzip && inflateInit2(stream, GZIP_WINDOW) != Z_OK) {
            return refuse(archive, "out of memory");
        }
    }
    if (source->place != IN_PLAIN) {
        *bytes = source->inflated;
        return inflate_some(source, archive);
    }
    la_ssize_t count = stream->avail_in;
    *bytes = stream->next_in;
    stream->avail_in = 0;
    return count;
}
