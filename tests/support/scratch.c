#include "support/scratch.h"

#include <glib/gstdio.h>

#include "support/check.h"

struct Scratch {
    char *folder;
    GPtrArray *paths;
};

Scratch *scratch_new(void) {
    g_autoptr(GError) error = NULL;
    Scratch *scratch = g_new0(Scratch, 1);
    scratch->folder = g_dir_make_tmp("culprit-test-XXXXXX", &error);
    assert_no_error(error);
    scratch->paths = g_ptr_array_new_with_free_func(g_free);
    return scratch;
}

static void tree_remove(const char *path) {
    if (g_remove(path) == 0) { /* a link goes here, and is not followed */
        return;
    }
    g_autoptr(GDir) folder =
        g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *inner = g_build_filename(path, name, NULL);
        tree_remove(inner);
    }
    g_rmdir(path);
}

void scratch_free(Scratch *scratch) {
    tree_remove(scratch->folder);
    g_ptr_array_unref(scratch->paths);
    g_free(scratch->folder);
    g_free(scratch);
}

const char *scratch_folder(const Scratch *scratch) {
    return scratch->folder;
}

const char *scratch_path(Scratch *scratch, const char *name) {
    char *path = g_build_filename(scratch->folder, name, NULL);
    g_ptr_array_add(scratch->paths, path);
    return path;
}

const char *scratch_write(Scratch *scratch, const char *name, const char *text) {
    return scratch_write_bytes(scratch, name, text, strlen(text));
}

const char *scratch_write_bytes(Scratch *scratch, const char *name, const void *bytes,
                                size_t size) {
    g_autoptr(GError) error = NULL;
    const char *path = scratch_path(scratch, name);
    /* Without this flag, GLib 2.74 leaves the end of a longer file in place. */
    g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT, 0600,
                             &error);
    assert_no_error(error);
    return path;
}
