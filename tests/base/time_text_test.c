#include "base/time_text.h"

#include "support/check.h"

#define NOON INT64_C(1772452800000)

TEST(reads_durations_and_writes_them_back) {
    const struct {
        const char *typed;
        TimeMs length;
        const char *written;
    } cases[] = {{"90s", 90000, "1 min 30 s"},
                 {"1h30m", 5400000, "1 h 30 min"},
                 {"1.5 hours", 5400000, "1 h 30 min"},
                 {"250ms", 250, "250 ms"},
                 {"1w", 7 * DAY_MS, "7 d"},
                 {"0", 0, "0 s"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        TimeMs length;
        assert_true(duration_parse(cases[i].typed, &length, NULL));
        assert_int_equal(length, cases[i].length);
        g_autofree char *written = duration_format(length);
        assert_string_equal(written, cases[i].written);
        assert_true(duration_parse(written, &length, NULL));
        assert_int_equal(length, cases[i].length);
    }
}

TEST(refuses_what_is_no_duration) {
    const char *texts[] = {"", "90", "h", "-5m", "5MB", "1e300s", "5M", "1h30"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(GError) error = NULL;
        TimeMs length;
        assert_false(duration_parse(texts[i], &length, &error));
        assert_error_says(error, "is not a duration");
    }
}

TEST(reads_ranges) {
    g_autoptr(GTimeZone) zone = time_zone_parse("UTC+2", NULL);
    const TimeContext context = {.now = NOON + 2 * HOUR_MS, .zone = zone};
    const char *texts[] = {"-2h..now",
                           "now-2h .. now",
                           "1772452800..1772460000",
                           "2026-03-02T12:00Z..+2h",
                           "2026-03-02 14:00..2026-03-02 16:00",
                           "2026-03-02 14:00..16:00:00",
                           "2026-03-02T12:00Z..14:00",
                           "2026-03-02T07:00:00-05:00..09:00",
                           "2026-03-02 14:00..14:00Z"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        TimeRange range;
        assert_true(time_range_parse(texts[i], &context, &range, NULL));
        assert_int_equal(range.start, NOON);
        assert_int_equal(range.end, context.now);
    }
}

TEST(says_what_is_wrong_with_a_range) {
    const char *cases[][2] = {{"-2h", "START..END"},
                              {"now..-2h", "must end after"},
                              {"1/2/2026..now", "--date-order"},
                              {"-2h..13:00", "is not a time"},
                              {"..now", "is not a time"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        TimeRange range;
        assert_false(time_range_parse(cases[i][0], &(TimeContext){.now = NOON}, &range, &error));
        assert_error_says(error, cases[i][1]);
    }
    assert_null(time_zone_parse("Mars/Olympus", NULL));
}

TEST(writes_rfc_3339) {
    g_autofree char *whole = instant_format(NOON);
    g_autofree char *early = instant_format(-750);
    assert_string_equal(whole, "2026-03-02T12:00:00Z");
    assert_string_equal(early, "1969-12-31T23:59:59.250Z");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_durations_and_writes_them_back),
        cmocka_unit_test(refuses_what_is_no_duration),
        cmocka_unit_test(reads_ranges),
        cmocka_unit_test(says_what_is_wrong_with_a_range),
        cmocka_unit_test(writes_rfc_3339),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
