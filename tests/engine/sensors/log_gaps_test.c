#include "engine/sensors/log_gaps.h"

#include "support/logs.h"

enum { ONSET = 1800, END = 2400, LAST = 3000 }; /* seconds */

/* Of web, which logs throughout, and db, which logs in the incident, outside it, or both.
 * `expected` is NULL for no warning. */
static void assert_warns(bool inside, bool outside, const char *expected) {
    g_autoptr(GString) web = g_string_new(NULL);
    g_autoptr(GString) db = g_string_new(NULL);
    for (int second = 0; second < LAST; second += 2) {
        log_append(web, second, "INFO served");
        if (second >= ONSET && second < END ? inside : outside) {
            log_append(db, second, "ERROR disk is full");
        }
    }
    g_autoptr(Loaded) loaded =
        load_files(NULL, (const char *[]){"web.log", web->str, "db.log", db->str, NULL});
    TimeRange time = {MORNING_MS + ONSET * SECOND_MS, MORNING_MS + END * SECOND_MS};
    g_auto(EpochSet) baseline =
        epoch_set_in_range(loaded->observations->frame, (TimeRange){MORNING_MS, time.start});
    g_autoptr(Notices) notices = notices_new(NULL, NULL);
    log_gaps_warn(
        &(SensorInput){.observations = loaded->observations, .time = time, .baseline = &baseline},
        notices);
    assert_int_equal(notices_warning_count(notices), expected != NULL);
    if (expected) {
        assert_contains(notices_warning(notices, 0), expected);
    }
}

TEST(an_error_log_that_starts_with_the_incident_is_quoted) {
    assert_warns(true, false, "\"disk is full\" came 300 times");
}

TEST(a_log_that_pauses_for_the_incident_is_named) {
    assert_warns(false, true, "the logs of db lack the incident");
}

TEST(whole_logs_need_no_warning) {
    assert_warns(true, true, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_error_log_that_starts_with_the_incident_is_quoted),
        cmocka_unit_test(a_log_that_pauses_for_the_incident_is_named),
        cmocka_unit_test(whole_logs_need_no_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
