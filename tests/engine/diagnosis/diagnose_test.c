#include "engine/diagnosis/diagnose.h"

#include <omp.h>

#include "support/check.h"
#include "support/scene.h"

#define SLO "web_latency_seconds < 0.5"
#define SLOW_WEB "web_latency_seconds 0.2 1.5"

static const Suspect *suspect(const Diagnosis *diagnosis, size_t rank) {
    assert_true(rank < diagnosis->suspects->len);
    return &g_array_index(diagnosis->suspects, Suspect, rank);
}

static const char *first_symptom(const Diagnosis *diagnosis) {
    assert_true(diagnosis->symptoms->len > 0);
    return g_array_index(diagnosis->symptoms, Symptom, 0).series;
}

/* Surely, and no other. */
static void assert_blames(const Scene *scene, const char *objective, const char *component) {
    g_autoptr(Diagnosis) diagnosis = scene_diagnose(scene, objective);
    assert_int_equal(diagnosis->verdict, VERDICT_FAULT);
    assert_string_equal(suspect(diagnosis, 0)->component, component);
    assert_true(suspect(diagnosis, 0)->probability > 0.8);
    assert_true(suspect(diagnosis, 1)->probability < 0.3);
}

static Verdict verdict_of(const Scene *scene, const char *objective) {
    g_autoptr(Diagnosis) diagnosis = scene_diagnose(scene, objective);
    return diagnosis->verdict;
}

TEST(a_busy_disk_is_named_with_its_evidence) {
    g_auto(Scene) scene = SCENE("web>db web>cache", SLOW_WEB, "web_requests 1200", "cache_cpu 10",
                                "db_cpu 25", "db_disk_busy_percent 15 90");
    assert_blames(&scene, SLO, "db");
    g_autoptr(Diagnosis) diagnosis = scene_diagnose(&scene, SLO);
    assert_string_equal(suspect(diagnosis, 0)->part, "disk");
    assert_int_equal(diagnosis->load, LOAD_NORMAL);
    assert_int_equal(diagnosis->symptoms->len, 1);
    const Symptom *symptom = &g_array_index(diagnosis->symptoms, Symptom, 0);
    assert_string_equal(symptom->series, "db_disk_busy_percent");
    assert_near(symptom->baseline, 15, 1);
    assert_near(symptom->incident, 90, 4);
    assert_near(symptom->trend[0], 15, 2);
    assert_near(symptom->trend[SYMPTOM_TREND_POINTS / 2], 90, 7);
}

TEST(a_rush_of_packets_is_not_blamed_on_the_cpu_that_handles_them) {
    g_auto(Scene) scene = SCENE("web>db", SLOW_WEB, "web_requests 1200", "db_cpu 25",
                                "web_cpu 10 40", "web_network_receive_bytes 70000 2400000");
    g_autoptr(Diagnosis) diagnosis = scene_diagnose(&scene, SLO);
    assert_string_equal(suspect(diagnosis, 0)->component, "web");
    assert_string_equal(suspect(diagnosis, 0)->part, "network");
}

TEST(a_callee_that_waits_for_a_flooded_caller_is_not_blamed) {
    g_auto(Scene) scene = SCENE("web>db", SLOW_WEB, "web_requests 1200", "web_cpu 10 40",
                                "web_upstream_latency_seconds 0.1 1", "db_latency_seconds 0.1 0.6",
                                "db_cpu 25", "web_network_receive_bytes 70000 2400000");
    assert_blames(&scene, SLO, "web");
}

TEST(a_slow_callee_explains_its_callers_away) {
    g_auto(Scene) scene = SCENE("web>api api>db api>cache", SLOW_WEB, "api_latency_seconds 0.1 1.4",
                                "db_latency_seconds 0.05 1.3", "cache_latency_seconds 0.01");
    assert_blames(&scene, SLO, "db");
}

