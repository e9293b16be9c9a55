/* What comes late, grows, or is too many to interpret in every epoch. */
#include "serve/watch/watcher.h"

#include <stdio.h>

#include "store/alerts.h"
#include "store/changes.h"
#include "store/incidents.h"
#include "support/check.h"
#include "support/watched_story.h"

#define TOLD "slo: " STORY_SLO "\nnotify: {url: 'http://127.0.0.1:1'}\n"

static void text_append(const WatchedStory *watched, const char *file, const char *text) {
    FILE *stream = fopen(scratch_path(watched->scratch, file), "a");
    fputs(text, stream);
    fclose(stream);
}

/* As OpenMetrics: the story's series whose names have `part`, or lack it, in some epochs. */
static void lines_append(const WatchedStory *watched, const char *file, const char *part, bool with,
                         char plot, int first, int end) {
    for (int epoch = first; epoch < end; epoch++) {
        g_autoptr(GString) text = g_string_new(NULL);
        story_expose(text, plot, epoch);
        g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
        for (char **line = lines; **line; line++) {
            g_autofree char *timed =
                g_strdup_printf("%s %" G_GINT64_FORMAT "\n", *line, STORY_TIME(epoch) / SECOND_MS);
            text_append(watched, file, (strstr(*line, part) != NULL) == with ? timed : "");
        }
    }
}

static char plot_of(int epoch) {
    return epoch >= 60 && epoch < 70 ? 'D' : '.';
}

static void story_append(const WatchedStory *watched, const char *file, const char *part, bool with,
                         int first, int end) {
    for (int epoch = MAX(first, 0); epoch < end; epoch++) {
        lines_append(watched, file, part, with, plot_of(epoch), epoch, epoch + 1);
    }
}

TEST(an_slo_whose_samples_are_always_late_finds_the_same_incident) {
    static const int lags[] = {2, 30};
    for (size_t i = 0; i < G_N_ELEMENTS(lags); i++) {
        g_autoptr(WatchedStory) watched = watched_story_new(NULL, "inputs: [a.om, b.om]\n" TOLD);
        story_append(watched, "a.om", "web_latency", false, 0, 55);
        story_append(watched, "b.om", "web_latency", true, 0, 55 - lags[i]);
        for (int epoch = 55; epoch < 110; epoch++) {
            watched_story_leap(watched, epoch);
            story_append(watched, "a.om", "web_latency", false, epoch, epoch + 1);
            story_append(watched, "b.om", "web_latency", true, epoch - lags[i],
                         epoch + 1 - lags[i]);
        }
        assert_string_equal(watched_story_incidents(watched), "60..70 fault db");
        assert_string_equal(watched_story_take_events(watched), "opened db; resolved db");
    }
}

TEST(a_hole_that_is_filled_reveals_an_incident_before_an_open_one) {
    g_autoptr(WatchedStory) watched = watched_story_new(NULL, "inputs: a.om\n" TOLD);
    story_append(watched, "a.om", "", true, 0, 55);
    story_append(watched, "a.om", "", true, 75, 100);
    lines_append(watched, "a.om", "", true, 'C', 100, 105);
    watched_story_leap(watched, 105);
    assert_string_equal(watched_story_take_events(watched), "opened api");
    story_append(watched, "a.om", "", true, 55, 75);
    watched_story_leap(watched, 105);
    assert_string_equal(watched_story_incidents(watched),
                        "100..105 fault api, open; 60..70 fault db");
    assert_string_equal(watched_story_take_events(watched), "resolved db");
}

TEST(late_evidence_and_a_late_deploy_correct_a_closed_incident_without_a_message) {
    g_autoptr(WatchedStory) watched = watched_story_new(NULL, "inputs: a.om\n" TOLD);
    story_append(watched, "a.om", "db_", false, 0, 90);
    watched_story_leap(watched, 90);
    assert_null(strstr(watched_story_incidents(watched), "fault db"));
    watched_story_take_events(watched);
    story_append(watched, "a.om", "db_", true, 0, 90);
    watched_story_leap(watched, 90);
    assert_string_equal(watched_story_incidents(watched), "60..70 fault db");

    g_autoptr(GArray) changes = changes_new();
    changes_add(changes, (Change){{STORY_TIME(59), STORY_TIME(59)}, "db", CHANGE_DEPLOY, "v2"});
    assert_true(store_save_changes(watched->store, DEFAULT_INSTANCE, changes, NULL));
    watched_story_leap(watched, 90);
    g_autoptr(Diagnosis) stored =
        store_load_incident(watched->store, watched_story_incident_id(watched, 0), NULL);
    assert_int_equal(stored->changes->len, 1);
    assert_string_equal(watched_story_take_events(watched), "");
}

static float value_at(const WatchedStory *watched, const char *name, int epoch) {
    const Frame *frame = watcher_snapshot(watched->watcher)->observations->frame;
    size_t series = 0;
    assert_true(frame_find_series(frame, name, &series));
    return frame_get(frame, series, frame_epoch_from(frame, STORY_TIME(epoch)));
}

static void row_append(const WatchedStory *watched, int epoch, const char *cells) {
    g_autofree char *row =
        g_strdup_printf("%" G_GINT64_FORMAT ",%s", STORY_TIME(epoch) / SECOND_MS, cells);
    text_append(watched, "a.csv", row);
}

