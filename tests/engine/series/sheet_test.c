#include "engine/series/sheet.h"

#include <math.h>

#include "support/check.h"

enum { ROWS = 150, COLUMNS = 35 };

TEST(columns_come_back_in_time_order_without_their_gaps) {
    g_autoptr(Sheet) sheet = sheet_new(COLUMNS);
    for (int row = ROWS - 1; row >= 0; row--) {
        double *values = sheet_draft(sheet, sheet_draft_count(sheet) - 1);
        for (int column = 0; column < COLUMNS; column++) {
            values[column] = row == column ? NAN : row * 100.0 + column;
        }
        sheet_append(sheet, row, values);
    }
    sheet_finish(sheet);
    for (size_t column = 0; column < COLUMNS; column++) {
        Sample samples[ROWS];
        assert_int_equal(sheet_value_count(sheet, column), ROWS - 1);
        sheet_read_column(sheet, column, samples);
        sheet_release_column(sheet, column);
        for (size_t i = 0; i < ROWS - 1; i++) {
            size_t row = i + (i >= column);
            assert_int_equal(samples[i].time, row);
            assert_near(samples[i].value, (double)(row * 100 + column), 0);
        }
    }
}

TEST(a_large_total_keeps_its_small_steps_in_any_order_of_rows) {
    for (int stride = 1; stride <= 67; stride += 66) {
        g_autoptr(Sheet) sheet = sheet_new(1);
        for (int i = 0; i < ROWS; i++) {
            int row = i * stride % ROWS;
            sheet_append(sheet, row, &(double){9e12 + 3 * row});
        }
        sheet_finish(sheet);
        Sample samples[ROWS];
        sheet_read_column(sheet, 0, samples);
        for (int row = 0; row < ROWS; row++) {
            assert_near(samples[row].value, 9e12 + 3 * row, 0);
        }
    }
}

TEST(what_a_float_cannot_hold_is_missing) {
    g_autoptr(Sheet) sheet = sheet_new(2);
    sheet_append(sheet, 0, (double[]){1e300, 1});
    sheet_finish(sheet);
    assert_int_equal(sheet_value_count(sheet, 0), 0);
    assert_int_equal(sheet_value_count(sheet, 1), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_come_back_in_time_order_without_their_gaps),
        cmocka_unit_test(a_large_total_keeps_its_small_steps_in_any_order_of_rows),
        cmocka_unit_test(what_a_float_cannot_hold_is_missing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
