#include "ingest/files/csv_row.h"

#include "support/loading.h"

static void assert_cells(const CsvRow *row, const char *expected) {
    g_autoptr(GString) joined = g_string_new(NULL);
    for (size_t i = 0; i < row->count; i++) {
        g_string_append_printf(joined, "<%s>", row->cells[i]);
    }
    assert_string_equal(joined->str, expected);
}

TEST(cells_lose_their_quotes_and_outer_spaces) {
    g_autoptr(GPtrArray) rows = rows_of("a, \"b,\"\"c\"\"\" ,,\" d\u00a0\",5\" disk\r");
    assert_cells(rows->pdata[0], "<a><b,\"c\"><><d><5\" disk>");
}

TEST(a_quoted_cell_may_span_lines) {
    g_autoptr(CsvSplitter) splitter = csv_splitter_new('\t');
    assert_null(csv_splitter_take(splitter, "\t\"b", 3, 7));
    assert_int_equal(csv_splitter_open_line(splitter), 7);
    const CsvRow *row = csv_splitter_take(splitter, "c\"\t", 3, 8);
    assert_cells(row, "<><b\nc><>");
    assert_int_equal(row->line, 7);
    assert_int_equal(csv_splitter_open_line(splitter), 0);
}

TEST(runs_of_spaces_are_one_separator_and_a_nul_ends_nothing) {
    g_autoptr(CsvSplitter) splitter = csv_splitter_new(' ');
    assert_cells(csv_splitter_take(splitter, "  a   1\0002 ", 10, 1), "<a><1?2>");
}

TEST(empty_rows_and_rules_are_blank) {
    g_autoptr(GPtrArray) rows = rows_of("\n,,\n---+---\n,0");
    for (guint i = 0; i < 4; i++) {
        assert_int_equal(csv_row_is_blank(rows->pdata[i]), i < 3);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_lose_their_quotes_and_outer_spaces),
        cmocka_unit_test(a_quoted_cell_may_span_lines),
        cmocka_unit_test(runs_of_spaces_are_one_separator_and_a_nul_ends_nothing),
        cmocka_unit_test(empty_rows_and_rules_are_blank),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
