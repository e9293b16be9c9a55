#include "serve/watch/watcher.h"

#include "store/accuracy.h"
#include "store/annotations.h"
#include "store/incidents.h"
#include "store/models.h"
#include "support/check.h"
#include "support/watched_story.h"

#define SLO "slo: " STORY_SLO "\n"
#define TOLD SLO "notify: {url: 'http://127.0.0.1:1'}\n"

TEST(an_incident_opens_grows_and_closes_under_one_id) {
    g_autoptr(WatchedStory) watched = watched_story_new("60. 10D 20.", TOLD);
    watched_story_leap(watched, 58);
    watched_story_run(watched, 62);
    assert_string_equal(watched_story_incidents(watched), "");
    watched_story_run(watched, 63);
    assert_string_equal(watched_story_incidents(watched), "60..63 fault db, open");
    assert_string_equal(watched_story_take_events(watched), "opened db");
    uint64_t id = watched_story_incident_id(watched, 0);
    watched_story_run(watched, 75);
    assert_string_equal(watched_story_incidents(watched), "60..70 fault db, open");
    assert_string_equal(watched_story_take_events(watched), "");
    watched_story_run(watched, 76);
    assert_string_equal(watched_story_incidents(watched), "60..70 fault db");
    watched_story_run(watched, 90);
    assert_string_equal(watched_story_take_events(watched), "resolved db");
    assert_int_equal(watched_story_incident_id(watched, 0), id);
    assert_int_equal(watcher_progress(watched->watcher).epochs, 90);
}

TEST(missing_data_never_closes_an_incident) {
    g_autoptr(WatchedStory) watched = watched_story_new("60. 5D 100? 5D 10.", TOLD);
    watched_story_leap(watched, 65);
    watched_story_leap(watched, 160);
    assert_string_equal(watched_story_incidents(watched), "60..65 fault db, open");
    assert_int_equal(watcher_progress(watched->watcher).fresh_until, STORY_TIME(65));
    watched_story_run(watched, 180);
    assert_string_equal(watched_story_incidents(watched), "60..170 fault db");
    assert_string_equal(watched_story_take_events(watched), "opened db; resolved db");
}

TEST(an_outage_longer_than_the_window_closes_none_either) {
    g_autoptr(WatchedStory) watched =
        watched_story_new("40. 5D 400? 10.", SLO "serve: {window: 1h}\n");
    watched_story_leap(watched, 45);
    watched_story_leap(watched, 447);
    assert_string_equal(watched_story_incidents(watched), "40..45 fault db, open");
    watched_story_run(watched, 455);
    assert_string_equal(watched_story_incidents(watched), "40..45 fault db");
}

TEST(an_incident_that_outlasts_the_window_stays_one_and_keeps_its_cause) {
    g_autoptr(WatchedStory) watched =
        watched_story_new("40. 250D 10.", TOLD "serve: {window: 1h}\n");
    for (int epoch = 45; epoch <= 300; epoch += 15) {
        watched_story_leap(watched, epoch);
    }
    assert_string_equal(watched_story_incidents(watched), "40..290 fault db");
    assert_string_equal(watched_story_take_events(watched), "opened db; resolved db");
}

#define HOUR_WINDOW "serve: {window: 1h}\n"

/* The limit holds the story's series for somewhat more than the window. It is set once the watcher
 * has begun, or the story's file, which holds the future too, could not be read. */
static void cramped_restart(WatchedStory *watched) {
    watched->config->memory_limit = 0;
    watched_story_restart(watched);
    watched->config->memory_limit = (size_t)16 * 1024;
}

TEST(a_window_that_is_held_back_gives_way_to_the_memory_limit) {
    const struct {
        int leap;
        bool restarts;
    } rounds[] = {{1, false}, {7, true}, {55, true}};
    for (size_t i = 0; i < G_N_ELEMENTS(rounds); i++) {
        g_autoptr(WatchedStory) watched =
            watched_story_new("60. 120D 70. 10C 10.", TOLD HOUR_WINDOW);
        cramped_restart(watched);
        watched_story_leap(watched, 58);
        while (watched->epoch < 270) {
            watched_story_leap(watched, MIN(270, watched->epoch + rounds[i].leap));
            if (rounds[i].restarts) {
                cramped_restart(watched);
            }
        }
        assert_string_equal(watched_story_incidents(watched),
                            "60..180 fault db; 250..260 fault api");
        assert_contains(watched_story_take_events(watched), "opened db; resolved db");
        bool was_cut = false;
        for (size_t n = 0; n < notices_warning_count(watched->notices); n++) {
            was_cut |= g_str_equal(notices_warning(watched->notices, n), INGESTER_BASELINE_CUT);
        }
        assert_true(was_cut);
    }
}