TEST(a_growing_table_is_followed_and_half_a_row_is_not_read) {
    g_autoptr(WatchedStory) watched = watched_story_new(NULL, "inputs: a.csv\nslo: wait < 1s\n");
    text_append(watched, "a.csv", "time,wait,jobs_total\n");
    for (int epoch = 0; epoch < 30; epoch++) {
        g_autofree char *whole = g_strdup_printf("200 ms,%d\n", 6000 + 60 * epoch);
        row_append(watched, epoch, epoch < 29 ? whole : "200 ms,77");
    }
    watched_story_leap(watched, 30);
    text_append(watched, "a.csv", "40\n");
    row_append(watched, 30, "0.3 s,78");
    watched_story_leap(watched, 31);
    assert_int_equal(watcher_progress(watched->watcher).progress, STORY_TIME(30));
    assert_near(value_at(watched, "jobs_total", 29), 1, 0);

    /* A row in the middle that could not be read shows that it is not. */
    FILE *stream = fopen(scratch_path(watched->scratch, "a.csv"), "r+");
    fseek(stream, 400, SEEK_SET);
    fputs("\"x\"y", stream);
    fclose(stream);
    text_append(watched, "a.csv", "60\n");
    watched_story_leap(watched, 31);
    assert_near(value_at(watched, "jobs_total", 30), 2, 0);
    assert_near(value_at(watched, "wait", 30) / value_at(watched, "wait", 29), 1.5, 1e-6);
}

TEST(a_table_that_cannot_be_read_does_not_stop_another) {
    g_autoptr(WatchedStory) watched = watched_story_new(NULL, "inputs: [a.csv, b.om]\n" TOLD);
    text_append(watched, "a.csv", "time,x\n");
    for (int epoch = 0; epoch < 300; epoch++) {
        row_append(watched, epoch, epoch < 299 ? "1\n" : "3 apples\n");
    }
    story_append(watched, "b.om", "", true, 0, 70);
    g_autoptr(GError) error = NULL;
    assert_false(watcher_advance(watched->watcher, STORY_TIME(71), NULL, &error));
    assert_error_says(error, "3 apples");
    assert_string_equal(watched_story_incidents(watched), "60..70 fault db, open");
}

/* With so many more series that it learns only now and then. */
static WatchedStory *watched_story_of_many(const char *story, const char *yaml) {
    enum { MORE_SERIES = 3000 };
    WatchedStory *watched = watched_story_new(story, yaml);
    g_autofree char *narrow = story_csv(story);
    g_auto(GStrv) lines = g_strsplit(narrow, "\n", -1);
    g_autoptr(GString) text = g_string_new(NULL);
    for (int line = 0; lines[line] && *lines[line]; line++) {
        g_string_append(text, lines[line]);
        for (int i = 0; i < MORE_SERIES; i++) {
            g_string_append_printf(text, line ? ",1" : ",cache_slot%d", i);
        }
        g_string_append_c(text, '\n');
    }
    scratch_write(watched->scratch, "metrics.csv", text->str);
    return watched;
}

TEST(the_slos_series_alone_find_what_all_do_in_the_same_epoch) {
    static const char story[] = "72. 2? 7. 5D 25.";
    static const char *const configs[] = {TOLD "serve: {window: 1h}\n",
                                          "slo: web_latency_seconds\nserve: {window: 1h}\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(configs); i++) {
        g_autoptr(WatchedStory) many = watched_story_of_many(story, configs[i]);
        g_autoptr(WatchedStory) few = watched_story_new(story, configs[i]);
        int partial = 0;
        for (int epoch = 62; epoch <= 111; epoch++) {
            watched_story_leap(many, epoch);
            watched_story_leap(few, epoch);
            assert_string_equal(watched_story_incidents(many), watched_story_incidents(few));
            assert_int_equal(watcher_progress(many->watcher).fresh_until,
                             watcher_progress(few->watcher).fresh_until);
            const Snapshot *snapshot = watcher_snapshot(many->watcher);
            assert_int_equal(snapshot->series_count, 3010);
            partial += frame_series_count(snapshot->observations->frame) == 1;
        }
        assert_string_equal(watched_story_incidents(many), "81..86 fault db");
        assert_in_range(partial, 22, 30);
    }
}

TEST(an_alert_and_a_question_get_all_the_series_at_once) {
    g_autoptr(WatchedStory) watched =
        watched_story_of_many("66. 14M", TOLD "serve: {window: 1h}\n");
    watched_story_leap(watched, 70);
    watched_story_run(watched, 72);
    assert_int_equal(watcher_snapshot(watched->watcher)->scope, SCOPE_OBJECTIVES);
    g_autoptr(Snapshot) whole =
        snapshot_widen(watcher_snapshot(watched->watcher), watched->store, NULL);
    assert_int_equal(frame_series_count(whole->observations->frame), 3010);
    Alert alert = {.fingerprint = "1", .name = "CacheFull", .time.start = STORY_TIME(68)};
    sql_begin(watched->store, SQL_WRITE);
    alert_receive(watched->store, DEFAULT_INSTANCE, &alert, STORY_TIME(72));
    assert_true(sql_end(watched->store, NULL));
    watched_story_leap(watched, 72);
    assert_contains(watched_story_incidents(watched), "fault cache");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_slo_whose_samples_are_always_late_finds_the_same_incident),
        cmocka_unit_test(a_hole_that_is_filled_reveals_an_incident_before_an_open_one),
        cmocka_unit_test(
            late_evidence_and_a_late_deploy_correct_a_closed_incident_without_a_message),
        cmocka_unit_test(a_growing_table_is_followed_and_half_a_row_is_not_read),
        cmocka_unit_test(a_table_that_cannot_be_read_does_not_stop_another),
        cmocka_unit_test(the_slos_series_alone_find_what_all_do_in_the_same_epoch),
        cmocka_unit_test(an_alert_and_a_question_get_all_the_series_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
