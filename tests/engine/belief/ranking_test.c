#include "engine/belief/ranking.h"

#include "base/names.h"
#include "engine/belief/reasons.h"
#include "engine/belief/resemblance.h"
#include "store/table_records.h"
#include "support/check.h"
#include "support/scene.h"

#define SLO "web_latency_seconds < 0.5"
#define CALLS "web>api api>db api>cache"
#define SLOW "web_latency_seconds 0.2 1.5", "api_latency_seconds 0.1 1.4", "cache_cpu_percent 10"

/* Takes the scene. */
static EvidenceTable *table_of(Scene taken) {
    g_auto(Scene) scene = taken;
    g_autoptr(Diagnosis) diagnosis = scene_diagnose(&scene, SLO);
    return g_steal_pointer(&diagnosis->table);
}

static EvidenceTable *busy_disk(void) {
    return table_of(
        SCENE(CALLS, SLOW, "db_latency_seconds 0.05 1.3", "db_disk_busy_percent 15 90"));
}

static double probability_of(const EvidenceTable *table, const GArray *labelled_examples,
                             const char *name) {
    RankingModel model = ranking_model_train(labelled_examples);
    g_autoptr(Ranking) ranking = ranking_new(table, &model);
    return ranking->beliefs.origins[system_view_find(ranking->view, name_intern(name))].faulty;
}

/* Takes the table. */
static void labelled_example_append(GArray *labelled_examples, EvidenceTable *table,
                                    const char *component) {
    LabelledExample labelled_example = {
        .located = true, .confidences = confidences_new(), .table = table};
    truth_add(&labelled_example.window.truth, component, NULL, NULL);
    signals_note(table, labelled_example.confidences.signals);
    g_array_append_val(labelled_examples, labelled_example);
}

TEST(every_shipped_weight_is_there_and_has_its_sign) {
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(SOURCE_DIR "/model/weights.txt", &text, NULL, NULL));
    Weights weights = weights_shipped();
    for (WeightId id = 0; id < WEIGHT_COUNT; id++) {
        g_autofree char *line = g_strdup_printf("\n%s %.3f\n", weight_name(id), weights.of[id]);
        assert_contains(text, line);
        assert_true(weight_sign(id) * weights.of[id] >= 0);
    }
}

TEST(the_explanations_share_one_posterior) {
    g_autoptr(EvidenceTable) table = busy_disk();
    RankingModel model = ranking_model_train(NULL);
    g_autoptr(Ranking) ranking = ranking_new(table, &model);
    assert_near(ranking->nothing, 0, 0);
    assert_near(ranking->unmeasured + ranking->beliefs.workload + ranking->fault, 1, 1e-12);
}

static bool is_said_to_have_dependents(const char *calls) {
    g_autoptr(EvidenceTable) table = table_of(SCENE(calls, SLOW, "db_latency_seconds 0.05 1.3"));
    RankingModel model = ranking_model_train(NULL);
    g_autoptr(Ranking) ranking = ranking_new(table, &model);
    g_autoptr(GArray) reasons =
        reasons_find(ranking, system_view_find(ranking->view, name_intern("db")), SIZE_MAX);
    bool is_said = false;
    for (guint i = 0; i < reasons->len; i++) {
        is_said |= strstr(g_array_index(reasons, Reason, i).text, "depend on it") != NULL;
    }
    return is_said;
}

TEST(only_a_known_call_is_given_as_a_reason) {
    assert_true(is_said_to_have_dependents(CALLS));
    assert_false(is_said_to_have_dependents(""));
}

TEST(a_spans_own_time_is_told_from_its_latency) {
    EvidenceRow row = {.component = "db",
                       .series = "span_own_time_p50_seconds{service=\"db\"}",
                       .metric = "span_own_time_p50_seconds",
                       .signal = SIGNAL_LATENCY,
                       .exclusive = true,
                       .baseline = 1,
                       .incident = 3,
                       .unit = UNIT_NONE};
    g_autofree char *text = evidence_row_format(&row);
    assert_string_equal(text, "own time of db, 1 -> 3");
}

TEST(the_reasons_add_up_to_the_log_odds) {
    g_autoptr(EvidenceTable) table = busy_disk();
    RankingModel model = ranking_model_train(NULL);
    g_autoptr(Ranking) ranking = ranking_new(table, &model);
    size_t db = system_view_find(ranking->view, name_intern("db"));
    const Hypothesis *origin = hypothesis_of_origin(ranking->hypotheses, db);
    g_autoptr(GArray) reasons = reasons_find(ranking, db, SIZE_MAX);
    double sum = origin->log_prior;
    for (guint i = 0; i < reasons->len; i++) {
        sum += g_array_index(reasons, Reason, i).weight;
    }
    assert_near(sum, hypothesis_log_odds(origin, &ranking->weights), 0.1);
    assert_contains(g_array_index(reasons, Reason, 0).series, "db_");
    assert_contains(g_array_index(reasons, Reason, 1).series, "db_");
}

