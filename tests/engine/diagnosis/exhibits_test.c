#include "engine/diagnosis/exhibits.h"

#include <math.h>

#include "store/exhibit_records.h"
#include "support/check.h"
#include "support/scene.h"

static double value_at(const Curve *curve, TimeMs minute) {
    return curve->values[(minute * MINUTE_MS - curve->start) / curve->step_ms];
}

static Diagnosis *slow_disk_diagnose(const char *calls, const char *objective) {
    g_auto(Scene) scene = SCENE(calls, "web_latency_seconds 0.2 2", "db_disk_busy_percent 20 90");
    return scene_diagnose(&scene, objective);
}

TEST(the_slo_and_the_evidence_are_drawn_beside_their_normal_range) {
    g_autoptr(Diagnosis) diagnosis = slow_disk_diagnose("web>db", "web_latency_seconds < 500ms");
    const Exhibits *exhibits = &diagnosis->exhibits;
    assert_near(exhibits->allowed.high, 0.5, 1e-9);
    assert_true(isinf(exhibits->allowed.low));
    assert_near(value_at(&exhibits->objective, SCENE_ONSET - 1), 0.2, 0.05);
    assert_near(value_at(&exhibits->objective, SCENE_ONSET), 2, 0.5);
    assert_int_equal(exhibits->evidence->len, diagnosis->symptoms->len);
    const Curve *disk = &g_array_index(exhibits->evidence, Curve, 0);
    assert_near(value_at(disk, SCENE_RECOVERY - 1), 90, 20);
    assert_true(16 < disk->normal_low && disk->normal_low < 20);
    assert_true(20 < disk->normal_high && disk->normal_high < 24);
    TimeMs healthy = 0;
    for (size_t i = 0; i < exhibits->baseline->len; i++) {
        TimeRange stretch = g_array_index(exhibits->baseline, TimeRange, i);
        assert_false(time_range_overlaps(stretch, SCENE_INCIDENT));
        healthy += stretch.end - stretch.start;
    }
    assert_int_equal(healthy / MINUTE_MS, diagnosis->baseline.epoch_count);
}

TEST(a_large_topology_keeps_the_cause_and_the_slo) {
    g_autoptr(GString) calls = g_string_new("web>db");
    for (int i = 0; i < 100; i++) {
        g_string_append_printf(calls, " web>a%d", i);
    }
    g_autoptr(Diagnosis) diagnosis = slow_disk_diagnose(calls->str, "web_latency_seconds < 1s");
    const Exhibits *exhibits = &diagnosis->exhibits;
    assert_int_equal(exhibits->components->len, EXHIBITS_MOST_COMPONENTS);
    assert_int_equal(exhibits->omitted, 102 - EXHIBITS_MOST_COMPONENTS);
    assert_int_equal(exhibits->calls->len, EXHIBITS_MOST_COMPONENTS - 1);
    assert_string_equal(g_array_index(exhibits->components, ShownComponent, 0).name, "db");
}

static bool decode(const char *json, Exhibits *exhibits, GError **error) {
    g_auto(JsonTree) tree = {0};
    *exhibits = exhibits_new();
    return json_tree_parse(&tree, "test", json, error) &&
           codec_decode(exhibits_describe, tree.root, exhibits, error);
}

TEST(they_survive_the_store_and_an_oversized_curve_is_refused) {
    g_autoptr(Diagnosis) diagnosis = slow_disk_diagnose("web>db", "web_latency_seconds");
    g_autofree char *json = codec_encode(exhibits_describe, &diagnosis->exhibits);
    Exhibits copy;
    assert_true(decode(json, &copy, NULL));
    g_autofree char *again = codec_encode(exhibits_describe, &copy);
    assert_string_equal(again, json);
    assert_memory_equal(copy.objective.values, diagnosis->exhibits.objective.values,
                        100 * sizeof(float));
    exhibits_clear(&copy);
    g_autoptr(GError) error = NULL;
    assert_false(
        decode("{\"slo\": {\"unit\": {\"scale\": 1}, \"step_seconds\": 60, \"count\": 1e9}}", &copy,
               &error));
    assert_error_says(error, "\"count\" must be a whole number from 0 to 300");
    exhibits_clear(&copy);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_slo_and_the_evidence_are_drawn_beside_their_normal_range),
        cmocka_unit_test(a_large_topology_keeps_the_cause_and_the_slo),
        cmocka_unit_test(they_survive_the_store_and_an_oversized_curve_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
