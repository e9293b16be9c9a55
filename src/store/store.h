/* store/store.h: the one file in which culprit keeps what it has seen and learned.
 *
 * Every function that writes does all of its work or none, and has reached the disk when it
 * returns true. Any number of processes may have the file open. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Not thread-safe: open one per thread. */
typedef struct Store Store;

typedef enum {
    STORE_EXISTING,
    STORE_CREATE, /* if there is no such file */
} StoreMode;

/* Upgrades a store of an older format. One of a newer format, or any other file, is refused and
 * left as it was. If opening takes a write that fails, as on a full disk, the result is a snapshot:
 * it can be read, sees no later change, and fails every write with that error. */
Store *store_open(const char *path, StoreMode mode, GError **error);

/* That, or a read-only store that is read without locks: open it again to see later changes. */
bool store_is_snapshot(const Store *store);

/* Empty, and gone when it is freed. `name` is for its messages. */
Store *store_new_in_memory(const char *name);

void store_free(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_free)
