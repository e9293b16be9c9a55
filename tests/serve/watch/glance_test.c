#include "serve/watch/glance.h"

#include "store/alerts.h"
#include "support/check.h"
#include "support/vigil.h"

#define YAML "slo: " STORY_SLO "\nserve: {window: 1h}\n"

/* With enough further series for a glance, one of them a counter that stops in epoch 50. */
static Vigil *vigil_of_many(const char *story, const char *yaml) {
    Vigil *vigil = vigil_new(story, yaml);
    g_autofree char *narrow = story_csv(story);
    g_auto(GStrv) lines = g_strsplit(narrow, "\n", -1);
    g_autoptr(GString) text = g_string_new(NULL);
    for (int line = 0; lines[line] && *lines[line]; line++) {
        g_string_append(text, lines[line]);
        for (int i = 0; line == 0 && i < GLANCE_LEAST_SERIES; i++) {
            g_string_append_printf(text, ",cache_slot%d", i);
        }
        for (int i = 0; line > 0 && i < GLANCE_LEAST_SERIES; i++) {
            g_string_append(text, ",1");
        }
        g_string_append_printf(text, line ? ",%d\n" : ",api_jobs_total\n", 60 * MIN(line, 50));
    }
    scratch_write(vigil->scratch, "metrics.csv", text->str);
    return vigil;
}

static bool has_glanced(const Vigil *vigil) {
    return watcher_outlook(vigil->watcher)->whole != NULL;
}

/* The same SLO's states, epoch by epoch, and the same incidents. */
static void assert_alike(const Vigil *many, const Vigil *few) {
    const Outlook *a = watcher_outlook(many->watcher);
    const Outlook *b = watcher_outlook(few->watcher);
    size_t count = frame_epoch_count(b->observations->frame);
    assert_int_equal(frame_epoch_count(a->observations->frame), count);
    assert_int_equal(outlook_span(a).start, outlook_span(b).start);
    assert_memory_equal(g_array_index(a->slos, LiveSlo, 0).states,
                        g_array_index(b->slos, LiveSlo, 0).states, count * sizeof(EpochState));
    assert_string_equal(vigil_incidents(many), vigil_incidents(few));
    assert_int_equal(watcher_progress(many->watcher).fresh_until,
                     watcher_progress(few->watcher).fresh_until);
}

TEST(glances_find_what_whole_windows_do_in_the_same_epoch) {
    static const char story[] = "72. 2? 7. 12D 30.";
    static const char *const configs[] = {YAML, "slo: web_latency_seconds\nserve: {window: 1h}\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(configs); i++) {
        g_autoptr(Vigil) many = vigil_of_many(story, configs[i]);
        g_autoptr(Vigil) few = vigil_new(story, configs[i]);
        int glances[3] = {0}; /* before, in and after the incident */
        for (int epoch = 62; epoch <= 123; epoch += epoch > 84 && epoch < 105 ? 5 : 1) {
            vigil_leap(many, epoch);
            vigil_leap(few, epoch);
            assert_alike(many, few);
            assert_false(has_glanced(few));
            glances[(epoch > 81) + (epoch > 100)] += has_glanced(many);
        }
        assert_string_equal(vigil_incidents(many), "81..93 fault db");
        assert_in_range(glances[0], 12, 17);
        assert_int_equal(glances[1], 0);
        assert_true(glances[2] > 0);
        assert_int_equal(watcher_progress(many->watcher).epochs, 123);
    }
}

TEST(a_glance_assembles_a_few_epochs_and_is_never_diagnosed) {
    g_autoptr(Vigil) vigil = vigil_of_many("80.", YAML);
    vigil_leap(vigil, 70);
    vigil_run(vigil, 72);
    const Outlook *glance = watcher_outlook(vigil->watcher);
    assert_int_equal(frame_series_count(glance->observations->frame), 1);
    assert_int_equal(frame_epoch_count(glance->recent->frame), 13);
    assert_int_equal(frame_series_count(glance->recent->frame),
                     frame_series_count(outlook_whole(glance)->observations->frame));
    const Frame *recent = glance->recent->frame;
    const Frame *whole = outlook_whole(glance)->observations->frame;
    size_t stopped = frame_series_count(whole) - 1;
    assert_int_equal(frame_series(whole, stopped)->kind, SERIES_COUNTER);
    assert_true(frame_get(recent, stopped, 12) == 0 ||
                !glance_reads_alike(frame_series(recent, stopped), frame_series(whole, stopped)));
    assert_false(outlook_covers(glance, (TimeRange){STORY_TIME(60), STORY_TIME(65)}));
}

TEST(an_alert_gets_a_whole_window_at_once) {
    g_autoptr(Vigil) vigil = vigil_of_many("66. 14M", YAML);
    vigil_leap(vigil, 70);
    vigil_run(vigil, 72);
    assert_true(has_glanced(vigil));
    Alert alert = {.fingerprint = "1", .name = "CacheFull", .time.start = STORY_TIME(68)};
    sql_begin(vigil->store, SQL_WRITE);
    alert_receive(vigil->store, DEFAULT_INSTANCE, &alert, STORY_TIME(72));
    assert_true(sql_end(vigil->store, NULL));
    vigil_leap(vigil, 72);
    assert_contains(vigil_incidents(vigil), "fault cache");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(glances_find_what_whole_windows_do_in_the_same_epoch),
        cmocka_unit_test(a_glance_assembles_a_few_epochs_and_is_never_diagnosed),
        cmocka_unit_test(an_alert_gets_a_whole_window_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
