#include "ingest/files/loader.h"

#include <stdio.h>

#include "support/loading.h"
#include "support/scratch.h"

TEST(formats_are_told_apart_by_content_and_share_one_frame) {
    g_autoptr(Loaded) loaded = load_files(
        NULL, (const char *[]){"1", "2026-03-02T09:02:10Z ERROR disk full\n", "2",
                               "time,a\n1772442000,1\n1772442060,2\n", "3", "b 3 1772442060\n", "4",
                               "{\"metric\":{\"__name__\":\"c\"},\"values\":[[1772442000,\"4\"]]}",
                               NULL});
    assert_series(loaded, "a", 1, 2, NAN);
    assert_series(loaded, "b", NAN, 3, NAN);
    assert_series(loaded, "c", 4, NAN, NAN);
    assert_non_null(loaded->observations->logs);
}

TEST(a_dash_is_standard_input) {
    g_autoptr(Scratch) scratch = scratch_new();
    assert_non_null(freopen(scratch_write(scratch, "piped", "time,a\n1772442000,1\n"), "r", stdin));
    g_autoptr(Observations) observations =
        observations_load((const char *[]){"-", NULL}, &(LoadOptions){0}, NULL, NULL);
    assert_non_null(observations);
    assert_string_equal(frame_series(observations->frame, 0)->input, "standard input");
}

TEST(metrics_in_other_json_are_not_taken_for_a_log) {
    g_autoptr(Loaded) metrics =
        load_text(NULL, "{\"time\":\"2026-03-02T09:00:00Z\",\"host\":\"a\",\"cpu\":3}\n");
    assert_error_says(metrics->error, "metrics.csv is JSON without a message");
    g_autoptr(Loaded) log =
        load_text(NULL, "{\"time\":\"2026-03-02T09:00:00Z\",\"msg\":\"up\",\"cpu\":3}\n");
    assert_string_equal(log->warnings, "");
}

TEST(data_that_is_too_old_is_dated) {
    g_autoptr(Loaded) old =
        load_text(&(ReadOptions){.keep = {MORNING_MS + DAY_MS, MORNING_MS + 2 * DAY_MS}},
                  "time,a\n1772442000,1\n");
    assert_error_says(old->error, "metrics.csv is at 2026-03-02T09:00:00Z");
}

TEST(files_without_text_or_samples_are_refused) {
    assert_refused("", "metrics.csv is empty");
    assert_refused(" \r\n\n", "metrics.csv is empty");
    assert_refused("PK\3\4sheet1.xml", "save it as CSV");
    g_autoptr(Loaded) late = load_text(&(ReadOptions){.keep = {1, 2}}, "time,a\n1772442000,1\n");
    assert_error_says(late->error, "check --since");

    g_autoptr(Scratch) scratch = scratch_new();
    const char *paths[] = {scratch_write_bytes(scratch, "wide.csv", "t\0i\0m\0e\0", 8), NULL};
    g_autoptr(GError) error = NULL;
    assert_null(observations_load(paths, &(LoadOptions){0}, NULL, &error));
    assert_error_says(error, "UTF-16 without a byte-order mark");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(formats_are_told_apart_by_content_and_share_one_frame),
        cmocka_unit_test(a_dash_is_standard_input),
        cmocka_unit_test(metrics_in_other_json_are_not_taken_for_a_log),
        cmocka_unit_test(data_that_is_too_old_is_dated),
        cmocka_unit_test(files_without_text_or_samples_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
