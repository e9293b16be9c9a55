#include "serve/watch/retention.h"

#include "base/id.h"
#include "store/tracked_incidents.h"
#include "support/check.h"
#include "support/watched_story.h"

#define TOLD "slo: " STORY_SLO "\nnotify: {url: 'http://127.0.0.1:1'}\n"

enum { YEAR_EPOCHS = 365 * 24 * 60 };

/* As a watcher of a server does, which judges up to the clock whether there is data or not. */
static void progress_leap(WatchedStory *watched, int epoch) {
    TimeRange window = {STORY_TIME(epoch - 60), STORY_TIME(epoch)};
    const Snapshot *snapshot = &(Snapshot){.config = watched->config, .window = window};
    sql_begin(watched->store, SQL_WRITE);
    retention_advance(snapshot, progress_read(watched->store, "default"), window.start,
                      watched->store);
    progress_write(watched->store, "default", window.end);
    assert_true(sql_end(watched->store, NULL));
}

TEST(a_clock_a_year_ahead_removes_nothing_and_is_got_over) {
    g_autoptr(WatchedStory) watched = watched_story_new("60. 10D 30. 5C", TOLD);
    watched_story_leap(watched, 90);
    progress_leap(watched, YEAR_EPOCHS);
    watched_story_restart(watched);
    watched_story_leap(watched, YEAR_EPOCHS);
    assert_string_equal(watched_story_incidents(watched), "60..70 fault db");
    assert_string_equal(watched_story_take_events(watched), "resolved db");
    watched_story_leap(watched, 105);
    assert_string_equal(watched_story_incidents(watched),
                        "60..70 fault db; 100..105 fault api, open");
}

TEST(a_clock_behind_the_data_is_an_error) {
    g_autoptr(WatchedStory) watched = watched_story_new("200.", TOLD);
    watched_story_leap(watched, 200);
    g_autoptr(GError) error = NULL;
    assert_false(watcher_advance(watched->watcher, STORY_TIME(100), NULL, &error));
    assert_error_says(error, "the clock is behind");
}

TEST(what_retention_removes_is_logged) {
    g_autoptr(WatchedStory) watched =
        watched_story_new("60. 10D 200.", TOLD "serve: {retention: 2h}\n");
    watched_story_leap(watched, 130);
    g_autofree char *id =
        g_strndup(id_text(watched_story_incident_id(watched, 0)).digits, ID_DIGITS);
    watched_story_leap(watched, 270);
    assert_string_equal(watched_story_incidents(watched), "");
    assert_contains(notices_warning(watched->notices, 0), id);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_clock_a_year_ahead_removes_nothing_and_is_got_over),
        cmocka_unit_test(a_clock_behind_the_data_is_an_error),
        cmocka_unit_test(what_retention_removes_is_logged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
