#include "ingest/files/plain_row.h"

#include <math.h>

#include "support/check.h"

static size_t scan(PlainShape shape, const char *text, double *values) {
    size_t size = strlen(text);
    g_autofree char *padded = g_malloc0(size + INPUT_PADDING);
    memcpy(padded, text, size + 1);
    return plain_row_scan(&shape, (InputBlock){padded, size}, values);
}

static void append_random_number(GString *line, GRand *random) {
    int digits = g_rand_int_range(random, 1, 21);
    int point = g_rand_int_range(random, 0, digits + 4);
    g_string_append(line, g_rand_int_range(random, 0, 4) ? "" : "-");
    for (int i = 0; i < digits; i++) {
        g_string_append_printf(line, "%s%d", i == point ? "." : "",
                               g_rand_int_range(random, 0, 10));
    }
    g_string_append(line, g_rand_int_range(random, 0, 9) ? "" : "e-5");
}

TEST(random_numbers_come_out_as_strtod_reads_them) {
    enum { MOST = 40 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t trial = 0; trial < 4000; trial++) {
        size_t count = 1 + trial % MOST;
        g_autoptr(GString) line = g_string_new("t");
        double expected[MOST];
        for (size_t i = 0; i < count; i++) {
            size_t start = g_string_append_c(line, ';')->len;
            append_random_number(line, random);
            expected[i] = g_ascii_strtod(line->str + start, NULL);
        }
        g_string_append(line, trial % 3 ? "\n" : "\r\n");
        char mark = trial % 7 ? '.' : ',';
        double values[MOST];
        assert_int_equal(
            scan((PlainShape){';', mark, 1, count}, g_strdelimit(line->str, ".", mark), values), 1);
        assert_memory_equal(values, expected, count * sizeof *values);
    }
}

TEST(quotes_gaps_and_trailing_separators_stay_on_the_fast_path) {
    double values[4];
    assert_int_equal(
        scan((PlainShape){',', '.', 2, 4}, "7,\"Mar 2, 2026\",\"1.5\",,NaN, 2,,\n", values), 15);
    assert_near(values[0], 1.5, 0);
    assert_true(isnan(values[1]) && isnan(values[2]));
    assert_near(values[3], 2, 0);
}

TEST(anything_else_is_declined) {
    const char *const rests[] = {"1",       "1,2,3", "1,2 ms",
                                 "1.2.3,4", "1,.",   "1-2,3",
                                 "\"1,2\"", "1,2:",  "1,1.00000000000000000.5"};
    double values[2];
    for (size_t i = 0; i < G_N_ELEMENTS(rests); i++) {
        g_autofree char *line =
            g_strdup_printf("2026-03-02T09:00:00.000000000+00:00,%s\n", rests[i]);
        assert_int_equal(scan((PlainShape){',', '.', 1, 2}, line, values), 0);
    }
    assert_int_equal(scan((PlainShape){',', '.', 1, 2}, "\"t,1,2\n", values), 0);
    assert_int_equal(scan((PlainShape){',', '.', 1, 2}, "\n", values), 0);
    assert_int_equal(
        scan((PlainShape){';', 0, 1, 2}, "2026-03-02T09:00:00.000000000+00:00;1;1.234\n", values),
        0);
    assert_int_equal(
        scan((PlainShape){';', ',', 1, 2}, "2026-03-02T09:00:00.000000000+00:00;1;1.234\n", values),
        0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_numbers_come_out_as_strtod_reads_them),
        cmocka_unit_test(quotes_gaps_and_trailing_separators_stay_on_the_fast_path),
        cmocka_unit_test(anything_else_is_declined),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
