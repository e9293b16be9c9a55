/* ingest/files/scratch_file.h: a file in TMPDIR that has no name, and is gone once it is closed. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Makes the file first if `*descriptor` is -1. */
bool scratch_file_append(int *descriptor, const void *bytes, size_t size, GError **error);

bool scratch_file_read(int descriptor, size_t offset, void *bytes, size_t size, GError **error);
