#include "engine/sensors/sensor.h"

#include "base/names.h"
#include "support/check.h"
#include "support/scene.h"

TEST(only_a_move_for_the_worse_counts) {
    g_auto(Scene) scene =
        SCENE("", "db_cpu 50 10", "db_disk_free_bytes 1e9 1e6", "db_latency 5 50");
    assert_true(scene_surprise(&scene, "db", SIGNAL_CPU) < SCORE_NOTABLE);
    assert_true(scene_surprise(&scene, "db", SIGNAL_DISK) > 8);
    assert_true(scene_surprise(&scene, "db", SIGNAL_LATENCY) > 8);
    assert_true(isnan(scene_surprise(&scene, "db", SIGNAL_MEMORY)));
}

TEST(growth_in_step_with_the_load_is_allowed_for) {
    g_auto(Scene) scene = SCENE("", "web_requests 100 200", "web_cpu 20 40", "db_cpu 5 90");
    assert_true(scene_surprise(&scene, "web", SIGNAL_CPU) < SCORE_NOTABLE);
    assert_true(scene_surprise(&scene, "db", SIGNAL_CPU) > 8);
}

TEST(a_burst_that_the_baseline_had_too_is_no_news) {
    g_auto(Scene) scene = SCENE("", "db_cpu 10 30");
    scene_set(&scene, "db_cpu", 20, 65, 30);
    assert_true(scene_surprise(&scene, "db", SIGNAL_CPU) < SCORE_NOTABLE);
}

TEST(a_bursty_series_does_not_mask_its_neighbour) {
    g_auto(Scene) scene = SCENE("", "db_disk_flushes 0", "db_disk_busy 15 90");
    scene_set(&scene, "db_disk_flushes", 20, 65, 500);
    assert_true(scene_surprise(&scene, "db", SIGNAL_DISK) > 50);
}

static EvidenceRow row_of(const Scene *scene, const char *component, Signal signal) {
    g_autoptr(Diagnosis) diagnosis = scene_diagnose(scene, NULL);
    EvidenceRow row = *evidence_table_find(diagnosis->table, name_intern(component), signal);
    row.series = row.metric = NULL;
    return row;
}

TEST(a_row_has_its_size_and_its_onset) {
    g_auto(Scene) scene =
        SCENE("", "db_cpu_percent 20", "db_disk_read_bytes_per_second 1000 20000");
    scene_set(&scene, "db_cpu_percent", SCENE_ONSET + 4, SCENE_RECOVERY, 60);
    assert_near(row_of(&scene, "db", SIGNAL_CPU).size, (60.0 - 20) / (100 - 20), 0.03);
    assert_near(row_of(&scene, "db", SIGNAL_CPU).onset, 4 * 60, 0);
    assert_near(row_of(&scene, "db", SIGNAL_DISK).size, 0, 0.03);
}

TEST(a_level_that_came_before_the_incident_is_no_surprise) {
    g_auto(Scene) scene = SCENE("", "db_cpu 20 90", "web_latency 1 9");
    scene_set(&scene, "db_cpu", SCENE_ONSET - 40, SCENE_ONSET, 90);
    assert_true(row_of(&scene, "db", SIGNAL_CPU).surprise < SCORE_NOTABLE);
}

TEST(a_first_burst_is_not_rare_among_many_series_that_had_one) {
    g_autoptr(GPtrArray) rows = g_ptr_array_new_null_terminated(0, g_free, true);
    g_ptr_array_add(rows, g_strdup("db_cpu 10 30"));
    for (size_t i = 0; i < 20; i++) {
        g_ptr_array_add(rows, g_strdup_printf("s%zu_cpu 10", i));
    }
    g_auto(Scene) scene = scene_new("", (const char *const *)rows->pdata);
    assert_true(row_of(&scene, "db", SIGNAL_CPU).rarity > SCORE_PLAIN);
    for (size_t i = 0; i < 20; i++) {
        g_autofree char *name = g_strdup_printf("s%zu_cpu", i);
        scene_set(&scene, name, 8 * i, 8 * i + 20, 30);
    }
    assert_true(row_of(&scene, "db", SIGNAL_CPU).surprise > SCORE_PLAIN);
    assert_true(row_of(&scene, "db", SIGNAL_CPU).rarity < SCORE_PLAIN);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_move_for_the_worse_counts),
        cmocka_unit_test(growth_in_step_with_the_load_is_allowed_for),
        cmocka_unit_test(a_burst_that_the_baseline_had_too_is_no_news),
        cmocka_unit_test(a_bursty_series_does_not_mask_its_neighbour),
        cmocka_unit_test(a_row_has_its_size_and_its_onset),
        cmocka_unit_test(a_level_that_came_before_the_incident_is_no_surprise),
        cmocka_unit_test(a_first_burst_is_not_rare_among_many_series_that_had_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
