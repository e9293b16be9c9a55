#include "engine/sensors/sensor.h"

#include "support/check.h"
#include "support/scene.h"

/* What the sensor reports of the disk, if a model of that accuracy attributes it. */
static double disk_score(const char *row, double accuracy, const char *learned_on) {
    g_auto(Scene) scene = SCENE("", row);
    g_auto(SceneSensed) sensed = scene_sense(&scene);
    g_autoptr(GArray) series = g_array_new(false, false, sizeof(SeriesAttribution));
    g_array_append_vals(
        series, &(SeriesAttribution){0, ATTRIBUTION_ATTRIBUTED, NULL, accuracy, learned_on}, 1);
    SensorInput input = {.observations = scene.observations,
                         .graph = scene.graph,
                         .shifts = sensed.shifts,
                         .attributions = &(Attributions){.series = series}};
    g_auto(Readings) readings = readings_new();
    ensemble_sense(&input, &readings);
    assert_int_equal(readings.evidence->len, readings.table->rows->len);
    return readings.table->rows->len ? evidence_row(readings.table, 0)->surprise : 0;
}

TEST(an_earlier_model_vouches_for_a_small_move_by_its_accuracy) {
    assert_near(disk_score("db_disk_busy 20 22", 1, "east"), 8, 1e-9);
    assert_near(disk_score("db_disk_busy 20 22", 0.85, "east"), SCORE_NOTABLE, 1e-9);
}

TEST(a_model_of_this_window_says_nothing_and_neither_does_a_move_for_the_better) {
    assert_near(disk_score("db_disk_busy 20 22", 1, NULL), 0, 0);
    assert_near(disk_score("db_disk_busy 20 2", 1, "east"), 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_earlier_model_vouches_for_a_small_move_by_its_accuracy),
        cmocka_unit_test(
            a_model_of_this_window_says_nothing_and_neither_does_a_move_for_the_better),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
