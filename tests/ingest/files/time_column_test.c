#include "ingest/files/time_column.h"

#include "base/time_text.h"
#include "support/check.h"

/* The times of `cells`, or the error; then any warning. */
static char *read_times(ReadOptions options, const char *header, const char *cells) {
    g_auto(GStrv) texts = g_strsplit(cells, "|", -1);
    size_t count = g_strv_length(texts);
    g_autoptr(Notices) notices = notices_new(NULL, NULL);
    g_autoptr(TimeColumn) column =
        time_column_new("input", header, texts[0], texts[count > 1], &options, notices);
    g_autofree TimeMs *marks = g_new0(TimeMs, count);
    g_autoptr(GError) error = NULL;
    for (size_t i = 0; i < count && time_column_read(column, texts[i], i + 2, &marks[i], &error);) {
        i++;
    }
    if (error || !time_column_settle(column, &error)) {
        return g_strdup(error->message);
    }
    time_column_resolve(column, marks, count, sizeof *marks);
    GString *result = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *time = instant_format_in(marks[i], NULL, "%Y-%m-%d %H:%M|");
        g_string_append(result, time);
    }
    g_string_append(result, notices_warning_count(notices) ? notices_warning(notices, 0) : "$");
    return g_string_free(result, false);
}

static void assert_times(ReadOptions options, const char *header, const char *cells,
                         const char *expected) {
    g_autofree char *result = read_times(options, header, cells);
    assert_contains(result, expected);
}

static const ReadOptions DEFAULTS = {0};

TEST(a_later_row_shows_the_order_of_day_and_month) {
    assert_times(DEFAULTS, "t", "12/03/2026 23:00|13/03/2026 00:00", "2026-03-12 23:00|2026-03-13");
    assert_times(DEFAULTS, "t", "03.12.2026 23:00|03.13.2026 00:00", "2026-03-12 23:00|2026-03-13");
    assert_times(DEFAULTS, "t", "13/03/2026|03/14/2026", "input:3: \"03/14/2026\" is no date");
}

TEST(neighbouring_days_show_it_with_a_warning) {
    assert_times(
        DEFAULTS, "t", "3/1/2026 23:00|3/2/2026 0:00",
        "2026-03-01 23:00|2026-03-02 00:00|input: the dates are read with the month first");
}

TEST(one_day_needs_the_option) {
    const char *cells = "02/03/2026 09:00|02/03/2026 09:01";
    assert_times(DEFAULTS, "t", cells, "input:2: \"02/03/2026 09:00\" may have the day or");
    assert_times((ReadOptions){.date_order = DATE_ORDER_MONTH_FIRST}, "t", cells,
                 "2026-02-03 09:01|$");
}

TEST(the_repeated_hour_is_placed_by_the_order_of_the_rows) {
    g_autoptr(GTimeZone) zone = g_time_zone_new_identifier("CET-1CEST,M3.5.0,M10.5.0/3");
    ReadOptions options = {.zone = zone};
    assert_times(options, "t",
                 "2026-10-25 02:00|2026-10-25 02:30|2026-10-25 02:00|2026-10-25 02:30",
                 "00:00|2026-10-25 00:30|2026-10-25 01:00|2026-10-25 01:30|$");
    assert_times(options, "t",
                 "2026-10-25 03:00|2026-10-25 02:00|2026-10-25 02:00|2026-10-25 01:00",
                 "02:00|2026-10-25 01:00|2026-10-25 00:00|2026-10-24 23:00|$");
    assert_times(options, "t", "2026-03-29 02:30", "is --timezone right?");
}

TEST(the_header_may_name_the_zone) {
    assert_times(DEFAULTS, "Time (UTC+02:00)", "2026-03-02 11:00", "2026-03-02 09:00|$");
}

TEST(numbers_are_unix_time_serial_dates_or_counts) {
    assert_times(DEFAULTS, "t", "1,772,442,000|1772442060000", "09:00|2026-03-02 09:01|$");
    assert_times(DEFAULTS, "t", "46083.375|46083.5", "2026-03-02 09:00|2026-03-02 12:00|input:");
    assert_times(DEFAULTS, "time (min)", "0|5", "1970-01-01 00:05|input: the times are small");
    assert_times(DEFAULTS, "t", "1772442000|1772442060|17724", "input:4: \"17724\" is not a date");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_later_row_shows_the_order_of_day_and_month),
        cmocka_unit_test(neighbouring_days_show_it_with_a_warning),
        cmocka_unit_test(one_day_needs_the_option),
        cmocka_unit_test(the_repeated_hour_is_placed_by_the_order_of_the_rows),
        cmocka_unit_test(the_header_may_name_the_zone),
        cmocka_unit_test(numbers_are_unix_time_serial_dates_or_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
