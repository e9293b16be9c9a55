#include "engine/series/timeline.h"

#include "support/check.h"

static void follow(Timeline *timeline, TimeMs own_step, const TimeMs *times, size_t count) {
    g_autofree Sample *samples = g_new0(Sample, count);
    for (size_t i = 0; i < count; i++) {
        samples[i].time = times[i];
    }
    timeline_follow(timeline, (Samples){samples, count}, own_step);
}

static void assert_epochs(Timeline *timeline, TimeRange keep, const char *expected) {
    g_autoptr(GArray) starts = timeline_epochs(timeline, keep, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < starts->len; i++) {
        g_string_append_printf(text, "%d ", (int)g_array_index(starts, TimeMs, i));
    }
    assert_string_equal(g_strchomp(text->str), expected);
}

TEST(a_finer_step_wins_if_it_is_regular_and_not_far_finer) {
    StepVote usual = {{MINUTE_MS, true}, 10000};
    assert_int_equal(timeline_choose_step((StepVote[]){usual, {{15000, true}, 90}}, 2), 15000);
    assert_int_equal(timeline_choose_step((StepVote[]){usual, {{15000, false}, 90}}, 2), MINUTE_MS);
    assert_int_equal(timeline_choose_step((StepVote[]){usual, {{1000, true}, 90}}, 2), MINUTE_MS);
    assert_int_equal(timeline_choose_step((StepVote[]){usual, {{55000, true}, 90}}, 2), MINUTE_MS);
    assert_int_equal(timeline_choose_step((StepVote[]){{{0, false}, 1}}, 1), 0);
}

TEST(own_times_survive_and_only_short_gaps_are_filled) {
    g_autoptr(Timeline) timeline = timeline_new(100);
    follow(timeline, 100, (TimeMs[]){7, 109, 405, 90033, 90133}, 5);
    assert_epochs(timeline, (TimeRange){0}, "7 109 209 309 405 90033 90133");
}

TEST(a_series_at_another_phase_adds_no_epochs) {
    g_autoptr(Timeline) timeline = timeline_new(100);
    follow(timeline, 100, (TimeMs[]){980, 1080}, 2);
    follow(timeline, 100, (TimeMs[]){1000, 1100, 1200}, 3);
    assert_epochs(timeline, (TimeRange){0}, "1000 1100 1200");
}

TEST(ranges_extend_the_grid_or_start_their_own) {
    g_autoptr(Timeline) timeline = timeline_new(100);
    follow(timeline, 100, (TimeMs[]){1030, 1130}, 2);
    timeline_cover(timeline, (TimeRange){900, 1240});
    timeline_cover(timeline, (TimeRange){50077, 50101});
    assert_epochs(timeline, (TimeRange){0}, "830 930 1030 1130 1230 50000 50100");
    assert_epochs(timeline, (TimeRange){1100, 1200}, "1030 1130");
}

TEST(a_coarse_sample_gets_all_its_epochs) {
    g_autoptr(Timeline) timeline = timeline_new(100);
    follow(timeline, 300, (TimeMs[]){0, 300}, 2);
    assert_epochs(timeline, (TimeRange){0}, "0 100 200 300 400 500");
}

TEST(too_many_epochs_are_refused) {
    g_autoptr(Timeline) timeline = timeline_new(1);
    timeline_cover(timeline, (TimeRange){0, 365 * DAY_MS});
    g_autoptr(GError) error = NULL;
    assert_null(timeline_epochs(timeline, (TimeRange){0}, &error));
    assert_error_says(error, "--step");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_finer_step_wins_if_it_is_regular_and_not_far_finer),
        cmocka_unit_test(own_times_survive_and_only_short_gaps_are_filled),
        cmocka_unit_test(a_series_at_another_phase_adds_no_epochs),
        cmocka_unit_test(ranges_extend_the_grid_or_start_their_own),
        cmocka_unit_test(a_coarse_sample_gets_all_its_epochs),
        cmocka_unit_test(too_many_epochs_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
