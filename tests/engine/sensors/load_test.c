#include "engine/sensors/load.h"

#include <math.h>

#include "support/check.h"
#include "support/scene.h"

static LoadMove load_of(const Scene *scene) {
    g_auto(SceneSensed) sensed = scene_sense(scene);
    return sensed.load;
}

TEST(what_a_component_passes_on_is_not_load) {
    g_auto(Scene) scene = SCENE("web>api api>db", "web_requests 100", "db_queries 300 3000");
    assert_true(load_of(&scene).measured);
    assert_near(load_of(&scene).ratio, 1, 0.05);
}

TEST(without_a_topology_the_objectives_component_is_the_entry) {
    g_auto(Scene) scene = SCENE("", "web_requests 100", "db_queries 300 3000");
    g_auto(SceneSensed) sensed = scene_sense(&scene);
    const char *web = scene.graph->components[scene_component(&scene, "web")].name;
    assert_near(load_measure(&sensed.input, web).ratio, 1, 0.05);
}

TEST(one_large_metric_among_several_does_not_decide) {
    g_auto(Scene) scene =
        SCENE("", "db_queries 100", "db_transactions 10", "db_row_requests 1e5 1e7");
    assert_near(load_of(&scene).ratio, 1, 0.05);
}

TEST(replicas_add_up_so_a_replaced_pod_changes_nothing) {
    g_auto(Scene) scene = SCENE("", "requests{app=\"web\",pod=\"a\"} 100 nan",
                                "requests{app=\"web\",pod=\"b\"} 100 200");
    assert_near(load_of(&scene).ratio, 1, 0.05);
}

TEST(a_rise_and_a_fall_have_their_sign) {
    g_auto(Scene) rise = SCENE("", "web_requests 100 400");
    g_auto(Scene) fall = SCENE("", "web_requests 100 25");
    assert_near(load_of(&rise).ratio, 4, 0.2);
    assert_true(load_of(&rise).score > 8);
    assert_true(load_of(&fall).score < -8);
}

TEST(without_a_load_series_all_cpus_must_rise_together) {
    g_auto(Scene) all = SCENE("", "web_cpu 10 30", "api_cpu 10 30", "db_cpu 20 60");
    g_auto(Scene) one = SCENE("", "web_cpu 10", "api_cpu 10", "db_cpu 20 60");
    assert_false(load_of(&all).measured);
    assert_near(load_of(&all).ratio, 3, 0.2);
    assert_near(load_of(&one).score, 0, 1);
}

TEST(a_gap_in_the_data_is_no_change_of_load) {
    const size_t gaps[][2] = {{0, 120}, {SCENE_ONSET + 5, SCENE_RECOVERY - 5}};
    for (size_t i = 0; i < G_N_ELEMENTS(gaps); i++) {
        g_auto(Scene) steady = SCENE("", "requests{app=\"a\"} 100", "requests{app=\"b\"} 100");
        g_auto(Scene) rush = SCENE("", "web_requests 100 300");
        g_auto(Scene) guessed = SCENE("", "web_cpu 10", "api_cpu 10", "db_cpu 20");
        scene_set(&steady, "requests{app=\"a\"}", gaps[i][0], gaps[i][1], NAN);
        scene_set(&rush, "web_requests", gaps[i][0], gaps[i][1], NAN);
        scene_set(&guessed, "web_cpu", gaps[i][0], gaps[i][1], NAN);
        scene_set(&guessed, "api_cpu", gaps[i][0], gaps[i][1], NAN);
        scene_set(&guessed, "db_cpu", gaps[i][0], gaps[i][1], NAN);
        assert_near(load_of(&steady).ratio, 1, 0.05);
        assert_near(load_of(&rush).ratio, 3, 0.2);
        assert_near(load_of(&guessed).ratio, 1, 0.05);
    }
}

TEST(requests_that_fail_are_load_too) {
    g_auto(Scene) rush =
        SCENE("", "web_requests{code=\"200\"} 100", "web_requests{code=\"503\"} 0 300");
    g_auto(Scene) failing = SCENE("", "web_requests{code=\"200\"} 100 60",
                                  "web_requests{code=\"503\"} 0 40", "web_errors 0 40");
    assert_near(load_of(&rush).ratio, 4, 0.2);
    assert_near(load_of(&failing).ratio, 1, 0.05);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_a_component_passes_on_is_not_load),
        cmocka_unit_test(without_a_topology_the_objectives_component_is_the_entry),
        cmocka_unit_test(one_large_metric_among_several_does_not_decide),
        cmocka_unit_test(replicas_add_up_so_a_replaced_pod_changes_nothing),
        cmocka_unit_test(a_rise_and_a_fall_have_their_sign),
        cmocka_unit_test(without_a_load_series_all_cpus_must_rise_together),
        cmocka_unit_test(a_gap_in_the_data_is_no_change_of_load),
        cmocka_unit_test(requests_that_fail_are_load_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
