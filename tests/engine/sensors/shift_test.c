#include "engine/sensors/shift.h"

#include <math.h>

#include "support/check.h"
#include "support/scene.h"

static double score_of(const Scene *scene, const char *series) {
    g_auto(SceneSensed) sensed = scene_sense(scene);
    return sensed.shifts[scene_series(scene, series)].score;
}

TEST(a_steady_series_is_scaled_by_a_twentieth_of_its_median) {
    g_auto(Scene) scene = SCENE("", "db_threads 100 200", "db_hits 100 50", "db_rows 100");
    assert_near(score_of(&scene, "db_threads"), 20, 1.5);
    assert_near(score_of(&scene, "db_hits"), -log(0.5) / log(0.95), 1);
    assert_near(score_of(&scene, "db_rows"), 0, 1);
}

TEST(a_stray_spike_moves_nothing_on_either_side) {
    g_auto(Scene) scene = SCENE("", "db_threads 100 200", "db_rows 100");
    scene_set(&scene, "db_threads", 50, 51, 1e9);
    scene_set(&scene, "db_rows", 190, 191, 1e9);
    assert_near(score_of(&scene, "db_threads"), 20, 1.5);
    assert_near(score_of(&scene, "db_rows"), 0, 1);
}

TEST(a_shift_in_part_of_a_long_window_counts) {
    g_auto(Scene) scene = SCENE("", "db_threads 100");
    scene_set(&scene, "db_threads", 180, 191, 400);
    assert_true(score_of(&scene, "db_threads") > 20);
}

TEST(availability_is_judged_by_its_distance_from_whole) {
    g_auto(Scene) scene = SCENE("", "web_availability 0");
    for (size_t epoch = 0; epoch < SCENE_EPOCHS; epoch++) {
        frame_set(scene.observations->frame, 0, epoch, epoch < SCENE_ONSET ? 100.0F : 98.0F);
    }
    assert_near(score_of(&scene, "web_availability"), -2 / 0.05, 1);
}

TEST(leaving_zero_is_clear_and_missing_is_no_score) {
    g_auto(Scene) scene = SCENE("", "db_errors 0 40", "db_rows 5 nan", "db_threads nan 5");
    assert_true(score_of(&scene, "db_errors") > 8);
    assert_true(isnan(score_of(&scene, "db_rows")));
    assert_true(isnan(score_of(&scene, "db_threads")));
}

TEST(a_new_replica_is_judged_by_the_others_baseline) {
    g_auto(Scene) scene =
        SCENE("", "cpu{app=\"db\",pod=\"a\"} 20 nan", "cpu{app=\"db\",pod=\"b\"} nan 20",
              "cpu{app=\"db\",pod=\"c\"} nan 80");
    assert_near(score_of(&scene, "cpu{app=\"db\",pod=\"b\"}"), 0, 1);
    assert_near(score_of(&scene, "cpu{app=\"db\",pod=\"c\"}"), 60, 5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_steady_series_is_scaled_by_a_twentieth_of_its_median),
        cmocka_unit_test(a_stray_spike_moves_nothing_on_either_side),
        cmocka_unit_test(a_shift_in_part_of_a_long_window_counts),
        cmocka_unit_test(availability_is_judged_by_its_distance_from_whole),
        cmocka_unit_test(leaving_zero_is_clear_and_missing_is_no_score),
        cmocka_unit_test(a_new_replica_is_judged_by_the_others_baseline),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