TEST(a_callee_too_small_to_matter_does_not) {
    g_auto(Scene) scene =
        SCENE("web>api api>db", SLOW_WEB, "api_latency_seconds 0.1 1.4", "api_requests 100",
              "db_latency_seconds 0.005 0.007", "db_requests 100");
    assert_blames(&scene, SLO, "api");
}

TEST(trouble_spreads_round_a_cycle_and_without_a_topology) {
    const char *const topologies[] = {"web>api api>db db>api", ""};
    for (size_t i = 0; i < G_N_ELEMENTS(topologies); i++) {
        g_auto(Scene) scene =
            SCENE(topologies[i], SLOW_WEB, "web_cpu 10", "api_latency_seconds 0.1 1.4",
                  "api_cpu 10", "db_latency_seconds 0.05 1.3", "db_cpu 20 95");
        assert_blames(&scene, SLO, "db");
    }
}

TEST(a_slow_network_shows_in_the_callers_alone) {
    g_auto(Scene) scene =
        SCENE("web>db web>cache jobs>db mail>cache", SLOW_WEB, "web_client_latency_seconds 0.1 1.4",
              "jobs_client_latency_seconds 0.1 1.4", "mail_client_latency_seconds 0.1",
              "db_latency_seconds 0.05", "cache_latency_seconds 0.01");
    assert_blames(&scene, SLO, "db");
}

TEST(a_component_that_falls_silent_is_blamed) {
    g_auto(Scene) scene =
        SCENE("web>db web>cache", "web_errors 0 50", "db_cpu 20 nan", "cache_cpu 5");
    assert_blames(&scene, "web_errors < 1", "db");
}

TEST(two_faults_are_both_sure) {
    g_auto(Scene) scene = SCENE("web>db web>cache", SLOW_WEB, "db_disk_busy_percent 15 90",
                                "cache_cpu_percent 10 95");
    g_autoptr(Diagnosis) diagnosis = scene_diagnose(&scene, SLO);
    assert_true(suspect(diagnosis, 1)->probability > 0.8);
    assert_string_equal(suspect(diagnosis, 2)->component, "web");
}

TEST(more_load_explains_everything_but_what_outgrows_it) {
    g_auto(Scene) scene = SCENE("web>db", SLOW_WEB, "web_requests 100 300", "web_cpu 20 60",
                                "db_cpu 15 50", "db_disk_busy 2 6");
    g_autoptr(Diagnosis) diagnosis = scene_diagnose(&scene, SLO);
    assert_int_equal(diagnosis->verdict, VERDICT_WORKLOAD);
    assert_near(diagnosis->load_ratio, 3, 0.2);
    assert_string_equal(first_symptom(diagnosis), "web_requests");
    scene_set(&scene, "db_disk_busy", SCENE_ONSET, SCENE_RECOVERY, 95);
    assert_blames(&scene, SLO, "db");
}

TEST(less_load_is_workload_unless_the_objective_broke) {
    g_auto(Scene) scene = SCENE("web>db", "web_latency_seconds 0.2", "web_requests 100 20",
                                "db_cpu 50 10", "db_rows 900 180");
    assert_int_equal(verdict_of(&scene, NULL), VERDICT_WORKLOAD);
    assert_int_equal(verdict_of(&scene, "web_requests > 50"), VERDICT_WORKLOAD);
    scene_set(&scene, "web_latency_seconds", SCENE_ONSET, SCENE_RECOVERY, 1.5);
    assert_int_equal(verdict_of(&scene, SLO), VERDICT_UNEXPLAINED);
}

TEST(the_least_innocent_component_is_not_blamed) {
    g_auto(Scene) scene =
        SCENE("web>db", SLOW_WEB, "web_latency_p99_seconds 0.4 3", "web_cpu 30", "db_cpu 25 28");
    assert_int_equal(verdict_of(&scene, SLO), VERDICT_UNEXPLAINED);
}

TEST(without_an_objective_a_plain_move_is_shown_though_nothing_is_blamed) {
    g_auto(Scene) scene = SCENE("web>db", "web_requests 100", "db_cpu 25", "db_cache_hits 900 400");
    g_autoptr(Diagnosis) diagnosis = scene_diagnose(&scene, NULL);
    assert_int_not_equal(diagnosis->verdict, VERDICT_FAULT);
    assert_string_equal(first_symptom(diagnosis), "db_cache_hits");
}

