#include "serve/receive/pushes.h"

#include <stdio.h>
#include <unistd.h>

#include "serve/receive/push_requests.h"
#include "store/incidents.h"
#include "support/check.h"
#include "support/program.h"
#include "support/watched_story.h"
#include "support/write_builder.h"

#define CONFIG "slo: " STORY_SLO "\nserve: {receive: true, window: 2h}\n"

static PushReceipt request_push(const WatchedStory *watched, const GString *body, int epoch) {
    g_auto(WriteRequest) request = {0};
    assert_true(write_request_read(&request, body->str, body->len, NULL));
    return pushes_take_write(watched->pushes, &request, STORY_TIME(epoch));
}

/* Each epoch in its time. */
static void epochs_push(const WatchedStory *watched, char plot, int first, int end) {
    for (int epoch = first; epoch < end; epoch++) {
        g_autoptr(GString) text = g_string_new(NULL);
        g_autoptr(GString) body = g_string_new(NULL);
        story_expose(text, plot, epoch);
        write_exposition(body, text->str, "", STORY_TIME(epoch) + 7 * SECOND_MS);
        PushReceipt receipt = request_push(watched, body, epoch);
        assert_int_equal(receipt.taken, 10);
    }
}

static Diagnosis *incident_of(const WatchedStory *watched, size_t index) {
    return store_load_incident(watched->store, watched_story_incident_id(watched, index), NULL);
}

TEST(the_step_is_found_and_late_pushes_are_judged) {
    g_autoptr(WatchedStory) watched = watched_story_new(NULL, CONFIG);
    watched_story_leap(watched, 1);
    epochs_push(watched, '.', 0, 60);
    epochs_push(watched, '.', 70, 90);
    watched_story_leap(watched, 90);
    assert_int_equal(watcher_progress(watched->watcher).sources.step_ms, MINUTE_MS);
    assert_int_equal(watcher_progress(watched->watcher).progress, STORY_TIME(90));
    epochs_push(watched, 'D', 60, 70);
    watched_story_leap(watched, 90);
    assert_string_equal(watched_story_incidents(watched), "60..70 fault db");
}

TEST(after_a_restart_an_incident_has_its_baseline_also_from_earlier_days) {
    g_autoptr(WatchedStory) watched = watched_story_new(NULL, CONFIG);
    for (int epoch = 0; epoch < 1560; epoch += 30) {
        epochs_push(watched, '.', epoch, epoch + 30);
        watched_story_leap(watched, epoch + 30);
    }
    watched_story_restart(watched);
    epochs_push(watched, 'D', 1560, 1570);
    watched_story_leap(watched, 1570);
    assert_string_equal(watched_story_incidents(watched), "1560..1570 fault db, open");
    g_autoptr(Diagnosis) incident = incident_of(watched, 0);
    assert_int_equal(incident->baseline.earlier_days, 1);
    assert_in_range(incident->baseline.epoch_count, 100, 200);

    TimeRange yesterday = {STORY_TIME(300), STORY_TIME(310)};
    g_autoptr(Snapshot) past = snapshot_around(watched->config, watched->pushes, yesterday,
                                               STORY_TIME(1570), NULL, watched->store, NULL, NULL);
    assert_int_equal(frame_epoch_count(past->observations->frame), 160);
}

TEST(a_torn_or_damaged_segment_loses_only_what_follows) {
    for (int damage = 0; damage < 2; damage++) {
        g_autoptr(WatchedStory) watched = watched_story_new(NULL, CONFIG);
        epochs_push(watched, '.', 0, 50);
        watched_story_leap(watched, 50);
        FILE *segment =
            fopen(scratch_path(watched->scratch, "store.db-pushed/default/00000001.raw"), "r+");
        fseek(segment, -130, SEEK_END);
        assert_int_equal(
            damage ? fputc('!', segment) != '!' : ftruncate(fileno(segment), ftell(segment)), 0);
        fclose(segment);
        watched_story_restart(watched);
        epochs_push(watched, 'D', 50, 55);
        watched_story_leap(watched, 55);
        assert_string_equal(watched_story_incidents(watched), "50..55 fault db, open");
        assert_int_equal(notices_warning_count(watched->notices), damage);
    }
}

