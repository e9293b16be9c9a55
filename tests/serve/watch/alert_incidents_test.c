#include "serve/watch/alert_incidents.h"

#include "store/alerts.h"
#include "support/check.h"
#include "support/watched_story.h"

#define CONFIG "slo: " STORY_SLO "\nnotify: {url: 'http://127.0.0.1:1'}\n"

/* `end` is 0 while it fires. */
static void alert_send(const WatchedStory *watched, char *name, int start, int end) {
    Alert alert = {name, name, .time = {STORY_TIME(start), end ? STORY_TIME(end) : 0}};
    sql_begin(watched->store, SQL_WRITE);
    alert_receive(watched->store, "default", &alert, STORY_TIME(watched->epoch));
    assert_true(sql_end(watched->store, NULL));
}

static guint alerts_count(const WatchedStory *watched, size_t incident) {
    uint64_t id = watched_story_incident_id(watched, incident);
    sql_begin(watched->store, SQL_READ);
    g_autoptr(GArray) alerts = alerts_read_of(watched->store, id);
    assert_true(sql_end(watched->store, NULL));
    return alerts->len;
}

TEST(alerts_join_the_incident_of_the_slo_even_if_they_come_first) {
    g_autoptr(WatchedStory) watched = watched_story_new("60. 10D 10.", CONFIG);
    watched_story_leap(watched, 60);
    alert_send(watched, "Early", 60, 0);
    watched_story_leap(watched, 60);
    watched_story_run(watched, 66);
    alert_send(watched, "Early", 60, 0);
    alert_send(watched, "Late", 65, 0);
    watched_story_run(watched, 80);
    assert_string_equal(watched_story_incidents(watched), "60..70 fault db");
    assert_int_equal(alerts_count(watched, 0), 2);
    assert_string_equal(watched_story_take_events(watched), "opened db; resolved db");
}

TEST(an_alert_that_no_slo_explains_opens_an_incident_until_it_is_resolved) {
    g_autoptr(WatchedStory) watched = watched_story_new("60. 12M 10.", CONFIG);
    watched_story_leap(watched, 63);
    alert_send(watched, "CacheFull", 63, 0);
    watched_story_run(watched, 72);
    assert_string_equal(watched_story_incidents(watched), "60..72 fault cache, open");
    alert_send(watched, "CacheFull", 63, 72);
    alert_send(watched, "CacheFull", 63, 0); /* a repeat that was held up */
    watched_story_run(watched, 80);
    assert_string_equal(watched_story_incidents(watched), "60..72 fault cache");
    assert_string_equal(watched_story_take_events(watched), "opened cache; resolved cache");
}

TEST(an_alert_around_which_nothing_moved_is_kept_without_a_message) {
    g_autoptr(WatchedStory) watched = watched_story_new("80.", CONFIG);
    watched_story_leap(watched, 63);
    alert_send(watched, "Spurious", 60, 66);
    watched_story_run(watched, 80);
    assert_string_equal(watched_story_incidents(watched), "57..66 none");
    assert_string_equal(watched_story_take_events(watched), "");
}

TEST(an_alert_that_always_fires_does_not_swallow_a_later_incident) {
    g_autoptr(WatchedStory) watched = watched_story_new("200. 10D 10.", CONFIG);
    watched_story_leap(watched, 60);
    alert_send(watched, "Watchdog", 60, 0);
    watched_story_leap(watched, 61);
    watched_story_leap(watched, 200);
    alert_send(watched, "Slow", 202, 0);
    watched_story_run(watched, 220);
    assert_string_equal(watched_story_incidents(watched), "57..120 none, open; 200..210 fault db");
    assert_int_equal(alerts_count(watched, 1), 1);
    assert_string_equal(watched_story_take_events(watched), "opened db; resolved db");
}

TEST(an_alert_that_has_fired_for_hours_does_not_hold_up_a_later_incident) {
    g_autoptr(WatchedStory) watched = watched_story_new("60. 60M 100. 10D", CONFIG);
    watched_story_leap(watched, 63);
    alert_send(watched, "CacheFull", 63, 0);
    watched_story_leap(watched, 130);
    assert_string_equal(watched_story_take_events(watched), "opened cache");
    watched_story_leap(watched, 220);
    watched_story_run(watched, 223);
    assert_string_equal(watched_story_take_events(watched), "opened db");
}

TEST(an_alert_that_fires_anew_has_ended_even_if_that_was_never_told) {
    g_autoptr(WatchedStory) watched = watched_story_new("60. 12M 10.", CONFIG);
    watched_story_leap(watched, 63);
    alert_send(watched, "CacheFull", 63, 0);
    watched_story_run(watched, 72);
    alert_send(watched, "CacheFull", 68, 0);
    alert_send(watched, "CacheFull", 68, 72);
    watched_story_run(watched, 80);
    assert_string_equal(watched_story_take_events(watched), "opened cache; resolved cache");
}

TEST(an_alert_joins_the_incident_of_an_slo_before_that_of_another_alert) {
    g_autoptr(WatchedStory) watched = watched_story_new("80. 10D", CONFIG);
    watched_story_leap(watched, 60);
    alert_send(watched, "Watchdog", 60, 0);
    watched_story_leap(watched, 61);
    watched_story_leap(watched, 85);
    alert_send(watched, "Slow", 84, 0);
    watched_story_run(watched, 86);
    assert_int_equal(alerts_count(watched, 1), 1);
}

TEST(in_catching_up_an_alert_waits_for_the_data_of_its_time) {
    g_autoptr(WatchedStory) watched =
        watched_story_new("60. 40C 100. 10D", CONFIG "serve: {window: 1h}\n");
    watched_story_leap(watched, 50);
    alert_send(watched, "Slow", 203, 0);
    watched_story_leap(watched, 210);
    assert_string_equal(watched_story_incidents(watched),
                        "60..100 fault api; 200..210 fault db, open");
    assert_int_equal(alerts_count(watched, 1), 1);
}

TEST(an_alert_that_waited_to_fire_opens_its_incident_at_the_onset) {
    for (int wait = 5; wait <= 60; wait += 11) {
        g_autoptr(WatchedStory) watched = watched_story_new("100. 80M", CONFIG);
        watched_story_leap(watched, 100 + wait);
        alert_send(watched, "CacheFull", 100 + wait, 0);
        watched_story_run(watched, 103 + wait);
        g_autofree char *expected = g_strdup_printf("100..%d fault cache, open", 103 + wait);
        assert_string_equal(watched_story_incidents(watched), expected);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(alerts_join_the_incident_of_the_slo_even_if_they_come_first),
        cmocka_unit_test(an_alert_that_no_slo_explains_opens_an_incident_until_it_is_resolved),
        cmocka_unit_test(an_alert_around_which_nothing_moved_is_kept_without_a_message),
        cmocka_unit_test(an_alert_that_always_fires_does_not_swallow_a_later_incident),
        cmocka_unit_test(an_alert_that_has_fired_for_hours_does_not_hold_up_a_later_incident),
        cmocka_unit_test(an_alert_that_fires_anew_has_ended_even_if_that_was_never_told),
        cmocka_unit_test(an_alert_joins_the_incident_of_an_slo_before_that_of_another_alert),
        cmocka_unit_test(in_catching_up_an_alert_waits_for_the_data_of_its_time),
        cmocka_unit_test(an_alert_that_waited_to_fire_opens_its_incident_at_the_onset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
