#include "engine/sensors/correlation.h"

#include <math.h>

#include "support/check.h"
#include "support/scene.h"

static double residual_of(const Scene *scene, const char *name) {
    g_auto(SceneSensed) sensed = scene_sense(scene);
    size_t series = scene_series(scene, name);
    g_autofree double *residuals = correlation_residuals(&sensed.input, (IndexList){&series, 1});
    return residuals[0];
}

TEST(only_the_series_that_left_the_others_has_a_residual) {
    g_auto(Scene) scene =
        SCENE("", "db_disk_reads 40 60", "db_queries 100", "db_cpu 20", "web_cpu 9");
    scene_swing(&scene, "*");
    assert_true(residual_of(&scene, "db_disk_reads") > 5);
    assert_near(residual_of(&scene, "db_cpu"), 0, 0.5);
}

TEST(series_that_fall_together_have_none) {
    g_auto(Scene) scene = SCENE("", "db_disk_reads 40 8", "db_queries 100 20", "db_cpu 20 4");
    scene_swing(&scene, "*");
    assert_near(residual_of(&scene, "db_disk_reads"), 0, 0.5);
}

TEST(a_series_without_partners_is_not_judged) {
    g_auto(Scene) scene = SCENE("", "db_disk_reads 40 90", "web_requests 100", "web_cpu 9");
    scene_swing(&scene, "web_*");
    assert_true(isnan(residual_of(&scene, "db_disk_reads")));
}

TEST(violations_are_counted_for_both_series_of_each_fit_pair) {
    g_auto(Scene) scene =
        SCENE("", "db_disk_reads 40 90", "db_queries 100", "db_cpu 20", "idle 5 50");
    scene_swing(&scene, "db_*");
    g_auto(SceneSensed) sensed = scene_sense(&scene);
    for (int screened = 0; screened < 2; screened++) {
        g_auto(Violations) violations = violations_count(&sensed.input, screened);
        assert_int_equal(violations.pairs, screened ? 3 : 6);
        assert_int_equal(violations.fit, 3);
        assert_int_equal(violations.violated, 2);
        assert_memory_equal(violations.per_series, ((size_t[]){2, 1, 1, 0}), 4 * sizeof(size_t));
    }
}

TEST(without_an_expert_a_resource_is_held_to_its_components_load) {
    g_auto(Scene) scene = SCENE("web>db", "web_requests 100", "web_cpu 20", "db_queries 300",
                                "db_disk_reads 40 58", "web_latency 1 9", "db_latency 0.5 8");
    scene_swing(&scene, "*");
    g_auto(SceneSensed) sensed = scene_sense(&scene);
    assert_true(sensed.shifts[scene_series(&scene, "db_disk_reads")].score < SCORE_NOTABLE);
    assert_true(scene_surprise(&scene, "db", SIGNAL_DISK) > 5);
    g_autoptr(Diagnosis) diagnosis = scene_diagnose(&scene, NULL);
    assert_string_equal(g_array_index(diagnosis->suspects, Suspect, 0).part, "disk");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_series_that_left_the_others_has_a_residual),
        cmocka_unit_test(series_that_fall_together_have_none),
        cmocka_unit_test(a_series_without_partners_is_not_judged),
        cmocka_unit_test(violations_are_counted_for_both_series_of_each_fit_pair),
        cmocka_unit_test(without_an_expert_a_resource_is_held_to_its_components_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