TEST(the_disk_limit_takes_the_oldest_and_spares_the_window) {
    g_autoptr(WatchedStory) watched = watched_story_new(
        NULL, "slo: " STORY_SLO "\nserve: {receive: true, window: 2h, disk_limit: 1KiB}\n");
    for (int epoch = 0; epoch < 600; epoch += 10) {
        epochs_push(watched, '.', epoch, epoch + 10);
        watched_story_leap(watched, epoch + 10);
    }
    assert_false(pushes_have_past(watched->pushes, (TimeRange){0, STORY_TIME(400)}));
    assert_true(pushes_have_past(watched->pushes, (TimeRange){0, STORY_TIME(481)}));
}

static PushReceipt many_push(const WatchedStory *watched, const char *before, int count,
                             int epoch) {
    g_autoptr(GString) body = g_string_new(NULL);
    for (int i = 0; i < count; i++) {
        g_autofree char *name = g_strdup_printf("%s=\"%d-%d\"}", before, epoch, i);
        write_series(body, name, &(Sample){STORY_TIME(epoch), 1}, 1);
    }
    return request_push(watched, body, epoch);
}

static void names_push(const WatchedStory *watched, const char *const *names, int epoch) {
    g_autoptr(GString) body = g_string_new(NULL);
    for (; *names; names++) {
        write_series(body, *names, &(Sample){STORY_TIME(epoch), 1}, 1);
    }
    request_push(watched, body, epoch);
    epochs_push(watched, '.', epoch, epoch + 1);
}

TEST(no_secret_reaches_the_disk_and_a_restart_mixes_up_no_series) {
    const char *const before[] = {"wait{dsn=\"pg://app:hunter1@db\"}",
                                  "quota{user=\"hunter2@a.org\"}", "quota{user=\"hunter3@a.org\"}",
                                  NULL};
    g_autoptr(WatchedStory) watched = watched_story_new(NULL, CONFIG);
    for (int epoch = 0; epoch < 20; epoch++) {
        names_push(watched, before, epoch);
    }
    watched_story_leap(watched, 20);
    watched_story_restart(watched);
    g_auto(Run) found = run_shell(scratch_folder(watched->scratch), 0,
                                  "grep -raoh 'app:[^@]*\\|hunter' store.db* | sort -u; "
                                  "find store.db* -perm /077");
    assert_string_equal(found.out, "app:***\n");
    watched_story_leap(watched, 20);
    for (int epoch = 20; epoch < 25; epoch++) {
        names_push(watched, (const char *[]){before[0], before[2], NULL}, epoch);
    }
    epochs_push(watched, '.', 25, 27);
    watched_story_leap(watched, 27);
    g_autoptr(Snapshot) all = snapshot_around(watched->config, watched->pushes,
                                              (TimeRange){STORY_TIME(20), STORY_TIME(25)},
                                              STORY_TIME(27), NULL, watched->store, NULL, NULL);
    const Frame *frame = all->observations->frame;
    g_autoptr(GString) counts = g_string_new(NULL);
    for (size_t series = 0; series < frame_series_count(frame); series++) {
        const char *mask = strstr(frame_series(frame, series)->name, "***");
        size_t count = 0;
        for (size_t epoch = 0; epoch < frame_epoch_count(frame); epoch++) {
            count += frame_get(frame, series, epoch) == 1;
        }
        if (mask) {
            g_string_append_printf(counts, "%s %zu; ", mask, count);
        }
    }
    assert_string_equal(counts->str, "***@db\"} 25; ***\"} 20; ***2\"} 20; ***3\"} 5; ");
}

TEST(a_label_explosion_leaves_room_for_others_and_is_not_seen) {
    g_autoptr(WatchedStory) watched =
        watched_story_new(NULL, CONFIG "memory_limit: 1MiB\nstep: 1m\n");
    PushReceipt flood = many_push(watched, "hits{job=\"ads\",user", 5000, 0);
    assert_in_range(flood.taken, 100, 500);
    assert_int_equal(flood.dropped[DROP_MEMORY_LIMIT], 5000 - flood.taken);
    assert_int_equal(many_push(watched, "cpu{job=\"ads\",pod", 5, 0).taken, 5);
    epochs_push(watched, '.', 0, 60);
    epochs_push(watched, 'D', 60, 70);
    assert_int_equal(many_push(watched, "hits{job=\"ads\",user", 50, 65).taken, 0);
    watched_story_leap(watched, 70);
    assert_string_equal(watched_story_incidents(watched), "60..70 fault db, open");
    g_autoptr(Diagnosis) incident = incident_of(watched, 0);
    assert_contains(g_array_index(incident->blind_spots, BlindSpot, 0).text,
                    "of the job ads, such as those of hits");
}

