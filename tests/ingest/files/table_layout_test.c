#include "ingest/files/table_layout.h"

#include "base/limits.h"
#include "support/loading.h"

/* 0 if it is no table. */
static char separator_of(const char *text) {
    g_autoptr(InputStream) stream = input_stream_from_bytes("input", text, strlen(text), NULL);
    g_autoptr(TableLayout) layout = NULL;
    g_autoptr(GError) error = NULL;
    table_layout_detect(stream, NULL, &layout, &error);
    assert_no_error(error);
    return layout ? layout->separator : '\0';
}

TEST(the_separator_is_the_one_that_gives_times_and_numbers) {
    assert_int_equal(separator_of("time,a;b\n1772442000,1\n"), ',');
    assert_int_equal(separator_of("sep=;\ntime;a,b\n1772442000;1,5\n"), ';');
    assert_int_equal(separator_of("time\ta|b\nMar 2, 2026 09:00\t1\n"), '\t');
    assert_int_equal(separator_of("| time | a |\n|--|--|\n| 1772442000 | 1 |\n"), '|');
    assert_int_equal(separator_of("# time  a\n1772442000 1\n"), ' ');
}

TEST(too_many_columns_are_refused) {
    g_autofree char *text = g_strnfill(LIMIT_SERIES + 1, ';');
    assert_refused(text, "metrics.csv:1: the line has more than the limit");
}

TEST(logs_are_no_tables) {
    const char *const logs[] = {
        "2026-03-02T09:00:00Z db: too early\n2026-03-02T09:01:10Z db: in time\n",
        "Mar 2 09:00:00 db: too early\nMar 2 09:01:10 db: place, time, cost\n",
        "2026-03-02 09:00:00,123 INFO started\n2026-03-02 09:00:01,456 WARN slow, 5\n",
        "20260302-09:00:00|step|3000|changed\n20260302-09:00:01|step|3000|changed\n",
        "time,level,pid,message\n2026-03-02T09:00Z,INFO,12,took 5\n",
        "{\"time\": 1772442000, \"took\": 5, \"message\": \"hello\"}\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(logs); i++) {
        assert_int_equal(separator_of(logs[i]), 0);
    }
}

TEST(numbers_that_make_no_table_are_refused_with_the_cause) {
    assert_refused("cpu,memory\n1,2\n3,4\n", "metrics.csv:1: the table that starts with \"cpu\" "
                                             "has no column of times");
    assert_refused("1772442000,1\n1772442060,2\n", "has no header");
    assert_refused("web.cpu,2026-03-02 09:00:00,1\nweb.cpu,2026-03-02 09:01:00,2\n", "no header");
    assert_refused("metric,2026-03-02,2026-03-03\ncpu,1,2\nmemory,3,4\n", "transpose it");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_separator_is_the_one_that_gives_times_and_numbers),
        cmocka_unit_test(too_many_columns_are_refused),
        cmocka_unit_test(logs_are_no_tables),
        cmocka_unit_test(numbers_that_make_no_table_are_refused_with_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