TEST(a_caller_that_floods_its_callee_is_to_blame) {
    g_auto(Scene) scene = SCENE("web>api api>db", SLOW_WEB, "web_requests 100", "api_requests 100",
                                "api_latency_seconds 0.1 1.4", "db_queries 300 6000",
                                "db_latency_seconds 0.01 0.03", "db_cpu 10 90");
    g_autoptr(Diagnosis) diagnosis = scene_diagnose(&scene, SLO);
    assert_int_equal(diagnosis->verdict, VERDICT_FAULT);
    assert_string_equal(suspect(diagnosis, 0)->component, "api");
}

TEST(a_quiet_window_is_none_and_still_ranks) {
    g_auto(Scene) scene = SCENE("web>db", "web_latency_seconds 0.2", "web_cpu 30", "db_cpu 25");
    g_autoptr(Diagnosis) diagnosis = scene_diagnose(&scene, NULL);
    assert_int_equal(diagnosis->verdict, VERDICT_NONE);
    assert_int_equal(diagnosis->symptoms->len, 0);
    assert_true(suspect(diagnosis, 0)->probability < 0.2);
}

TEST(a_flapping_objective_is_judged_by_its_violating_epochs) {
    g_auto(Scene) scene = SCENE("web>db", "web_latency_seconds 0.2", "web_cpu 30", "db_cpu 25");
    for (size_t epoch = SCENE_ONSET; epoch < SCENE_RECOVERY; epoch += 3) {
        scene_set(&scene, "web_latency_seconds", epoch, epoch + 1, 1.5);
        scene_set(&scene, "db_cpu", epoch, epoch + 1, 90);
    }
    assert_blames(&scene, SLO, "db");
}

TEST(a_part_is_named_only_on_its_own_evidence) {
    g_auto(Scene) scene = SCENE("web>api", SLOW_WEB, "api_latency_seconds 0.1", "api_errors 0 50");
    g_autoptr(Diagnosis) diagnosis = scene_diagnose(&scene, SLO);
    assert_string_equal(suspect(diagnosis, 0)->component, "api");
    assert_null(suspect(diagnosis, 0)->part);
}

TEST(a_lone_symptom_explains_nothing) {
    g_auto(Scene) scene = SCENE("", "latency 0.2 1.5");
    assert_int_equal(verdict_of(&scene, NULL), VERDICT_UNEXPLAINED);
}

TEST(an_incident_that_covers_all_the_data_is_refused) {
    g_auto(Scene) scene = SCENE("", "db_cpu 20 90");
    g_autoptr(GError) error = NULL;
    assert_null(
        diagnose(scene.observations, &(DiagnoseOptions){.incident = {0, DAY_MS}}, NULL, &error));
    assert_error_says(error, "narrow --incident");
}

TEST(an_onset_marked_late_does_not_spoil_the_baseline) {
    g_auto(Scene) scene = SCENE("web>db", "web_cpu 30", "db_cpu 20 90");
    scene_set(&scene, "db_cpu", SCENE_ONSET - 14, SCENE_ONSET, 90);
    assert_blames(&scene, NULL, "db");
}

TEST(without_an_objective_a_window_deep_in_a_fault_is_not_clear) {
    g_auto(Scene) scene = SCENE("web>db", "web_latency_seconds 0.2", "db_cpu_percent 20");
    scene_set(&scene, "web_latency_seconds", 120, SCENE_EPOCHS, 1.5);
    scene_set(&scene, "db_cpu_percent", 120, SCENE_EPOCHS, 95);
    DiagnoseOptions options = {
        .incident = SCENE_INCIDENT, .baseline = {0, 100 * MINUTE_MS}, .topology = scene.topology};
    g_autoptr(GPtrArray) diagnoses = diagnose(scene.observations, &options, NULL, NULL);
    assert_int_equal(((Diagnosis *)diagnoses->pdata[0])->verdict, VERDICT_FAULT);
    assert_string_equal(suspect(diagnoses->pdata[0], 0)->component, "db");
}