TEST(of_many_series_only_the_slos_are_held_between_epochs) {
    enum { MANY = 10000 };
    g_autoptr(WatchedStory) watched = watched_story_new(NULL, CONFIG "step: 1m\n");
    epochs_push(watched, '.', 0, 60);
    epochs_push(watched, 'D', 60, 70);
    assert_int_equal(many_push(watched, "hits{job=\"ads\",user", MANY, 65).taken, MANY);
    watched_story_leap(watched, 70);
    watched_story_leap(watched, 70);
    assert_string_equal(watched_story_incidents(watched), "60..70 fault db, open");
    const Snapshot *held = watcher_snapshot(watched->watcher);
    assert_in_range(frame_series_count(held->observations->frame), 1, 10);
    assert_int_equal(held->series_count, MANY + 10);
    g_autoptr(Snapshot) whole = snapshot_widen(held, watched->store, NULL);
    assert_int_equal(frame_series_count(whole->observations->frame), MANY + 10);
}

TEST(what_cannot_be_placed_is_counted_and_the_rest_is_taken) {
    g_autoptr(WatchedStory) watched =
        watched_story_new(NULL, CONFIG "prometheus: {match: 'zone=~\"a|\"'}\nignore: junk\n");
    epochs_push(watched, '.', 0, 200);
    watched_story_leap(watched, 200);
    g_autoptr(GString) body = g_string_new(NULL);
    Sample samples[] = {{STORY_TIME(10), 1},
                        {STORY_TIME(199), 1},
                        {STORY_TIME(200), write_stale_marker()},
                        {STORY_TIME(300), 1},
                        {0, 1}};
    static const char *const names[] = {"x{zone=\"a\"}", "x{zone=\"b\"}", "junk",
                                        "x{a=\"1\",a=\"2\"}", "x{a=\"\xff\"}"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        write_series(body, names[i], samples, G_N_ELEMENTS(samples));
    }
    PushReceipt receipt = request_push(watched, body, 200);
    assert_int_equal(receipt.taken, 2);
    assert_int_equal(receipt.dropped[DROP_TOO_OLD], 1);
    assert_int_equal(receipt.dropped[DROP_TOO_NEW], 1);
    assert_int_equal(receipt.dropped[DROP_INVALID], 11);
}

TEST(a_backfill_that_outruns_the_watcher_is_deferred_until_it_catches_up) {
    g_autoptr(WatchedStory) watched =
        watched_story_new(NULL, CONFIG "memory_limit: 1MiB\nstep: 1m\n");
    g_autoptr(GString) body = g_string_new(NULL);
    for (int hour = 0; hour < 20000; hour++) {
        write_series(body, "web_latency_seconds", &(Sample){STORY_TIME(64 * hour), 0.2}, 1);
    }
    assert_int_equal(request_push(watched, body, 64 * 20000).deferrals, 1);
    watched_story_leap(watched, 64 * 20000);
    assert_int_equal(request_push(watched, body, 64 * 20000).deferrals, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_step_is_found_and_late_pushes_are_judged),
        cmocka_unit_test(after_a_restart_an_incident_has_its_baseline_also_from_earlier_days),
        cmocka_unit_test(a_torn_or_damaged_segment_loses_only_what_follows),
        cmocka_unit_test(the_disk_limit_takes_the_oldest_and_spares_the_window),
        cmocka_unit_test(a_label_explosion_leaves_room_for_others_and_is_not_seen),
        cmocka_unit_test(of_many_series_only_the_slos_are_held_between_epochs),
        cmocka_unit_test(what_cannot_be_placed_is_counted_and_the_rest_is_taken),
        cmocka_unit_test(a_backfill_that_outruns_the_watcher_is_deferred_until_it_catches_up),
        cmocka_unit_test(no_secret_reaches_the_disk_and_a_restart_mixes_up_no_series),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
