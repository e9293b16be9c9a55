#include "engine/sensors/declared.h"

#include <math.h>

#include "support/check.h"
#include "support/logged_service.h"
#include "support/scene.h"

/* `pattern` and `component` may be NULL. */
static double confidence_of(const Scene *scene, SensorKind kind, const char *pattern,
                            const char *component) {
    g_auto(SceneSensed) sensed = scene_sense(scene);
    DeclaredSensor sensor = {g_strdup("sensor"), kind, g_ptr_array_new(), g_strdup(component)};
    if (pattern) {
        g_ptr_array_add(sensor.series, (char *)pattern);
    }
    double confidence = declared_sense(&sensor, &sensed.input, &sensed.readings);
    declared_sensor_clear(&sensor);
    return confidence;
}

TEST(a_hog_that_halves_all_throughput_fires_only_its_own_sensor) {
    g_auto(Scene) scene =
        SCENE("web>db", "web_requests 100 50", "web_net_bytes 900 450", "web_disk_writes 30 15",
              "web_switches 400 200", "db_net_bytes 500 250", "db_disk_writes 20 200");
    scene_swing(&scene, "*");
    for (SensorKind kind = SENSOR_CORRELATION; kind <= SENSOR_DEVIATION; kind++) {
        assert_true(confidence_of(&scene, kind, "db_disk_*", NULL) > 0.75);
        assert_true(confidence_of(&scene, kind, "db_net_*", NULL) < 0.1);
        assert_true(confidence_of(&scene, kind, "web_switches", NULL) < 0.1);
    }
}

TEST(only_correlation_sees_a_part_that_stays_busy_while_the_rest_falls) {
    g_auto(Scene) scene =
        SCENE("web>db", "web_requests 100 40", "web_net_bytes 900 360", "db_disk_writes 20");
    scene_swing(&scene, "*");
    assert_true(confidence_of(&scene, SENSOR_CORRELATION, "db_*", NULL) > 0.5);
    assert_true(confidence_of(&scene, SENSOR_DEVIATION, "db_*", NULL) < 0.1);
}

TEST(any_series_can_be_a_confidence_or_a_kind_of_request) {
    g_auto(Scene) scene =
        SCENE("", "alarm 0 0.8", "doubt_percent 30", "n_read 80 50", "n_write 20 50");
    assert_near(confidence_of(&scene, SENSOR_CONFIDENCE, "alarm", NULL), 0.8, 0.02);
    assert_near(confidence_of(&scene, SENSOR_CONFIDENCE, "doubt_percent", NULL), 0.3, 0.01);
    assert_true(confidence_of(&scene, SENSOR_LOAD_MIX, "n_*", NULL) > 0.9);
}

TEST(a_change_counts_for_its_own_component) {
    g_auto(Scene) scene = SCENE("web>db", "web_cpu 10", "db_cpu 10");
    changes_add(scene.observations->changes,
                (Change){{SCENE_INCIDENT.start - 10 * MINUTE_MS, 0}, "DB", CHANGE_CONFIG, NULL});
    assert_near(confidence_of(&scene, SENSOR_CHANGE, NULL, "db"), 0.5, 1e-9);
    assert_near(confidence_of(&scene, SENSOR_CHANGE, NULL, "web"), 0, 0);
    assert_near(confidence_of(&scene, SENSOR_CHANGE, "D?", "web"), 0.5, 1e-9);
    assert_near(confidence_of(&scene, SENSOR_CHANGE, "cache", "db"), 0, 0);
    changes_add(scene.observations->changes,
                (Change){{SCENE_INCIDENT.start, 0}, NULL, CHANGE_DEPLOY, NULL});
    assert_near(confidence_of(&scene, SENSOR_CHANGE, NULL, "web"), 0.75, 1e-9);
}

TEST(log_mix_reads_its_components_messages) {
    g_autoptr(LoggedService) service = logged_service_new((ServiceChange){.extra = "pool is full"});
    g_autofree Shift *shifts =
        shifts_measure(service->input.observations, &service->baseline, &service->baseline);
    service->input.shifts = shifts;
    service->input.incident = &service->baseline;
    g_auto(Readings) readings = sensors_read(&service->input);
    DeclaredSensor web = {.kind = SENSOR_LOG_MIX, .component = (char *)"web"};
    DeclaredSensor db = {.kind = SENSOR_LOG_MIX, .component = (char *)"db"};
    assert_true(declared_sense(&web, &service->input, &readings) > 0.5);
    assert_true(declared_sense(&db, &service->input, &readings) < 0.25);
}

TEST(a_sensor_with_nothing_to_read_has_no_confidence) {
    g_auto(Scene) scene = SCENE("", "db_cpu 10 90");
    for (SensorKind kind = 0; kind < SENSOR_CHANGE; kind++) {
        assert_true(isnan(confidence_of(&scene, kind, "absent_*", "db")));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hog_that_halves_all_throughput_fires_only_its_own_sensor),
        cmocka_unit_test(only_correlation_sees_a_part_that_stays_busy_while_the_rest_falls),
        cmocka_unit_test(any_series_can_be_a_confidence_or_a_kind_of_request),
        cmocka_unit_test(a_change_counts_for_its_own_component),
        cmocka_unit_test(log_mix_reads_its_components_messages),
        cmocka_unit_test(a_sensor_with_nothing_to_read_has_no_confidence),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