TEST(a_window_that_never_fits_is_refused_with_advice_for_a_service) {
    g_autoptr(WatchedStory) watched = watched_story_new("200.", SLO HOUR_WINDOW);
    cramped_restart(watched);
    watched_story_leap(watched, 190);
    watched->config->serve.window_ms = 3 * HOUR_MS;
    cramped_restart(watched);
    g_autoptr(GError) error = NULL;
    assert_false(watcher_advance(watched->watcher, STORY_TIME(200), NULL, &error));
    assert_error_says(error, "shorten window under serve");
}

TEST(sleeps_and_restarts_at_any_moment_change_nothing) {
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    for (int round = 0; round < 6; round++) {
        g_autoptr(WatchedStory) watched = watched_story_new(
            "60. 8D 3. 4D 70. 2D 40. 12C 60. 9D 32.", SLO "serve: {window: 100min}\n");
        while (watched->epoch < 300) {
            int leap = g_rand_int_range(random, 1, 8 << round);
            watched_story_leap(watched, MIN(300, watched->epoch + leap));
            if (g_rand_boolean(random)) {
                watched_story_restart(watched);
            }
        }
        assert_string_equal(watched_story_incidents(watched),
                            "60..75 fault db; 187..199 fault api; 259..268 fault db");
    }
}

TEST(catching_up_tells_of_what_is_recent_and_not_of_history) {
    g_autoptr(WatchedStory) watched = watched_story_new("60. 10C 200. 10D 20.", TOLD);
    watched_story_leap(watched, 50);
    watched_story_restart(watched);
    watched_story_leap(watched, 300);
    assert_string_equal(watched_story_incidents(watched), "60..70 fault api; 270..280 fault db");
    assert_string_equal(watched_story_take_events(watched), "resolved db");
}

TEST(what_is_too_old_to_catch_up_on_is_skipped_with_a_warning) {
    g_autoptr(WatchedStory) watched =
        watched_story_new("60. 10C 200. 10D 20.", SLO "serve: {catch_up: 2h}\n");
    watched_story_leap(watched, 50);
    watched_story_leap(watched, 300);
    assert_string_equal(watched_story_incidents(watched), "270..280 fault db");
    assert_contains(notices_warning(watched->notices, 0), "too long ago to catch up on");
}

TEST(retention_spares_what_is_annotated) {
    g_autoptr(WatchedStory) watched =
        watched_story_new("60. 10D 30. 10C 200. 5D", SLO "serve: {retention: 2h}\n");
    watched_story_leap(watched, 130);
    assert_string_equal(watched_story_incidents(watched), "60..70 fault db; 100..110 fault api");
    assert_true(store_annotate(watched->store, watched_story_incident_id(watched, 1),
                               &(Annotation){.note = "kept"}, NULL, NULL));
    watched_story_leap(watched, 315);
    assert_string_equal(watched_story_incidents(watched),
                        "100..110 fault api; 310..315 fault db, open");
}

/* Of the predictions in the third hour. */
static Confusion last_hour_learn(bool restarts) {
    g_autoptr(WatchedStory) watched = watched_story_new("60. 30D 60. 10D 20.", SLO);
    watched_story_leap(watched, 130);
    g_autoptr(Ensemble) models = store_load_models(watched->store, "default", false, NULL);
    assert_true(ensemble_size(models) > 0);
    if (restarts) {
        watched_story_restart(watched);
    }
    watched_story_leap(watched, 180);
    sql_begin(watched->store, SQL_READ);
    g_autoptr(GArray) periods = accuracy_read(watched->store, "default", 10);
    assert_true(sql_end(watched->store, NULL));
    assert_int_equal(periods->len, 3);
    return g_array_index(periods, Period, 2).confusion;
}

TEST(each_epoch_is_learned_once_and_a_restart_forgets_nothing) {
    Confusion unbroken = last_hour_learn(false);
    Confusion restarted = last_hour_learn(true);
    assert_int_equal(restarted.epochs[HEALTHY], 50);
    assert_int_equal(restarted.epochs[VIOLATING], 10);
    assert_true(unbroken.alarms[VIOLATING] > 0);
    assert_true(restarted.alarms[VIOLATING] >= unbroken.alarms[VIOLATING]);
    assert_true(restarted.alarms[HEALTHY] <= unbroken.alarms[HEALTHY]);
}

