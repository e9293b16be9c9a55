#include "ingest/files/table_header.h"

#include "support/loading.h"

/* As "line:time column", with "+clock column" and " units" if it has them; "" if there is none. */
static void assert_header(const char *text, const char *expected) {
    g_autoptr(GPtrArray) rows = rows_of(text);
    g_autoptr(GString) found = g_string_new(NULL);
    TableHeader header;
    if (table_header_find(NULL, (const CsvRow *const *)rows->pdata, rows->len, false, &(size_t){0},
                          &header)) {
        g_string_printf(found, "%zu:%zu", header.names->line, header.time_column);
        if (header.clock_column != NO_COLUMN) {
            g_string_append_printf(found, "+%zu", header.clock_column);
        }
        g_string_append(found, header.units ? " units" : "");
    }
    assert_string_equal(found->str, expected);
}

TEST(titles_and_notes_are_passed_over) {
    assert_header("Checkout\nInterval,60\nFrom,2026-03-02\ntime,a\n1772442000,1", "4:0");
}

TEST(the_time_may_be_in_any_column_under_any_name) {
    assert_header("a,Zeitpunkt\n1,2026-03-02 09:00", "1:1");
    assert_header("_start,_time,a\n2026-03-02T00:00Z,2026-03-02T09:00Z,1", "1:1");
    assert_header("time_spent,ts\n4,1772442000", "1:1");
    assert_header(",a\n1772442000,1\n1772442060,1", "1:0");
}

TEST(a_date_may_have_its_clock_beside_it_and_names_their_units_below) {
    assert_header("Date,Time,a\n2026-03-02,09:00:00,1", "1:0+1");
    assert_header("time,a,b\n,ms,[%]\n1772442000,1,2", "1:0 units");
    assert_header("time,a,b,c\n,-,%,n/a\n1772442000,1,2,3", "1:0 units");
    assert_header("time,a,b\n,-,[-]\n1772442000,1,2", "1:0 units");
    assert_header("time,a,b\n1772442000,-,-\n1772442060,1,2", "1:0");
}

TEST(numbers_and_log_lines_are_no_header) {
    assert_header("bytes,a\n2000000500,1\n2000000100,1\n2000000300,1", "");
    assert_header("oops,1,2\n1772442000,1,2\n1772442060,1,2", "");
    assert_header("2026-03-02,a\n2026-03-02,b\nat Main,c\n2026-03-02,4", "");
}

TEST(names_match_in_any_spelling) {
    assert_true(column_name_is("Metric Name", "value metricname"));
    assert_true(column_name_is("_TIME (UTC)", "time"));
    assert_false(column_name_is("timeouts", "time"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(titles_and_notes_are_passed_over),
        cmocka_unit_test(the_time_may_be_in_any_column_under_any_name),
        cmocka_unit_test(a_date_may_have_its_clock_beside_it_and_names_their_units_below),
        cmocka_unit_test(numbers_and_log_lines_are_no_header),
        cmocka_unit_test(names_match_in_any_spelling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
