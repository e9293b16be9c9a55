#include "engine/series/collection.h"

#include "base/limits.h"
#include "support/loading.h"

TEST(the_order_and_quoting_of_labels_do_not_matter) {
    g_autoptr(Loaded) loaded =
        load_files(NULL, (const char *[]){"b.csv", "time,\"a{x=1, y=2}\"\n1772442060,2\n", "a.csv",
                                          "time,\"a{y='2',x='1'}\"\n1772442000,1\n", NULL});
    assert_series(loaded, "a{x=1, y=2}", 1, 2);
    assert_int_equal(frame_series_count(loaded->frame), 1);
}

TEST(panels_with_the_same_legends_stay_apart) {
    g_autoptr(Loaded) loaded = load_files(
        NULL, (const char *[]){"CPU-data-2026-03-02.csv", "Time,db\n1772442000,1\n1772442060,2\n",
                               "Memory.csv", "Time,db\n1772442000,70\n1772442060,80\n", NULL});
    assert_series(loaded, "db CPU", 1, 2);
    assert_series(loaded, "db Memory", 70, 80);
    assert_contains(loaded->warnings, "as in \"db CPU\"");
}

TEST(overlapping_exports_are_one_series) {
    g_autoptr(Loaded) loaded =
        load_files(NULL, (const char *[]){"a.csv", "Time,db\n1772442000,1\n1772442060,2\n", "b.csv",
                                          "Time,db\n1772442060,2\n1772442120,3\n", NULL});
    assert_series(loaded, "db", 1, 2, 3);
    assert_string_equal(loaded->warnings, "");
}

TEST(patterns_drop_series_and_override_their_kind) {
    ReadOptions options = {.ignore = (const char *[]){"go_*", NULL},
                           .counters = (const char *[]){"jobs", NULL},
                           .gauges = (const char *[]){"*_total", NULL}};
    g_autoptr(Loaded) loaded =
        load_text(&options, "time,go_gc,jobs,seats_total\n1772442000,1,0,0\n1772442060,1,60,60\n");
    assert_series(loaded, "jobs", NAN, 1);
    assert_series(loaded, "seats_total", 0, 60);
    assert_int_equal(frame_series_count(loaded->frame), 2);
}

TEST(an_endless_name_is_refused) {
    g_autofree char *name = g_strnfill(LIMIT_NAME_BYTES + 1, 'x');
    g_autofree char *text = g_strdup_printf("time,%s\n1772442000,1\n", name);
    assert_refused(text, "metrics.csv:1: the name \"xxx");
}

TEST(files_that_mostly_disagree_on_one_name_are_not_averaged_on_another) {
    g_autoptr(Loaded) loaded = load_files(
        NULL, (const char *[]){"a.csv", "Time,cpu,errors\n1772442000,1,0\n1772442060,2,0\n",
                               "b.csv", "Time,cpu,errors\n1772442000,7,0\n1772442060,8,9\n", NULL});
    assert_series(loaded, "errors a", 0, 0);
    assert_series(loaded, "errors b", 0, 9);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_order_and_quoting_of_labels_do_not_matter),
        cmocka_unit_test(panels_with_the_same_legends_stay_apart),
        cmocka_unit_test(overlapping_exports_are_one_series),
        cmocka_unit_test(patterns_drop_series_and_override_their_kind),
        cmocka_unit_test(an_endless_name_is_refused),
        cmocka_unit_test(files_that_mostly_disagree_on_one_name_are_not_averaged_on_another),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
