#include "ingest/files/cell.h"

#include <math.h>

#include "support/check.h"

/* Reads the cells of one series, and returns the last, or the error. */
static double read_cells(const char *name, char separator, const char *cells, GError **error) {
    NumberStyle style = {.separator = separator, .input = "input"};
    Unit unit = unit_from_metric(name);
    CellHistory history = {.unit = &unit};
    g_auto(GStrv) texts = g_strsplit(cells, "|", -1);
    double value = NAN;
    for (char **text = texts; *text && cell_read(*text, &style, &history, &value, error);) {
        text++;
    }
    return value;
}

static void assert_reads(const char *name, char separator, const char *cells, double expected) {
    g_autoptr(GError) error = NULL;
    double value = read_cells(name, separator, cells, &error);
    assert_no_error(error);
    assert_near(value, expected, 1e-12 * fabs(expected));
}

static void assert_fails(const char *name, char separator, const char *cells, const char *part) {
    g_autoptr(GError) error = NULL;
    read_cells(name, separator, cells, &error);
    assert_error_says(error, part);
}

TEST(thousands_are_grouped_in_many_ways) {
    const char *const cells[] = {"1,234,567.5", "1.234.567,5",           "1 234 567,5",
                                 "1'234'567.5", "1\u202f234\u202f567,5", "1,2345675e6",
                                 "+1234567.5"};
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++) {
        assert_reads("x", ';', cells[i], 1234567.5);
    }
    assert_reads("x", ',', "−2", -2);
    assert_reads("x", ',', "TRUE", 1);
}

TEST(one_cell_settles_the_mark_for_the_rest) {
    assert_reads("x", ';', "0,250|1,234", 1.234);
    assert_reads("x", ';', "0,25|1.234", 1234);
    assert_reads("x", ';', "12.5|1,234", 1234);
    assert_fails("x", ';', "0,25|0.25", "\"0.25\" does not have the decimal comma");
}

TEST(an_open_mark_follows_the_separator_or_is_refused) {
    assert_reads("x", ',', "1.234", 1.234);
    assert_reads("x", '\t', "1.234", 1.234);
    assert_fails("x", ';', "1.234", "--decimal");
    assert_fails("x", '\t', "1,234", "--decimal");
}

TEST(units_are_converted_to_the_names_or_to_the_base) {
    assert_reads("latency", ',', "1.2 s|950 ms", 0.95);
    assert_reads("latency_ms", ',', "950|1.2 s", 1200);
    assert_reads("latency", ',', "0|2 min", 120);
    assert_reads("memory", ',', "2 KiB", 2048);
    assert_reads("cpu", ',', "45%", 45);
    assert_reads("hit_ratio", ',', "45%", 0.45);
    assert_reads("cpu_seconds", ',', "45%", 45);
    assert_reads("requests", ',', "950|1.2K req/s", 1200);
    assert_reads("cpu (m)", ',', "250m", 250);
}

TEST(units_that_do_not_add_up_are_refused) {
    assert_fails("latency", ',', "950|1.2 s", "with and without a unit");
    assert_fails("latency", ',', "1.2 s|950", "with and without a unit");
    assert_fails("latency", ',', "1 s|5 MB", "\"5 MB\" has a unit that does not fit");
    assert_fails("latency", ',', "1 s|5m", "does not fit");
    assert_fails("x", ',', "3 apples", "\"3 apples\" is not a number");
    assert_fails("x", ',', "1.2.3", "is not a number");
    assert_fails("x", ',', "12 34", "is not a number");
}

TEST(cells_are_classified) {
    const char *const missing[] = {"", "NaN", "+Inf", "-inf", "null", "N/A", "#DIV/0!", "-", "--"};
    for (size_t i = 0; i < G_N_ELEMENTS(missing); i++) {
        assert_int_equal(cell_classify(missing[i], NULL), CELL_MISSING);
    }
    assert_int_equal(cell_classify("5xx", NULL), CELL_TEXT);
    assert_int_equal(cell_classify("10.0.0.1", NULL), CELL_TEXT);
    DecimalMark proof = DECIMAL_AUTO;
    assert_int_equal(cell_classify("1,500", &proof), CELL_NUMBER);
    assert_int_equal(proof, DECIMAL_AUTO);
    assert_int_equal(cell_classify("1,5 ms", &proof), CELL_QUANTITY);
    assert_int_equal(proof, DECIMAL_COMMA);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(thousands_are_grouped_in_many_ways),
        cmocka_unit_test(one_cell_settles_the_mark_for_the_rest),
        cmocka_unit_test(an_open_mark_follows_the_separator_or_is_refused),
        cmocka_unit_test(units_are_converted_to_the_names_or_to_the_base),
        cmocka_unit_test(units_that_do_not_add_up_are_refused),
        cmocka_unit_test(cells_are_classified),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
