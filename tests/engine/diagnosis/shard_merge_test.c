#include "engine/diagnosis/shard_merge.h"

#include "engine/recall/similarity.h"
#include "report/affected_report.h"
#include "support/check.h"
#include "support/estate.h"
#include "support/scene.h"
#include "support/shards.h"

#define SLO "web_latency < 0.5"

static const Suspect *lead_of(const Diagnosis *diagnosis) {
    return &g_array_index(diagnosis->suspects, Suspect, 0);
}

static void assert_same_answer(const Diagnosis *split, const Diagnosis *whole) {
    assert_int_equal(split->id, whole->id);
    assert_int_equal(split->verdict, whole->verdict);
    assert_int_equal(split->load, whole->load);
    assert_int_equal(split->blind_spots->len, whole->blind_spots->len);
    assert_string_equal(lead_of(split)->component, lead_of(whole)->component);
    assert_ptr_equal(lead_of(split)->part, lead_of(whole)->part);
    assert_int_equal(g_strcmp0(lead_of(split)->replica, lead_of(whole)->replica), 0);
    assert_near(lead_of(split)->probability, lead_of(whole)->probability, 0.01);
    assert_int_equal(split->affected->len, whole->affected->len);
    if (whole->affected->len > 0) {
        g_autofree char *found = affected_format(split->affected);
        g_autofree char *expected = affected_format(whole->affected);
        assert_string_equal(found, expected);
    }
    assert_int_equal(split->symptoms->len, whole->symptoms->len);
    for (guint i = 0; i < MIN(whole->symptoms->len, 3); i++) {
        assert_string_equal(g_array_index(split->symptoms, Symptom, i).series,
                            g_array_index(whole->symptoms, Symptom, i).series);
    }
}

/* Takes the scene. Returns the diagnosis by one process. */
static Diagnosis *scene_compare(Scene taken) {
    g_auto(Scene) scene = taken;
    Diagnosis *whole = scene_diagnose(&scene, SLO);
    DiagnoseOptions options = {.objectives = (const char *const[]){SLO, NULL},
                               .topology = scene.topology};
    for (size_t count = 2; count <= 4; count++) {
        g_autoptr(Diagnosis) split = shards_diagnose(
            scene.observations, options, scene_series(&scene, "web_latency"), count, NULL);
        assert_same_answer(split, whole);
    }
    return whole;
}

TEST(a_fault_in_another_shard_explains_its_callers_away) {
    g_autoptr(Diagnosis) whole = scene_compare(
        SCENE("web>api api>db api>cache", "web_latency 0.2 1.5", "web_requests 100",
              "api_latency 0.1 1.4", "api_requests 100", "api_cpu 30", "db_latency 0.03 1.3",
              "db_requests 300", "db_disk_busy 15 90", "cache_latency 0.002 0.004"));
    assert_string_equal(lead_of(whole)->component, "db");
}

TEST(the_leads_load_excuses_every_shards_resources) {
    g_autoptr(Diagnosis) whole =
        scene_compare(SCENE("web>api api>db", "web_latency 0.2 1.5", "web_requests 100 250",
                            "web_cpu 20 50", "api_cpu 30 75", "db_cpu 25 62"));
    assert_int_equal(whole->verdict, VERDICT_WORKLOAD);
}

TEST(one_bad_replica_is_named_across_shards) {
    g_autoptr(Diagnosis) whole = scene_compare(
        SCENE("web>api", "web_latency 0.2 1.5", "cpu{service=\"api\",pod=\"api-1\"} 30",
              "cpu{service=\"api\",pod=\"api-2\"} 30 95", "cpu{service=\"api\",pod=\"api-3\"} 30"));
    assert_string_equal(lead_of(whole)->replica, "api-2");
}

TEST(who_is_affected_is_found_in_another_shards_requests) {
    g_autoptr(Diagnosis) whole = scene_compare(
        SCENE("web>api", "web_latency 0.2 1.5", "latency{service=\"api\",tenant=\"acme\"} 0.1",
              "latency{service=\"api\",tenant=\"globex\"} 0.1 4",
              "latency{service=\"api\",tenant=\"initech\"} 0.1",
              "latency{service=\"api\",tenant=\"umbrella\"} 0.1"));
    assert_int_equal(whole->affected->len, 1);
    const GArray *labels = g_array_index(whole->affected, Affected, 0).labels;
    assert_string_equal(g_array_index(labels, SliceLabel, 0).value, "globex");
}

TEST(a_component_that_falls_silent_or_has_no_data_is_seen_as_such) {
    g_autoptr(Diagnosis) whole = scene_compare(
        SCENE("web>api api>db web>mail", "web_latency 0.2 1.5", "api_cpu 30", "db_cpu 25 nan"));
    assert_string_equal(lead_of(whole)->component, "db");
    assert_int_equal(whole->blind_spots->len, 2);
}

TEST(eight_shards_of_thousands_of_series_agree_with_one_process) {
    g_autoptr(Estate) estate = estate_new((EstateShape){60, 2, 144, TROUBLE_FAULT, {0}});
    for (size_t epoch = 0; epoch < estate->shape.epoch_count; epoch++) {
        estate_measure(estate);
        estate_step(estate);
    }
    g_autoptr(Diagnosis) whole = estate_diagnose(estate, COMPARISON_CHOSEN);
    g_autoptr(PastIncidents) past = past_incidents_new();
    g_autoptr(Ensemble) learned = learner_ensemble(estate->learner);
    g_autoptr(Ensemble) models = ensemble_new();
    models_adopt(models, learned);
    DiagnoseOptions options = {.objectives = (const char *const[]){whole->objective.text, NULL},
                               .incident = whole->time,
                               .topology = estate->topology,
                               .models = models,
                               .past = past};
    size_t watched = 0;
    assert_true(frame_find_series(estate->observations->frame, whole->objective.subject, &watched));
    g_autoptr(Diagnosis) split = shards_diagnose(estate->observations, options, watched, 8, NULL);
    assert_string_equal(lead_of(split)->component, estate->faulty);
    assert_same_answer(split, whole);
    g_autoptr(Probe) probe = probe_new();
    probe_aim(probe, whole->signature);
    assert_true(probe_similarity(probe, split->signature) > 0.95);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fault_in_another_shard_explains_its_callers_away),
        cmocka_unit_test(the_leads_load_excuses_every_shards_resources),
        cmocka_unit_test(one_bad_replica_is_named_across_shards),
        cmocka_unit_test(who_is_affected_is_found_in_another_shards_requests),
        cmocka_unit_test(a_component_that_falls_silent_or_has_no_data_is_seen_as_such),
        cmocka_unit_test(eight_shards_of_thousands_of_series_agree_with_one_process),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
