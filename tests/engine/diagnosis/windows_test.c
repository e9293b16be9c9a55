#include "engine/diagnosis/windows.h"

#include <math.h>

#include "support/check.h"
#include "support/scene.h"

#define MINUTES(first, end) ((TimeRange){(first)*MINUTE_MS, (end)*MINUTE_MS})
#define OBJECTIVES(...) ((const char *const[]){__VA_ARGS__, NULL})

static Windows *find(const Scene *scene, const DiagnoseOptions *options) {
    g_autoptr(GError) error = NULL;
    Windows *windows = windows_find(scene->observations, options, NULL, &error);
    assert_no_error(error);
    return windows;
}

TEST(each_objective_has_its_own_incidents_in_order_of_time) {
    g_auto(Scene) scene = SCENE("", "web_latency 1 9", "web_errors 0");
    scene_set(&scene, "web_errors", 60, 80, 50);
    DiagnoseOptions options = {.objectives = OBJECTIVES("web_latency", "web_errors < 5")};
    g_autoptr(Windows) windows = find(&scene, &options);
    assert_int_equal(windows_count(windows), 2);
    assert_string_equal(windows_at(windows, 0)->text, "web_errors < 5");
    assert_memory_equal(&windows_at(windows, 1)->time, &SCENE_INCIDENT, sizeof(TimeRange));
    g_auto(EpochSet) baseline = windows_baseline(windows, windows_at(windows, 1));
    for (size_t i = 0; i < baseline.count; i++) {
        assert_not_in_range(baseline.epochs[i], 60, 79);
    }
}

TEST(a_marked_incident_is_the_only_one_and_takes_the_objective_that_broke) {
    g_auto(Scene) scene = SCENE("", "web_latency 1 9", "web_errors 0");
    DiagnoseOptions options = {.objectives = OBJECTIVES("web_errors < 5", "web_latency < 2"),
                               .incident = MINUTES(185, 200)};
    g_autoptr(Windows) broken = find(&scene, &options);
    assert_int_equal(windows_count(broken), 1);
    assert_string_equal(windows_at(broken, 0)->text, "web_latency < 2");
    options.incident = MINUTES(10, 20);
    g_autoptr(Windows) held = find(&scene, &options);
    assert_int_equal(windows_count(held), 1);
    assert_int_equal(windows_at(held, 0)->state, EPOCH_HEALTHY);
}

TEST(trouble_that_makes_no_incident_is_pointed_out) {
    static const struct {
        const char *objective;
        size_t from;
        float value;
        const char *warning;
    } cases[] = {
        {"web_latency < 2", SCENE_EPOCHS - 1, 9, "--incident 1970-01-01T03:59:00Z.."},
        {"web_latency < 2", SCENE_EPOCHS - 30, NAN,
         "no data for 30 min, in 1970-01-01T03:30:00Z.."},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Scene) scene = SCENE("", "web_latency 1");
        scene_set(&scene, "web_latency", cases[i].from, SCENE_EPOCHS, cases[i].value);
        g_autoptr(Notices) notices = notices_new(NULL, NULL);
        DiagnoseOptions options = {.objectives = OBJECTIVES(cases[i].objective)};
        g_autoptr(Windows) windows = windows_find(scene.observations, &options, notices, NULL);
        assert_int_equal(windows_count(windows), 0);
        assert_int_equal(notices_warning_count(notices), 1);
        assert_contains(notices_warning(notices, 0), cases[i].warning);
    }
}

TEST(maintenance_is_no_incident) {
    g_auto(Scene) scene = SCENE("", "web_latency 1 9");
    DiagnoseOptions options = {.objectives = OBJECTIVES("web_latency < 2"),
                               .maintenance = &MINUTES(175, 215),
                               .maintenance_count = 1};
    g_autoptr(Windows) windows = find(&scene, &options);
    assert_int_equal(windows_count(windows), 0);
}

TEST(a_given_baseline_loses_what_overlaps_the_incident) {
    g_auto(Scene) scene = SCENE("", "web_latency 1 9");
    DiagnoseOptions options = {.incident = SCENE_INCIDENT, .baseline = MINUTES(170, 240)};
    g_autoptr(Windows) windows = find(&scene, &options);
    g_auto(EpochSet) baseline = windows_baseline(windows, windows_at(windows, 0));
    assert_int_equal(baseline.count, 40);
}

TEST(a_range_without_data_names_the_datas_own) {
    g_auto(Scene) scene = SCENE("", "web_latency 1 9");
    g_autoptr(GError) error = NULL;
    DiagnoseOptions options = {.incident = MINUTES(600, 630)};
    assert_null(windows_find(scene.observations, &options, NULL, &error));
    assert_error_says(error, "1970-01-01T00:00:00Z..1970-01-01T04:00:00Z");
}

TEST(trouble_that_fills_most_of_the_data_is_an_incident) {
    g_auto(Scene) scene = SCENE("", "web_latency 1");
    scene_set(&scene, "web_latency", SCENE_EPOCHS / 4, SCENE_EPOCHS, 9);
    g_autoptr(Windows) windows =
        find(&scene, &(DiagnoseOptions){.objectives = OBJECTIVES("web_latency")});
    assert_int_equal(windows_count(windows), 1);
    assert_memory_equal(&windows_at(windows, 0)->time, &MINUTES(SCENE_EPOCHS / 4, SCENE_EPOCHS),
                        sizeof(TimeRange));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_objective_has_its_own_incidents_in_order_of_time),
        cmocka_unit_test(a_marked_incident_is_the_only_one_and_takes_the_objective_that_broke),
        cmocka_unit_test(trouble_that_makes_no_incident_is_pointed_out),
        cmocka_unit_test(maintenance_is_no_incident),
        cmocka_unit_test(a_given_baseline_loses_what_overlaps_the_incident),
        cmocka_unit_test(a_range_without_data_names_the_datas_own),
        cmocka_unit_test(trouble_that_fills_most_of_the_data_is_an_incident),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
