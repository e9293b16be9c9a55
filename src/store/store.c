#include "store/store.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/names.h"
#include "engine/slo/spelling.h"
#include "store/format.h"

enum { RETRY_MS = 5 };

static void statement_free(void *statement) {
    sqlite3_finalize(statement);
}

static bool path_check(const char *path, StoreMode mode, GError **error) {
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        return true;
    }
    if (g_file_test(path, G_FILE_TEST_EXISTS)) {
        return error_set(error, ERROR_INPUT, "%s: a store is one file, such as %s/culprit.db", path,
                         g_file_test(path, G_FILE_TEST_IS_DIR) ? path : ".");
    }
    if (mode == STORE_EXISTING) {
        return error_set(error, ERROR_INPUT,
                         "%s: there is no such store; `culprit diagnose --store` makes one", path);
    }
    return g_file_test(folder, G_FILE_TEST_IS_DIR) ||
           error_set(error, ERROR_INPUT, "%s: there is no folder %s; make it first", path, folder);
}

static bool is_writable(const char *path) {
    return faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) == 0;
}

/* Whether it can only be read, and is whole without a write-ahead log. SQLite would make a log even
 * to read: it cannot in a read-only folder, and elsewhere leaves one that the owner cannot write.
 */
static bool is_frozen(const char *path) {
    g_autofree char *file = realpath(path, NULL);
    if (!file) {
        return false;
    }
    g_autofree char *folder = g_path_get_dirname(file);
    g_autofree char *log = g_strconcat(file, "-wal", NULL);
    return !(is_writable(file) && is_writable(folder)) && !g_file_test(log, G_FILE_TEST_EXISTS);
}

/* SQLite's own wait grows to 100 ms, so whoever has waited longest is the least likely to be next.
 */
static int turn_await(void *data G_GNUC_UNUSED, int tries) {
    sqlite3_sleep(RETRY_MS);
    return tries < SQL_PATIENCE_MS / RETRY_MS;
}

/* SQLite does not wait for other connections here, as it does elsewhere. */
static void write_ahead(Store *store) {
    int status = SQLITE_BUSY;
    for (int waited = 0; waited < SQL_PATIENCE_MS; waited += RETRY_MS) {
        status = sqlite3_exec(store->connection, "PRAGMA journal_mode = WAL", NULL, NULL, NULL);
        if (status != SQLITE_BUSY) {
            break;
        }
        sqlite3_sleep(RETRY_MS);
    }
    sql_check(store, status);
}

static void same_slo(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **texts) {
    sqlite3_result_int(context, objective_is_same((const char *)sqlite3_value_text(texts[0]),
                                                  (const char *)sqlite3_value_text(texts[1])));
}

Store *store_open(const char *path, StoreMode mode, GError **error) {
    if (!path_check(path, mode, error)) {
        return NULL;
    }
    g_autoptr(Store) store = g_new0(Store, 1);
    store->path = g_strdup(path);
    store->statements = g_hash_table_new_full(NULL, NULL, NULL, statement_free);
    store->series_names = g_array_new(false, true, sizeof(NameId));
    bool frozen = is_frozen(path);
    /* To SQLite, ":memory:" alone is not the name of a file. */
    g_autofree char *escaped = g_uri_escape_string(path, NULL, false);
    g_autofree char *uri = g_strconcat("file:", g_path_is_absolute(path) ? "" : "./", escaped,
                                       frozen ? "?immutable=1" : "", NULL);
    int flags = SQLITE_OPEN_URI | SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX |
                (mode == STORE_CREATE ? SQLITE_OPEN_CREATE : 0);
    int status = sqlite3_open_v2(uri, &store->connection, flags, NULL);
    if (sql_check(store, status) && format_recognise(store)) {
        sqlite3_busy_handler(store->connection, turn_await, NULL);
        /* For queries only: other programs could not use a schema that called it. */
        sql_check(store, sqlite3_create_function(store->connection, "same_slo", 2,
                                                 SQLITE_UTF8 | SQLITE_DIRECTONLY, NULL, same_slo,
                                                 NULL, NULL));
        sql_execute(store, "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON");
        /* In KiB. The system caches the file too, and a service holds several connections. */
        sql_execute(store, "PRAGMA cache_size = -256");
        if (!format_upgrade(store, FORMAT_STEPS, FORMAT_VERSION, error)) {
            return NULL;
        }
        if (!frozen) {
            write_ahead(store);
        }
    }
    if (store->failure) {
        g_propagate_error(error, g_steal_pointer(&store->failure));
        return NULL;
    }
    return g_steal_pointer(&store);
}

void store_free(Store *store) {
    if (store) {
        g_hash_table_unref(store->statements);
        g_array_unref(store->series_names);
        sqlite3_close(store->connection);
        g_free(store->path);
        g_free(store);
    }
}