static void table_member_describe(Codec *codec, void *table) {
    evidence_table_describe(codec, table);
}

TEST(a_stored_table_ranks_the_same) {
    g_autoptr(EvidenceTable) table = busy_disk();
    g_autofree char *text = codec_encode(table_member_describe, &table);
    g_auto(JsonTree) tree = {0};
    g_autoptr(EvidenceTable) stored = NULL;
    assert_true(json_tree_parse(&tree, "a table", text, NULL));
    assert_true(codec_decode(table_member_describe, tree.root, &stored, NULL));
    assert_int_equal(stored->rows->len, table->rows->len);
    assert_near(probability_of(stored, NULL, "api"), probability_of(table, NULL, "api"), 1e-12);
}

/* Only `web` measures its calls. */
static Scene partly_measured(const char *calls, const char *stock) {
    Scene scene = SCENE(calls, "web_latency_seconds 0.2 1.5",
                        "client_latency_seconds{service=\"web\",callee=\"api\"} 0.1 1.4",
                        "api_latency_seconds 0.1 1.4", stock);
    scene.observations->calls_partial = true;
    return scene;
}

TEST(a_service_with_no_measured_calls_may_wait_for_one_with_no_known_caller) {
    g_autoptr(EvidenceTable) waits =
        table_of(partly_measured("", "stock_latency_seconds 0.05 1.35"));
    assert_true(probability_of(waits, NULL, "stock") > 0.8);

    g_auto(Scene) alone = partly_measured("", "stock_latency_seconds 0.05");
    g_autoptr(Diagnosis) diagnosis = scene_diagnose(&alone, SLO);
    assert_true(probability_of(diagnosis->table, NULL, "api") > 0.8);
    assert_contains(g_array_index(diagnosis->blind_spots, BlindSpot, 0).text, "whether api calls");
}

TEST(a_given_call_graph_is_taken_at_its_word) {
    g_autoptr(EvidenceTable) table =
        table_of(partly_measured("web>api api>db", "stock_latency_seconds 0.05 1.35"));
    assert_true(probability_of(table, NULL, "stock") < 0.5);
}

TEST(a_labelled_example_does_not_capture_another_fault_with_the_same_symptoms) {
    g_autoptr(GArray) labelled_examples = labelled_examples_new();
    labelled_example_append(labelled_examples,
                            table_of(SCENE(CALLS, SLOW, "db_locks_waiting 1 40")), "db");
    g_autoptr(EvidenceTable) lock = table_of(SCENE(CALLS, SLOW, "db_locks_waiting 1 35"));
    g_autoptr(EvidenceTable) leak = table_of(SCENE(CALLS, SLOW, "db_locks_waiting 1"));
    assert_true(probability_of(lock, labelled_examples, "db") >
                5 * probability_of(lock, NULL, "db"));
    assert_true(probability_of(leak, labelled_examples, "db") < 0.1);
    assert_true(probability_of(leak, labelled_examples, "api") > 0.8);
}

TEST(labelled_examples_move_the_weights_for_components_that_they_do_not_name) {
    g_autoptr(GArray) labelled_examples = labelled_examples_new();
    for (int i = 0; i < 20; i++) {
        labelled_example_append(labelled_examples,
                                table_of(SCENE(CALLS, SLOW, "db_locks_waiting 1 40")), "db");
    }
    g_autoptr(EvidenceTable) other =
        table_of(SCENE(CALLS, SLOW, "db_locks_waiting 1", "cache_evictions 1 40"));
    assert_true(probability_of(other, labelled_examples, "cache") >
                1.2 * probability_of(other, NULL, "cache"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shipped_weight_is_there_and_has_its_sign),
        cmocka_unit_test(the_explanations_share_one_posterior),
        cmocka_unit_test(only_a_known_call_is_given_as_a_reason),
        cmocka_unit_test(a_spans_own_time_is_told_from_its_latency),
        cmocka_unit_test(the_reasons_add_up_to_the_log_odds),
        cmocka_unit_test(a_stored_table_ranks_the_same),
        cmocka_unit_test(a_service_with_no_measured_calls_may_wait_for_one_with_no_known_caller),
        cmocka_unit_test(a_given_call_graph_is_taken_at_its_word),
        cmocka_unit_test(a_labelled_example_does_not_capture_another_fault_with_the_same_symptoms),
        cmocka_unit_test(labelled_examples_move_the_weights_for_components_that_they_do_not_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
