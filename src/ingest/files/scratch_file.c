#include "ingest/files/scratch_file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "base/error.h"

static bool fail(int code, GError **error) {
    return error_set(error, ERROR_SYSTEM,
                     "cannot use a temporary file in %s: %s; set TMPDIR to a folder with room",
                     g_get_tmp_dir(), g_strerror(code));
}

bool scratch_file_append(int *descriptor, const void *bytes, size_t size, GError **error) {
    if (*descriptor < 0) {
        g_autofree char *path = g_build_filename(g_get_tmp_dir(), "culprit-XXXXXX", NULL);
        if ((*descriptor = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600)) < 0) {
            return fail(errno, error);
        }
        g_unlink(path);
    }
    ssize_t written = write(*descriptor, bytes, size);
    return written == (ssize_t)size || fail(written < 0 ? errno : ENOSPC, error);
}

bool scratch_file_read(int descriptor, size_t offset, void *bytes, size_t size, GError **error) {
    ssize_t taken = pread(descriptor, bytes, size, (off_t)offset);
    return taken == (ssize_t)size || fail(taken < 0 ? errno : EIO, error);
}
