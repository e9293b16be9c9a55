#include "ingest/files/time_mismatch.h"

#include "support/logs.h"

/* In minutes from the metrics' start. */
static void append_lines(GString *log, const char *component, int start, int end) {
    for (int minute = start; minute <= end; minute++) {
        log_append(log, minute * 60, "host %s[1]: tick", component);
    }
}

/* `expected` is NULL for no warning. */
static void assert_log_warns(const GString *log, int metrics_end, bool zone_given,
                             const char *expected) {
    g_autoptr(Notices) notices = notices_new(NULL, NULL);
    g_autoptr(LogDigest) digest = digest_of(NULL, log->str);
    time_mismatch_warn(digest, (TimeRange){MORNING_MS, MORNING_MS + metrics_end * MINUTE_MS},
                       zone_given, notices);
    assert_int_equal(notices_warning_count(notices), expected != NULL);
    if (expected) {
        assert_contains(notices_warning(notices, 0), expected);
    }
}

static void assert_warns(int metrics_end, int logs_start, int logs_end, const char *expected) {
    g_autoptr(GString) log = g_string_new(NULL);
    append_lines(log, "db", logs_start, logs_end);
    assert_log_warns(log, metrics_end, false, expected);
}

TEST(whole_hours_suggest_a_zone) {
    assert_warns(60, 481, 539, "--timezone +08:00; if the metrics' are, --timezone -08:00");
    assert_warns(60, -300, -240, "5 hours behind");
    assert_warns(1440, 120, 1560, "2 hours ahead");
}

TEST(a_part_of_the_metrics_time_is_fine) {
    assert_warns(1440, 120, 180, NULL);
    assert_warns(60, -600, 62, NULL);
}

TEST(days_apart_is_said_too) {
    assert_warns(60, 5000, 5060, "no time in common");
}

TEST(a_zone_that_was_given_is_not_suggested_again) {
    g_autoptr(GString) log = g_string_new(NULL);
    append_lines(log, "db", 120, 180);
    assert_log_warns(log, 60, true, "a timezone under logs in the config");
}

TEST(a_log_in_another_zone_than_the_rest_is_named) {
    g_autoptr(GString) web = g_string_new(NULL);
    g_autoptr(GString) db = g_string_new(NULL);
    append_lines(web, "web", 0, 1);
    append_lines(db, "db", 120, 121);
    g_autoptr(Loaded) loaded =
        load_files(NULL, (const char *[]){"m.csv", "time,a\n1772442000,1\n1772442060,2\n",
                                          "web.log", web->str, "db.log", db->str, NULL});
    assert_contains(loaded->warnings, "the logs of db seem to be 2 hours ahead");
    assert_null(strstr(loaded->warnings, "web"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whole_hours_suggest_a_zone),
        cmocka_unit_test(a_part_of_the_metrics_time_is_fine),
        cmocka_unit_test(days_apart_is_said_too),
        cmocka_unit_test(a_zone_that_was_given_is_not_suggested_again),
        cmocka_unit_test(a_log_in_another_zone_than_the_rest_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
