#include <math.h>

#include "support/check.h"
#include "support/scene.h"

static double mix_of(const char *search, const char *cart) {
    g_autofree char *first = g_strconcat("web_requests{page=\"search\"} ", search, NULL);
    g_autofree char *second = g_strconcat("web_requests{page=\"cart\"} ", cart, NULL);
    g_auto(Scene) scene = SCENE("", first, second);
    g_auto(SceneSensed) sensed = scene_sense(&scene);
    return evidence_table_surprise(sensed.readings.table, NULL, SIGNAL_LOAD_MIX);
}

TEST(the_score_is_the_squared_distance_between_root_shares) {
    double distance = hypot(sqrt(0.5) - sqrt(0.8), sqrt(0.5) - sqrt(0.2));
    assert_near(mix_of("80 50", "20 50"), pow(distance / 0.025, 2) / 2, 4);
}

TEST(more_or_less_of_the_same_is_no_change) {
    assert_near(mix_of("80", "20"), 0, 0.1);
    assert_near(mix_of("80 8", "20 2"), 0, 0.1);
    assert_near(mix_of("80 400", "20 100"), 0, 0.1);
}

TEST(one_kind_that_fails_to_get_through_is_no_change) {
    assert_true(mix_of("80 5", "20") <= 1);
}

TEST(replicas_and_different_measures_are_not_kinds) {
    g_auto(Scene) scene =
        SCENE("", "requests{app=\"web\",pod=\"a\"} 80 20", "requests{app=\"web\",pod=\"b\"} 20 80",
              "db_queries 80 20", "db_transactions 20 80");
    g_auto(SceneSensed) sensed = scene_sense(&scene);
    assert_true(isnan(evidence_table_surprise(sensed.readings.table, NULL, SIGNAL_LOAD_MIX)));
}

TEST(a_change_of_mix_explains_the_strain_that_it_brings) {
    g_auto(Scene) scene =
        SCENE("web>db", "web_requests_search 80 50", "web_requests_cart 20 50", "web_latency 1 3",
              "db_latency 0.5 2.5", "db_disk_busy_percent 20 60", "db_cpu_percent 20");
    g_autoptr(Diagnosis) changed = scene_diagnose(&scene, "web_latency < 2");
    assert_int_equal(changed->verdict, VERDICT_WORKLOAD);
    assert_int_equal(changed->load, LOAD_MIX);
    scene_set(&scene, "web_requests_search", SCENE_ONSET, SCENE_RECOVERY, 80);
    scene_set(&scene, "web_requests_cart", SCENE_ONSET, SCENE_RECOVERY, 20);
    g_autoptr(Diagnosis) same = scene_diagnose(&scene, "web_latency < 2");
    assert_int_equal(same->verdict, VERDICT_FAULT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_score_is_the_squared_distance_between_root_shares),
        cmocka_unit_test(more_or_less_of_the_same_is_no_change),
        cmocka_unit_test(one_kind_that_fails_to_get_through_is_no_change),
        cmocka_unit_test(replicas_and_different_measures_are_not_kinds),
        cmocka_unit_test(a_change_of_mix_explains_the_strain_that_it_brings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
