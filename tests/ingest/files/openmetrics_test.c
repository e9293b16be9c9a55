#include "ingest/files/openmetrics.h"

#include "support/loading.h"

TEST(declared_types_decide_what_is_a_counter) {
    g_autoptr(Loaded) loaded = load_text(NULL, "# HELP jobs Jobs done.\n# TYPE jobs counter\n"
                                               "jobs_total 0 1772442000\n"
                                               "jobs_created 1772000000 1772442000\n"
                                               "jobs_total 60 1772442060 # {id=\"7\"} 1\n"
                                               "# TYPE seats_total gauge\n"
                                               "seats_total 0 1772442000\n"
                                               "seats_total 60 1772442060\n# EOF\n");
    assert_series(loaded, "jobs_total", NAN, 1);
    assert_series(loaded, "seats_total", 0, 60);
    assert_int_equal(frame_series_count(loaded->frame), 2);
}

TEST(scrapes_may_follow_one_another_in_milliseconds) {
    g_autoptr(Loaded) loaded = load_text(NULL, "a{x=\"} \\\" #\", y=\"1\"} 1 1772442000000\r\n"
                                               "b NaN 1772442007000\r\n\r\n"
                                               "a{y=\"1\",x=\"} \\\" #\"}\t2\t1772442060000\r\n"
                                               "b 1e3 1772442067000\r\n");
    assert_series(loaded, "a{x=\"} \\\" #\", y=\"1\"}", 1, 2);
    assert_series(loaded, "b", NAN, 1000);
}

TEST(lines_may_end_in_a_return_alone) {
    g_autoptr(Loaded) loaded =
        load_text(NULL, "# HELP a A.\r# TYPE a gauge\ra 1 1772442000\ra 2 1772442060\r");
    assert_series(loaded, "a", 1, 2);
}

TEST(errors_name_the_line) {
    assert_refused("# TYPE a gauge\na 1\n", "metrics.csv:2: \"a\" has no timestamp");
    assert_refused("a 1 1772442000\na one 1772442060\n", ":2: \"one\" is not a number");
    assert_refused("a 1 1772442000\na 1 noon\n", ":2: \"noon\" is not a Unix time");
    assert_refused("a 1 1772442000\na{x=\"1 2 1772442060\n", "has no value");
}

TEST(logs_and_tables_are_not_recognised) {
    char *const texts[] = {"Mar 2 09:00:00 host sshd: hello\n", "time a b\n1772442000 1 2\n",
                           "# Exported today\ntime,a\n", "Checkout 2026\ntime,a\n1772442000,1\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        assert_false(openmetrics_recognise((InputBlock){texts[i], strlen(texts[i])}));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(declared_types_decide_what_is_a_counter),
        cmocka_unit_test(scrapes_may_follow_one_another_in_milliseconds),
        cmocka_unit_test(lines_may_end_in_a_return_alone),
        cmocka_unit_test(errors_name_the_line),
        cmocka_unit_test(logs_and_tables_are_not_recognised),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
