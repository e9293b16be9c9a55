#include "engine/sensors/sensor.h"

#include "support/check.h"
#include "support/scene.h"

static Reading reading_of(const Scene *scene, const char *component, Signal signal) {
    g_auto(SceneSensed) sensed = scene_sense(scene);
    return sensed.readings.of[scene_component(scene, component)][signal];
}

TEST(only_a_move_for_the_worse_counts) {
    g_auto(Scene) scene =
        SCENE("", "db_cpu 50 10", "db_disk_free_bytes 1e9 1e6", "db_latency 5 50");
    assert_true(reading_of(&scene, "db", SIGNAL_CPU).measured);
    assert_true(reading_of(&scene, "db", SIGNAL_CPU).score < SCORE_NOTABLE);
    assert_true(reading_of(&scene, "db", SIGNAL_DISK).score > 8);
    assert_true(reading_of(&scene, "db", SIGNAL_LATENCY).score > 8);
    assert_false(reading_of(&scene, "db", SIGNAL_MEMORY).measured);
}

TEST(growth_in_step_with_the_load_is_allowed_for) {
    g_auto(Scene) scene = SCENE("", "web_requests 100 200", "web_cpu 20 40", "db_cpu 5 90");
    assert_true(reading_of(&scene, "web", SIGNAL_CPU).score > 8);
    assert_true(reading_of(&scene, "web", SIGNAL_CPU).beyond_load < SCORE_NOTABLE);
    assert_true(reading_of(&scene, "db", SIGNAL_CPU).beyond_load > 8);
}

TEST(a_burst_that_the_baseline_had_too_is_no_news) {
    g_auto(Scene) scene = SCENE("", "db_cpu 10 30");
    scene_set(&scene, "db_cpu", 20, 65, 30);
    assert_true(reading_of(&scene, "db", SIGNAL_CPU).score < SCORE_NOTABLE);
}

TEST(a_bursty_series_does_not_mask_its_neighbour) {
    g_auto(Scene) scene = SCENE("", "db_disk_flushes 0", "db_disk_busy 15 90");
    scene_set(&scene, "db_disk_flushes", 20, 65, 500);
    assert_true(reading_of(&scene, "db", SIGNAL_DISK).score > 50);
}

TEST(against_a_stale_baseline_only_what_stands_out_counts) {
    g_auto(Scene) scene = SCENE("", "a_memory 10 20", "b_memory 10 20", "c_memory 10 20",
                                "d_memory 10 20", "e_memory 10 300");
    assert_true(reading_of(&scene, "a", SIGNAL_MEMORY).score < SCORE_NOTABLE);
    assert_true(reading_of(&scene, "e", SIGNAL_MEMORY).score > 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_move_for_the_worse_counts),
        cmocka_unit_test(growth_in_step_with_the_load_is_allowed_for),
        cmocka_unit_test(a_burst_that_the_baseline_had_too_is_no_news),
        cmocka_unit_test(a_bursty_series_does_not_mask_its_neighbour),
        cmocka_unit_test(against_a_stale_baseline_only_what_stands_out_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
