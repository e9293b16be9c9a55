#include "store/store.h"

#include <sys/stat.h>
#include <unistd.h>

#include "store/annotations.h"
#include "store/incidents.h"
#include "store/sql.h"
#include "support/check.h"
#include "support/past.h"
#include "support/scratch.h"

/* Every file's name and content. */
static char *folder_digest(const Scratch *scratch) {
    GString *digest = g_string_new(NULL);
    g_autoptr(GDir) folder = g_dir_open(scratch_folder(scratch), 0, NULL);
    for (const char *name = NULL; (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(scratch_folder(scratch), name, NULL);
        g_autofree char *bytes = NULL;
        size_t size = 0;
        assert_true(g_file_get_contents(path, &bytes, &size, NULL));
        /* The shared-memory index is not data: every reader writes to it. */
        size = g_str_has_suffix(name, "-shm") ? 0 : size;
        g_autofree char *sum = g_compute_checksum_for_data(G_CHECKSUM_MD5, (guchar *)bytes, size);
        g_string_append_printf(digest, "%s %s\n", name, sum);
    }
    return g_string_free(digest, false);
}

static void assert_refused_untouched(const Scratch *scratch, const char *path, const char *why) {
    g_autofree char *before = folder_digest(scratch);
    g_autoptr(GError) error = NULL;
    assert_null(store_open(path, STORE_CREATE, &error));
    assert_error_says(error, why);
    assert_int_equal(error->code, ERROR_INPUT);
    g_autofree char *after = folder_digest(scratch);
    assert_string_equal(after, before);
}

/* With `crash`, the change stays in the write-ahead log, as if its writer had died. */
static void other_program_runs(const char *path, const char *script, bool crash) {
    sqlite3 *connection = NULL;
    sqlite3_open(path, &connection);
    sqlite3_db_config(connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, (int)crash, NULL);
    assert_int_equal(sqlite3_exec(connection, script, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(connection);
}

TEST(a_closed_store_is_one_file_in_write_ahead_mode) {
    g_autoptr(Scratch) scratch = scratch_new();
    const char *path = scratch_path(scratch, "culprit.db");
    Store *store = past_store(path);
    past_record(store, past_diagnosis(1, 0, 30));
    assert_true(
        query_run(query_new(store, "SELECT journal_mode = 'wal' FROM pragma_journal_mode", NULL)));
    store_free(store);
    g_autofree char *digest = folder_digest(scratch);
    assert_ptr_equal(strchr(digest, '\n'), strrchr(digest, '\n'));
}

TEST(other_files_are_refused_untouched) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autofree char *long_text = g_strnfill(5000, 'x');
    const char *texts[] = {"x", "time,cpu\n1,2\n", long_text};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        assert_refused_untouched(scratch, scratch_write(scratch, "metrics.csv", texts[i]),
                                 "not a culprit store");
    }
}

TEST(another_programs_database_is_refused_untouched) {
    for (int crash = 0; crash <= 1; crash++) {
        g_autoptr(Scratch) scratch = scratch_new();
        const char *path = scratch_path(scratch, "grafana.db");
        other_program_runs(path, "PRAGMA journal_mode = WAL; CREATE TABLE incidents (x)", crash);
        assert_refused_untouched(scratch, path, "not a culprit store");
    }
}

TEST(a_newer_store_is_refused_untouched) {
    for (int crash = 0; crash <= 1; crash++) {
        g_autoptr(Scratch) scratch = scratch_new();
        const char *path = scratch_path(scratch, "culprit.db");
        store_free(past_store(path));
        other_program_runs(path, "PRAGMA user_version = 999", crash);
        assert_refused_untouched(scratch, path, "a newer culprit wrote this store (format 999");
    }
}

TEST(a_path_that_cannot_be_a_store_says_why) {
    g_autoptr(Scratch) scratch = scratch_new();
    assert_refused_untouched(scratch, scratch_folder(scratch), "a store is one file");
    assert_refused_untouched(scratch, scratch_path(scratch, "no/culprit.db"), "there is no folder");
}

TEST(only_creating_makes_a_file) {
    g_autoptr(Scratch) scratch = scratch_new();
    const char *path = scratch_path(scratch, "culprit.db");
    g_autoptr(GError) error = NULL;
    assert_null(store_open(path, STORE_EXISTING, &error));
    assert_error_says(error, "there is no such store");
    assert_false(g_file_test(path, G_FILE_TEST_EXISTS));
}

TEST(names_that_sqlite_treats_specially_are_files) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autofree char *home = g_get_current_dir();
    assert_int_equal(chdir(scratch_folder(scratch)), 0);
    const char *names[] = {":memory:", "file:a?mode=memory"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        store_free(past_store(names[i]));
        assert_true(g_file_test(scratch_path(scratch, names[i]), G_FILE_TEST_IS_REGULAR));
    }
    assert_int_equal(chdir(home), 0);
}

