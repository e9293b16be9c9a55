/* base/byte_source.h: a file or some memory, as libarchive's input. It undoes gzip itself, with
 * zlib, because libarchive does not compare gzip's checksum. */
#pragma once

#include <archive.h>
#include <glib.h>
#include <stdint.h>

/* Not thread-safe. */
typedef struct ByteSource ByteSource;

/* These borrow what they read. */
ByteSource *byte_source_from_descriptor(int descriptor);
ByteSource *byte_source_from_bytes(const void *bytes, size_t size);
void byte_source_free(ByteSource *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ByteSource, byte_source_free)

/* For archive_read_open, with the source as its data. A checksum is compared when the end of what
 * it covers is read. */
archive_read_callback byte_source_read;

/* Bytes so far, before decompression. */
uint64_t byte_source_taken(const ByteSource *source);