TEST(an_objective_that_never_held_is_unexplained_with_a_warning) {
    g_auto(Scene) scene = SCENE("", "web_latency_seconds 2", "db_cpu 20");
    g_autoptr(Notices) notices = notices_new(NULL, NULL);
    DiagnoseOptions options = {.objectives = (const char *const[]){SLO, NULL}};
    g_autoptr(GPtrArray) diagnoses = diagnose(scene.observations, &options, notices, NULL);
    assert_int_equal(((Diagnosis *)diagnoses->pdata[0])->verdict, VERDICT_UNEXPLAINED);
    assert_contains(notices_warning(notices, notices_warning_count(notices) - 1), "healthy epochs");
}

TEST(a_large_system_gives_the_same_answer_on_any_number_of_threads) {
    g_autoptr(GPtrArray) rows = g_ptr_array_new_null_terminated(0, g_free, true);
    g_ptr_array_add(rows, g_strdup(SLOW_WEB));
    for (int i = 0; i < 1200; i++) {
        g_ptr_array_add(rows, g_strdup_printf("cpu{app=\"s%d\"} 20 %d", i, i == 700 ? 95 : 20));
    }
    g_auto(Scene) scene = scene_new("", (const char *const *)rows->pdata);
    omp_set_num_threads(1);
    g_autoptr(Diagnosis) one = scene_diagnose(&scene, SLO);
    omp_set_num_threads(3);
    g_autoptr(Diagnosis) three = scene_diagnose(&scene, SLO);
    assert_string_equal(suspect(one, 0)->component, "s700");
    for (size_t rank = 0; rank < one->suspects->len; rank++) {
        assert_string_equal(suspect(one, rank)->component, suspect(three, rank)->component);
        assert_true(suspect(one, rank)->probability == suspect(three, rank)->probability);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_busy_disk_is_named_with_its_evidence),
        cmocka_unit_test(a_rush_of_packets_is_not_blamed_on_the_cpu_that_handles_them),
        cmocka_unit_test(a_callee_that_waits_for_a_flooded_caller_is_not_blamed),
        cmocka_unit_test(a_slow_callee_explains_its_callers_away),
        cmocka_unit_test(a_callee_too_small_to_matter_does_not),
        cmocka_unit_test(trouble_spreads_round_a_cycle_and_without_a_topology),
        cmocka_unit_test(a_slow_network_shows_in_the_callers_alone),
        cmocka_unit_test(a_component_that_falls_silent_is_blamed),
        cmocka_unit_test(two_faults_are_both_sure),
        cmocka_unit_test(more_load_explains_everything_but_what_outgrows_it),
        cmocka_unit_test(less_load_is_workload_unless_the_objective_broke),
        cmocka_unit_test(the_least_innocent_component_is_not_blamed),
        cmocka_unit_test(without_an_objective_a_plain_move_is_shown_though_nothing_is_blamed),
        cmocka_unit_test(a_caller_that_floods_its_callee_is_to_blame),
        cmocka_unit_test(a_quiet_window_is_none_and_still_ranks),
        cmocka_unit_test(a_flapping_objective_is_judged_by_its_violating_epochs),
        cmocka_unit_test(a_part_is_named_only_on_its_own_evidence),
        cmocka_unit_test(a_lone_symptom_explains_nothing),
        cmocka_unit_test(an_incident_that_covers_all_the_data_is_refused),
        cmocka_unit_test(an_onset_marked_late_does_not_spoil_the_baseline),
        cmocka_unit_test(without_an_objective_a_window_deep_in_a_fault_is_not_clear),
        cmocka_unit_test(an_objective_that_never_held_is_unexplained_with_a_warning),
        cmocka_unit_test(a_large_system_gives_the_same_answer_on_any_number_of_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
