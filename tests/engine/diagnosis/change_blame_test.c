#include "support/check.h"
#include "support/scene.h"

static Scene slow_api(void) {
    return SCENE("web>api api>db", "web_latency 1 9", "web_cpu 20", "api_latency 0.5 8",
                 "api_cpu 20", "db_latency 0.1", "db_disk_busy_percent 15");
}

static Scene busy_disk(void) {
    return SCENE("web>api api>db", "web_latency 1 9", "web_cpu 20", "api_latency 0.5 8",
                 "api_cpu 20", "db_latency 0.1 7", "db_disk_busy_percent 15 90");
}

/* In minutes from the onset. */
static void change_add(const Scene *scene, int start, int end, const char *component,
                       ChangeKind kind) {
    TimeRange time = {(SCENE_ONSET + start) * MINUTE_MS, (SCENE_ONSET + end) * MINUTE_MS};
    changes_add(scene->observations->changes, (Change){time, component, kind, (char *)"it"});
}

static Verdict verdict_of(const Scene *scene) {
    g_autoptr(Diagnosis) diagnosis = scene_diagnose(scene, "web_latency < 2");
    assert_true((diagnosis->verdict == VERDICT_ENVIRONMENT) ==
                !!diagnosis_blamed_change(diagnosis));
    return diagnosis->verdict;
}

static Verdict verdict_after(Scene scene, int start, int end, const char *component,
                             ChangeKind kind) {
    change_add(&scene, start, end, component, kind);
    Verdict verdict = verdict_of(&scene);
    scene_clear(&scene);
    return verdict;
}

TEST(of_several_deploys_the_one_where_it_started_is_blamed) {
    g_auto(Scene) scene = slow_api();
    change_add(&scene, -1, -1, "web", CHANGE_DEPLOY);
    change_add(&scene, -4, -4, "api", CHANGE_DEPLOY);
    change_add(&scene, -1, -1, "billing", CHANGE_DEPLOY);
    change_add(&scene, -170, -170, "db", CHANGE_DEPLOY);
    g_autoptr(Diagnosis) diagnosis = scene_diagnose(&scene, "web_latency < 2");
    assert_int_equal(diagnosis->changes->len, 3);
    assert_string_equal(diagnosis_blamed_change(diagnosis)->change.component, "api");
    assert_true(diagnosis_blamed_change(diagnosis)->probability > 0.8);
    assert_string_equal(g_array_index(diagnosis->suspects, Suspect, 0).component, "api");
}

TEST(a_deploy_elsewhere_does_not_take_the_blame) {
    const char *const components[] = {"web", "api", "billing", NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(components); i++) {
        g_auto(Scene) scene = busy_disk();
        change_add(&scene, 0, 0, components[i], CHANGE_DEPLOY);
        g_autoptr(Diagnosis) diagnosis = scene_diagnose(&scene, "web_latency < 2");
        assert_int_equal(diagnosis->verdict, VERDICT_FAULT);
        assert_string_equal(g_array_index(diagnosis->suspects, Suspect, 0).component, "db");
        assert_true(g_array_index(diagnosis->changes, NotedChange, 0).probability < 0.5);
    }
}

TEST(a_job_is_blamed_only_while_it_runs) {
    assert_int_equal(verdict_after(busy_disk(), 0, 30, "db", CHANGE_JOB), VERDICT_ENVIRONMENT);
    assert_int_equal(verdict_after(busy_disk(), -90, 30, "db", CHANGE_JOB), VERDICT_ENVIRONMENT);
    assert_int_equal(verdict_after(busy_disk(), -9, -5, "db", CHANGE_JOB), VERDICT_FAULT);
}

TEST(a_remedy_an_effect_and_an_old_deploy_are_not_blamed) {
    assert_int_equal(verdict_after(slow_api(), 10, 10, "api", CHANGE_DEPLOY), VERDICT_FAULT);
    assert_int_equal(verdict_after(slow_api(), 0, 0, "api", CHANGE_RESTART), VERDICT_FAULT);
    assert_int_equal(verdict_after(slow_api(), -55, -55, "api", CHANGE_DEPLOY), VERDICT_FAULT);
}

TEST(a_deploy_is_cleared_by_a_rollback_before_the_onset_but_not_by_one_after) {
    for (TimeMs minute = -2; minute <= 1; minute += 3) {
        g_auto(Scene) scene = busy_disk();
        change_add(&scene, -3, -3, "db", CHANGE_CONFIG);
        changes_add(scene.observations->changes,
                    (Change){{SCENE_INCIDENT.start + minute * MINUTE_MS, 0},
                             "db",
                             CHANGE_CONFIG,
                             (char *)"Revert it"});
        assert_int_equal(verdict_of(&scene), minute < 0 ? VERDICT_FAULT : VERDICT_ENVIRONMENT);
    }
}

TEST(a_job_that_runs_all_the_time_is_not_blamed) {
    g_auto(Scene) scene = busy_disk();
    for (int minute = -SCENE_ONSET; minute <= 0; minute += 5) {
        change_add(&scene, minute, minute + 1, "db", CHANGE_JOB);
    }
    assert_int_equal(verdict_of(&scene), VERDICT_FAULT);
}

TEST(a_deploy_after_which_all_is_well_is_only_listed) {
    g_auto(Scene) scene = SCENE("web>db", "web_latency 1", "web_cpu 20", "db_cpu 20");
    change_add(&scene, 0, 0, "db", CHANGE_DEPLOY);
    g_autoptr(Diagnosis) diagnosis = scene_diagnose(&scene, NULL);
    assert_int_equal(diagnosis->verdict, VERDICT_NONE);
    assert_int_equal(diagnosis->changes->len, 1);
}

TEST(a_rise_in_load_is_not_put_down_to_a_deploy) {
    Scene scene = SCENE("web>db", "web_requests 100 500", "web_latency 1 9", "web_cpu 15 70",
                        "db_latency 0.5 4", "db_cpu 15 70");
    assert_int_equal(verdict_after(scene, 0, 0, "web", CHANGE_DEPLOY), VERDICT_WORKLOAD);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(of_several_deploys_the_one_where_it_started_is_blamed),
        cmocka_unit_test(a_deploy_elsewhere_does_not_take_the_blame),
        cmocka_unit_test(a_job_is_blamed_only_while_it_runs),
        cmocka_unit_test(a_remedy_an_effect_and_an_old_deploy_are_not_blamed),
        cmocka_unit_test(a_deploy_is_cleared_by_a_rollback_before_the_onset_but_not_by_one_after),
        cmocka_unit_test(a_job_that_runs_all_the_time_is_not_blamed),
        cmocka_unit_test(a_deploy_after_which_all_is_well_is_only_listed),
        cmocka_unit_test(a_rise_in_load_is_not_put_down_to_a_deploy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