TEST(a_read_only_store_is_read_and_nothing_is_left_beside_it) {
    const mode_t modes[][2] = {{0555, 0666}, {0777, 0444}}; /* of the folder and the file */
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        g_autoptr(Scratch) scratch = scratch_new();
        const char *path = scratch_path(scratch, "a 100% culprit.db");
        Store *store = past_store(path);
        past_record(store, past_diagnosis(1, 0, 30));
        store_free(store);
        g_autofree char *before = folder_digest(scratch);
        assert_int_equal(chmod(scratch_folder(scratch), modes[i][0]) | chmod(path, modes[i][1]), 0);
        uid_t user = geteuid();
        assert_int_equal(seteuid(user ? user : 65534), 0); /* root may write anywhere */
        store = past_store(path);
        assert_int_equal(past_count(store), 1);
        g_autoptr(GError) error = NULL;
        assert_false(store_annotate(store, 1, &(Annotation){.label = "x"}, NULL, &error));
        store_free(store);
        assert_int_equal(seteuid(user) | chmod(scratch_folder(scratch), 0700), 0);
        assert_error_says(error, "must both be writable");
        g_autofree char *after = folder_digest(scratch);
        assert_string_equal(after, before);
    }
}

TEST(a_new_store_and_its_log_are_for_their_owner_alone) {
    g_autoptr(Scratch) scratch = scratch_new();
    mode_t mask = umask(0);
    g_autoptr(Store) store = past_store(scratch_path(scratch, "db"));
    past_record(store, past_diagnosis(1, 0, 30));
    umask(mask);
    for (const char **name = (const char *[]){"db", "db-wal", "db-shm", NULL}; *name; name++) {
        struct stat status;
        assert_int_equal(stat(scratch_path(scratch, *name), &status), 0);
        assert_int_equal(status.st_mode & 0777, 0600);
    }
}

TEST(a_read_only_store_of_an_older_format_is_read_untouched) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autofree char *bytes = NULL;
    size_t size = 0;
    assert_true(g_file_get_contents(SOURCE_DIR "/tests/promises/store-1.db", &bytes, &size, NULL));
    const char *path = scratch_write_bytes(scratch, "culprit.db", bytes, size);
    g_autofree char *before = folder_digest(scratch);
    assert_int_equal(chmod(scratch_folder(scratch), 0555) | chmod(path, 0444), 0);
    uid_t user = geteuid();
    assert_int_equal(seteuid(user ? user : 65534), 0);
    g_autoptr(Store) store = store_open(path, STORE_EXISTING, NULL);
    assert_int_equal(seteuid(user) | chmod(scratch_folder(scratch), 0700), 0);
    assert_non_null(store);
    assert_int_equal(past_count(store), 8);
    g_autoptr(GError) error = NULL;
    assert_false(store_annotate(store, 1, &(Annotation){.label = "x"}, NULL, &error));
    assert_error_says(error, "must both be writable");
    g_autofree char *after = folder_digest(scratch);
    assert_string_equal(after, before);
}

TEST(a_store_that_changes_under_a_reader_without_locks_is_not_misread) {
    g_autoptr(Scratch) scratch = scratch_new();
    const char *path = scratch_path(scratch, "culprit.db");
    store_free(past_store(path));
    assert_int_equal(chmod(scratch_folder(scratch), 0755) | chmod(path, 0444), 0);
    uid_t user = geteuid();
    assert_int_equal(seteuid(user ? user : 65534), 0);
    g_autoptr(Store) reader = past_store(path);
    assert_int_equal(seteuid(user) | chmod(path, 0644), 0);
    assert_int_equal(past_count(reader), 0);
    other_program_runs(path, "CREATE TABLE more AS SELECT zeroblob(100000)", false);
    g_autoptr(GError) error = NULL;
    assert_null(store_load_past_incidents(reader, &error));
    assert_error_says(error, "changed while it was read");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_closed_store_is_one_file_in_write_ahead_mode),
        cmocka_unit_test(other_files_are_refused_untouched),
        cmocka_unit_test(another_programs_database_is_refused_untouched),
        cmocka_unit_test(a_newer_store_is_refused_untouched),
        cmocka_unit_test(a_path_that_cannot_be_a_store_says_why),
        cmocka_unit_test(only_creating_makes_a_file),
        cmocka_unit_test(names_that_sqlite_treats_specially_are_files),
        cmocka_unit_test(a_read_only_store_is_read_and_nothing_is_left_beside_it),
        cmocka_unit_test(a_new_store_and_its_log_are_for_their_owner_alone),
        cmocka_unit_test(a_read_only_store_of_an_older_format_is_read_untouched),
        cmocka_unit_test(a_store_that_changes_under_a_reader_without_locks_is_not_misread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
