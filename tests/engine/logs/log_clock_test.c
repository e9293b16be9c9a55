#include "engine/logs/log_clock.h"

#include "base/time_text.h"
#include "support/logs.h"

static void assert_reads(LogClock *clock, const char *text, const char *expected) {
    g_autofree char *line = g_strconcat(text, " rest", NULL);
    /* The second time, it is remembered. */
    for (int round = 0; round < 2; round++) {
        Slice rest = slice_of(line);
        g_autofree char *time = instant_format(log_clock_take(clock, &rest));
        assert_string_equal(time, expected);
        assert_slice(rest, " rest");
    }
}

TEST(the_usual_spellings) {
    static const char *const spellings[] = {
        "2026-03-02T09:05:07.123456Z", "2026-03-02 09:05:07,123",  "2026-03-02T10:05:07+01:00",
        "2026/03/02 09:05:07",         "Mar  2 09:05:07",          "Mon Mar 02 09:05:07.5 2026",
        "02/Mar/2026:04:05:07 -0500",  "02 Mar 2026 09:05:07.123", "260302 090507",
        "0302 09:05:07.000123",        "03-02 09:05:07.869",       "20260302-9:5:7:119",
        "26/03/02 09:05:07",           "02.03.2026 09:05:07",      "03/02/2026 09:05:07 AM"};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        assert_reads(&(LogClock){.reference = MORNING_MS}, spellings[i], "2026-03-02T09:05:07Z");
    }
}

TEST(a_remembered_minute_is_not_trusted_with_another_zone) {
    LogClock clock = {.reference = MORNING_MS};
    assert_reads(&clock, "2026-03-02T09:05:07", "2026-03-02T09:05:07Z");
    assert_reads(&clock, "2026-03-02T09:05:08+01:00", "2026-03-02T08:05:08Z");
    assert_reads(&clock, "2026-03-02T09:05:09.5+02:00", "2026-03-02T07:05:09Z");
}

TEST(a_missing_year_is_the_latest_that_is_not_ahead) {
    LogClock clock = {.reference = MORNING_MS};
    assert_reads(&clock, "Dec 31 23:59:59", "2025-12-31T23:59:59Z");
    assert_reads(&clock, "Jan  1 00:00:00", "2026-01-01T00:00:00Z");
    assert_reads(&clock, "Feb 29 00:00:00", "2024-02-29T00:00:00Z");
}

TEST(a_repeated_hour_follows_the_line_before) {
    g_autoptr(GTimeZone) berlin = time_zone_parse("Europe/Berlin", NULL);
    LogClock clock = {.zone = berlin, .reference = MORNING_MS};
    assert_reads(&clock, "2025-10-26 02:59:00", "2025-10-26T00:59:00Z");
    assert_reads(&clock, "2025-10-26 02:01:00", "2025-10-26T01:01:00Z");
}

TEST(an_ambiguous_date_is_a_guess_unless_the_user_or_the_log_says) {
    LogClock guessing = {.reference = MORNING_MS};
    assert_reads(&guessing, "02/03/2026 09:00:00", "2026-03-02T09:00:00Z");
    assert_int_equal(guessing.guessed, MORNING_MS);
    LogClock told = {.order = DATE_ORDER_MONTH_FIRST, .reference = MORNING_MS};
    assert_reads(&told, "02/03/2026 09:00:00", "2026-02-03T09:00:00Z");
    LogClock shown = {.reference = MORNING_MS};
    assert_reads(&shown, "01/31/2026 09:00:00", "2026-01-31T09:00:00Z");
    assert_reads(&shown, "02/03/2026 09:00:00", "2026-02-03T09:00:00Z");
    assert_int_equal(told.guessed + shown.guessed, NO_TIME);
}

TEST(what_is_no_time) {
    static const char *const texts[] = {"2026-03-02", "2026-02-30 09:00:00", "12345", "", "May I"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        assert_int_equal(log_clock_read(&(LogClock){0}, slice_of(texts[i])), NO_TIME);
    }
}

TEST(unix_time_in_any_unit) {
    static const char *const texts[] = {"1772442000.25", "1772442000999", "1772442000000000001"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        assert_int_equal(log_time_from_unix(slice_of(texts[i])), MORNING_MS);
    }
}

TEST(an_offset_counts_after_a_time_without_one) {
    LogClock clock = {0};
    assert_int_equal(log_clock_read(&clock, slice_of("2026-03-02 09:00:00")), MORNING_MS);
    assert_int_equal(log_clock_read(&clock, slice_of("2026-03-02 09:00:00 +0200")),
                     MORNING_MS - 2 * HOUR_MS);
}

TEST(a_zone_may_be_named) {
    static const char *const spellings[] = {
        "2026-03-02 17:05:07.123 SGT",   "2026-03-02 17:05:07 HKT",
        "2026-03-02 10:05:07 BST",       "2026-03-02 19:35:07 ACDT",
        "Mon Mar  2 22:05:07 NZDT 2026", "02-Mar-2026 10:05:07 Europe/Berlin"};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        assert_reads(&(LogClock){.reference = MORNING_MS}, spellings[i], "2026-03-02T09:05:07Z");
    }
    assert_int_equal(log_clock_read(&(LogClock){0}, slice_of("2026-03-02 09:00:00 est sshd")),
                     MORNING_MS);
}

TEST(the_given_zone_says_what_a_name_of_several_meanings_is) {
    static const char *const cases[][3] = {
        {"Asia/Kolkata", "2026-03-02 14:35:07 IST", ""},
        {"Asia/Jerusalem", "2026-03-02 11:05:07 IST", ""},
        {"+08:00", "2026-03-02 17:05:07 CST", ""},
        {"America/Chicago", "2026-03-02 03:05:07 CST", ""},
        {"Asia/Manila", "2026-03-02 17:05:07 PST", ""},
        {"Europe/Berlin", "2026-03-02 09:05:07 CST", "CST"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GTimeZone) zone = time_zone_parse(cases[i][0], NULL);
        LogClock clock = {.zone = zone, .reference = MORNING_MS};
        assert_reads(&clock, cases[i][1], "2026-03-02T09:05:07Z");
        assert_string_equal(clock.unknown_zone, cases[i][2]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_usual_spellings),
        cmocka_unit_test(a_remembered_minute_is_not_trusted_with_another_zone),
        cmocka_unit_test(a_missing_year_is_the_latest_that_is_not_ahead),
        cmocka_unit_test(a_repeated_hour_follows_the_line_before),
        cmocka_unit_test(an_ambiguous_date_is_a_guess_unless_the_user_or_the_log_says),
        cmocka_unit_test(what_is_no_time),
        cmocka_unit_test(unix_time_in_any_unit),
        cmocka_unit_test(an_offset_counts_after_a_time_without_one),
        cmocka_unit_test(a_zone_may_be_named),
        cmocka_unit_test(the_given_zone_says_what_a_name_of_several_meanings_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