TEST(an_incident_does_not_count_its_epochs_twice_in_a_models_record) {
    g_autoptr(WatchedStory) watched = watched_story_new("60. 30D 60. 10D 20.", SLO);
    for (int epoch = 60; epoch <= 150; epoch += 30) {
        watched_story_leap(watched, epoch);
    }
    g_autoptr(Ensemble) before = store_load_models(watched->store, "default", false, NULL);
    watched_story_leap(watched, 180);
    g_autoptr(Ensemble) after = store_load_models(watched->store, "default", false, NULL);
    size_t compared = 0;
    for (size_t i = 0; i < ensemble_size(before); i++) {
        for (size_t j = 0; j < ensemble_size(after); j++) {
            const EnsembleMember *was = ensemble_member(before, i);
            const EnsembleMember *is = ensemble_member(after, j);
            if (was->id == is->id) {
                assert_in_range(is->trust.epochs[VIOLATING] - was->trust.epochs[VIOLATING], 0, 10);
                assert_in_range(is->trust.epochs[HEALTHY] - was->trust.epochs[HEALTHY], 0, 20);
                compared++;
            }
        }
    }
    assert_true(compared > 0);
}

TEST(an_slo_that_cannot_be_judged_does_not_stop_the_others) {
    g_autoptr(WatchedStory) watched =
        watched_story_new("60. 5D", "slo: ['absent < 1', '" STORY_SLO "']\n");
    watched_story_leap(watched, 65);
    assert_string_equal(watched_story_incidents(watched), "60..65 fault db, open");
    assert_contains(notices_warning(watched->notices, 0), "absent");
}

TEST(a_second_watcher_of_one_instance_is_told_and_doubles_nothing) {
    g_autoptr(WatchedStory) watched = watched_story_new("60. 10D 20.", SLO);
    g_autoptr(Watcher) second = watcher_new(watched->config, NULL, NULL, NULL);
    watched_story_leap(watched, 65);
    g_autoptr(GError) error = NULL;
    assert_false(watcher_advance(second, STORY_TIME(66), NULL, &error));
    assert_error_says(error, "another culprit watches");
    assert_string_equal(watched_story_incidents(watched), "60..65 fault db, open");
}

TEST(a_learned_bound_holds_while_its_incident_is_open) {
    g_autoptr(WatchedStory) watched =
        watched_story_new("60. 400D 8. 5D", "slo: web_latency_seconds\nserve: {window: 1h}\n"
                                            "notify: {url: 'http://127.0.0.1:1'}\n");
    for (int epoch = 55; epoch <= 460; epoch += 15) {
        watched_story_leap(watched, epoch);
        watched_story_restart(watched);
    }
    assert_string_equal(watched_story_incidents(watched), "60..460 fault db, open");
    assert_string_equal(watched_story_take_events(watched), "opened db");
    watched_story_run(watched, 473);
    assert_contains(watched_story_incidents(watched), "60..460 fault db; 468..473");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_incident_opens_grows_and_closes_under_one_id),
        cmocka_unit_test(missing_data_never_closes_an_incident),
        cmocka_unit_test(an_outage_longer_than_the_window_closes_none_either),
        cmocka_unit_test(an_incident_that_outlasts_the_window_stays_one_and_keeps_its_cause),
        cmocka_unit_test(a_window_that_is_held_back_gives_way_to_the_memory_limit),
        cmocka_unit_test(a_window_that_never_fits_is_refused_with_advice_for_a_service),
        cmocka_unit_test(sleeps_and_restarts_at_any_moment_change_nothing),
        cmocka_unit_test(catching_up_tells_of_what_is_recent_and_not_of_history),
        cmocka_unit_test(what_is_too_old_to_catch_up_on_is_skipped_with_a_warning),
        cmocka_unit_test(retention_spares_what_is_annotated),
        cmocka_unit_test(each_epoch_is_learned_once_and_a_restart_forgets_nothing),
        cmocka_unit_test(an_incident_does_not_count_its_epochs_twice_in_a_models_record),
        cmocka_unit_test(an_slo_that_cannot_be_judged_does_not_stop_the_others),
        cmocka_unit_test(a_second_watcher_of_one_instance_is_told_and_doubles_nothing),
        cmocka_unit_test(a_learned_bound_holds_while_its_incident_is_open),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
