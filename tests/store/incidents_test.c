#include "store/incidents.h"

#include <math.h>

#include "base/names.h"
#include "store/annotations.h"
#include "store/models.h"
#include "store/sql.h"
#include "store/tracked_incidents.h"
#include "support/check.h"
#include "support/past.h"
#include "support/scratch.h"

static void annotate(Store *store, uint64_t id, Annotation change) {
    assert_true(store_annotate(store, id, &change, NULL, NULL));
}

TEST(an_incident_comes_back_whole) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Store) store = past_store(scratch_path(scratch, "db"));
    past_record(store, past_diagnosis(UINT64_MAX, 0, 30));
    g_autoptr(Diagnosis) loaded = store_load_incident(store, UINT64_MAX, NULL);
    g_autoptr(Diagnosis) original = past_diagnosis(UINT64_MAX, 0, 30);
    assert_memory_equal(&loaded->time, &original->time, sizeof(TimeRange));
    assert_string_equal(loaded->objective.bound, "< 1");
    assert_true(loaded->objective.broke && loaded->trained && !loaded->exact);
    assert_int_equal(loaded->baseline.epoch_count, 60);
    assert_string_equal(g_array_index(loaded->suspects, Suspect, 0).part, "disk");
    assert_null(g_array_index(loaded->suspects, Suspect, 1).part);
    const Symptom *symptom = &g_array_index(loaded->symptoms, Symptom, 0);
    assert_true(symptom->score == 1.0 / 3 && symptom->trend[5] == 5.0F / 7);
    assert_true(isnan(symptom->incident) && isnan(symptom->trend[3]));
    assert_string_equal(symptom->example, g_array_index(original->symptoms, Symptom, 0).example);
    assert_int_equal(symptom->first_seen, INT64_C(1772452805250));
    assert_int_equal(loaded->signature->len, 3);
    const SignatureEntry *entry = signature_entry(loaded->signature, 2);
    assert_string_equal(name_text(entry->series), "free");
    assert_true(entry->deviation == -1946 && entry->attribution == -1 && entry->telling);
    assert_false(signature_entry(loaded->signature, 1)->telling);
}

TEST(diagnosed_again_it_keeps_its_id_and_annotation) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Store) store = past_store(scratch_path(scratch, "db"));
    past_record(store, past_diagnosis(1, 0, 30));
    annotate(store, 1, (Annotation){.label = "backup"});
    assert_int_equal(past_record(store, past_diagnosis(2, 29, 45)), 1);
    g_autoptr(PastIncidents) past = store_load_past_incidents(store, NULL);
    assert_int_equal(past->len, 1);
    const PastIncident *incident = past_incident_at(past, 0);
    assert_string_equal(incident->annotation.label, "backup");
    assert_string_equal(incident->suspect, "db");
    assert_int_equal(incident->time.end, PAST_START_MS + 45 * MINUTE_MS);
}

TEST(those_recorded_together_find_one_that_ends_long_after_them) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Store) store = past_store(scratch_path(scratch, "db"));
    past_record(store, past_diagnosis(1, 100, 105));
    past_record(store, past_diagnosis(2, 200, 230));
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func((GDestroyNotify)diagnosis_free);
    g_ptr_array_add(found, past_diagnosis(3, 190, 201));
    g_ptr_array_add(found, past_diagnosis(4, 300, 900));
    g_ptr_array_add(found, past_diagnosis(5, 290, 301));
    assert_true(store_record(store, found, (RunCoverage){0}, NULL, NULL));
    assert_int_equal(((Diagnosis *)found->pdata[0])->id, 2);
    assert_int_equal(((Diagnosis *)found->pdata[2])->id, 4);
    assert_int_equal(past_count(store), 3);
}

/* Records that a watcher blames api until `end_minute`, and returns whom the store blames then. */
static const char *api_blame(Store *store, int end_minute, bool is_partial, bool sees_db) {
    g_autoptr(Diagnosis) found = past_diagnosis(1, 0, end_minute);
    Suspect *first = &g_array_index(found->suspects, Suspect, 0);
    g_free(first->component);
    first->component = g_strdup("api");
    g_array_set_size(found->symptoms, sees_db ? found->symptoms->len : 0);
    if (is_partial) {
        blind_spots_add(found->blind_spots, BLIND_PARTIAL, NULL, (TimeRange){0}, "no answer");
    }
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    g_ptr_array_add(one, found);
    assert_true(store_record(store, one, (RunCoverage){.watched = true}, NULL, NULL));
    g_autoptr(Diagnosis) kept = store_load_incident(store, 1, NULL);
    assert_int_equal(kept->time.end, PAST_START_MS + end_minute * MINUTE_MS);
    return name_intern(g_array_index(kept->suspects, Suspect, 0).component);
}

TEST(a_cause_is_not_cleared_by_a_source_that_drops_out) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Store) store = past_store(scratch_path(scratch, "db"));
    past_record(store, past_diagnosis(1, 0, 30));
    assert_string_equal(api_blame(store, 40, true, false), "db");
    assert_string_equal(api_blame(store, 41, false, false), "api");
    past_record(store, past_diagnosis(1, 0, 41));
    assert_string_equal(api_blame(store, 42, true, true), "api");
}

TEST(another_instance_slo_or_time_is_another_incident) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Store) store = past_store(scratch_path(scratch, "db"));
    past_record(store, past_diagnosis(1, 0, 30));
    assert_int_equal(past_record(store, past_diagnosis(2, 30, 60)), 2);
    Diagnosis *elsewhere = past_diagnosis(3, 0, 30);
    elsewhere->instance[0] = 'D';
    assert_int_equal(past_record(store, elsewhere), 3);
    for (uint64_t id = 4; id <= 5; id++) {
        Diagnosis *without_slo = past_diagnosis(id, 0, 30);
        g_clear_pointer(&without_slo->objective.text, g_free);
        assert_int_equal(past_record(store, without_slo), 4);
    }
}

TEST(an_id_that_is_taken_is_not_reused) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Store) store = past_store(scratch_path(scratch, "db"));
    past_record(store, past_diagnosis(1, 0, 30));
    assert_int_not_equal(past_record(store, past_diagnosis(1, 60, 90)), 1);
    assert_int_equal(past_count(store), 2);
}

TEST(incidents_that_grow_together_lose_no_annotation) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Store) store = past_store(scratch_path(scratch, "db"));
    for (int n = 1; n <= 3; n++) {
        past_record(store, past_diagnosis((uint64_t)n, n * 20, n * 20 + 10));
    }
    annotate(store, 2, (Annotation){.note = "second"});
    annotate(store, 3, (Annotation){.note = "third"});
    assert_int_equal(past_record(store, past_diagnosis(1, 20, 70)), 2);
    g_autoptr(PastIncidents) past = store_load_past_incidents(store, NULL);
    assert_int_equal(past->len, 2);
    assert_string_equal(past_incident_at(past, 1)->annotation.note, "third");
}

TEST(an_incident_teaches_its_models_once) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Store) store = past_store(scratch_path(scratch, "db"));
    const int starts[] = {0, 10, 100};
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
        Diagnosis *diagnosis = past_diagnosis(i, starts[i], starts[i] + 30);
        Model model = past_model("disk", 5);
        diagnosis->learned = ensemble_new();
        ensemble_add(diagnosis->learned, &model, "default", &(TrackRecord){.epochs = {60, 30}});
        past_record(store, diagnosis);
    }
    g_autoptr(Ensemble) models = store_load_models(store, "default", false, NULL);
    assert_int_equal(ensemble_member(models, 0)->trust.epochs[HEALTHY], 120);
}

TEST(an_annotation_is_corrected_and_removed_field_by_field) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Store) store = past_store(scratch_path(scratch, "db"));
    past_record(store, past_diagnosis(1, 0, 30));
    annotate(store, 1, (Annotation){"backup", "db", "'; DROP TABLE incidents; --", "disk", NULL});
    annotate(store, 1, (Annotation){.label = "vacuum", .component = ""});
    g_autoptr(Diagnosis) corrected = store_load_incident(store, 1, NULL);
    assert_string_equal(corrected->annotation.label, "vacuum");
    assert_null(corrected->annotation.component);
    assert_string_equal(corrected->annotation.note, "'; DROP TABLE incidents; --");
    annotate(store, 1, (Annotation){"", "", "", "", NULL});
    assert_int_equal(query_run(query_new(store, "SELECT count(*) FROM annotations", NULL)), 0);
    g_autoptr(GError) error = NULL;
    assert_false(store_annotate(store, 2, &(Annotation){.label = "x"}, NULL, &error));
    assert_error_says(error, "there is no incident 0000000000000002");
}

TEST(a_prefix_must_be_unique) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Store) store = past_store(scratch_path(scratch, "db"));
    past_record(store, past_diagnosis(0x7f3affffffffffff, 0, 30));
    past_record(store, past_diagnosis(0x7f3b000000000000, 60, 90));
    uint64_t id = 0;
    assert_true(store_resolve(store, "7F3A", &id, NULL));
    assert_int_equal(id, 0x7f3affffffffffff);
    const char *refused[][2] = {{"7f3", "2 incidents start with 7f3, such as 7f3affffffffffff and"},
                                {"7f4", "there is no incident 7f4"},
                                {"7f%", "not an incident's id"},
                                {"", "not an incident's id"}};
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) {
        g_autoptr(GError) error = NULL;
        assert_false(store_resolve(store, refused[i][0], &id, &error));
        assert_error_says(error, refused[i][1]);
    }
}

TEST(damaged_rows_are_reported) {
    const char *damages[] = {"UPDATE evidence SET diagnosis = '{\"id\": 3'",
                             "UPDATE evidence SET diagnosis = ''",
                             "UPDATE signatures SET entries = x'ffffffff00000000'",
                             "UPDATE signatures SET entries = x'0100'",
                             "DELETE FROM evidence",
                             "DROP TABLE series"};
    for (size_t i = 0; i < G_N_ELEMENTS(damages); i++) {
        g_autoptr(Scratch) scratch = scratch_new();
        g_autoptr(Store) store = past_store(scratch_path(scratch, "db"));
        past_record(store, past_diagnosis(1, 0, 30));
        sql_execute(store, damages[i]);
        g_autoptr(GError) error = NULL;
        assert_null(store_load_incident(store, 1, &error));
        assert_error_says(error, "the store is damaged");
    }
}

static void record_done(Store *store, uint64_t id, const char *scores) {
    Diagnosis *diagnosis = past_diagnosis(id, 100 * (int)id, 100 * (int)id + 30);
    g_array_unref(diagnosis->signature);
    diagnosis->signature = past_signature(scores);
    past_record(store, diagnosis);
    tracked_incident_write(store, &(TrackedIncident){.id = id, .done = true});
}

TEST(names_expire_with_their_last_signature_and_mislead_no_other_connection) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Store) store = past_store(scratch_path(scratch, "db"));
    g_autoptr(Store) other = past_store(scratch_path(scratch, "db"));
    record_done(store, 1, "gone=9 shared=8");
    record_done(store, 2, "shared=9 kept=8");
    record_done(store, 3, "lost=9 last=8");
    annotate(store, 2, (Annotation){.label = "backup"});
    assert_int_equal(past_count(other), 3);
    sql_begin(store, SQL_WRITE);
    g_autoptr(GArray) removed = g_array_new(false, false, sizeof(uint64_t));
    tracked_incidents_expire(store, "default", PAST_START_MS + DAY_MS, removed);
    assert_int_equal(removed->len, 2);
    assert_true(sql_end(store, NULL));
    record_done(store, 4, "new=9 gone=8");
    assert_true(query_run(query_new(store,
                                    "SELECT group_concat(name) = 'shared,kept,last,new,gone' FROM"
                                    " (SELECT name FROM series ORDER BY number)",
                                    NULL)));
    for (Store **reader = (Store *[]){store, other, NULL}; *reader; reader++) {
        g_autoptr(PastIncidents) past = store_load_past_incidents(*reader, NULL);
        assert_int_equal(past->len, 2);
        assert_string_equal(
            name_text(signature_entry(past_incident_at(past, 0)->signature, 1)->series), "kept");
        assert_string_equal(
            name_text(signature_entry(past_incident_at(past, 1)->signature, 0)->series), "new");
    }
}

/* Keeps a range as the user marked it, and returns its id. */
static uint64_t range_keep(Store *store, int first_minute, int end_minute, Verdict verdict) {
    g_autoptr(Diagnosis) found = past_diagnosis(1, first_minute, end_minute);
    found->verdict = verdict;
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    g_ptr_array_add(one, found);
    assert_true(store_record(store, one, (RunCoverage){.window_given = true}, NULL, NULL));
    return found->id;
}

static void assert_stored(Store *store, uint64_t id, int first_minute, int end_minute) {
    g_autoptr(Diagnosis) kept = store_load_incident(store, id, NULL);
    assert_non_null(kept);
    assert_int_equal(kept->time.start, PAST_START_MS + first_minute * MINUTE_MS);
    assert_int_equal(kept->time.end, PAST_START_MS + end_minute * MINUTE_MS);
}

TEST(a_kept_range_and_a_stored_incident_never_change_each_other) {
    const int ranges[][2] = {{59, 90}, {35, 55}, {30, 50}, {30, 70}, {0, 120}};
    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++) {
        g_autoptr(Scratch) scratch = scratch_new();
        g_autoptr(Store) store = past_store(scratch_path(scratch, "db"));
        past_record(store, past_diagnosis(1, 30, 60));
        uint64_t id = range_keep(store, ranges[i][0], ranges[i][1], VERDICT_NONE);
        assert_stored(store, 1, 30, 60);
        assert_int_equal(range_keep(store, ranges[i][0], ranges[i][1], VERDICT_NONE), id);
        assert_int_equal(past_record(store, past_diagnosis(1, 30, 65)), 1);
        assert_stored(store, id, ranges[i][0], ranges[i][1]);
        assert_int_equal(past_count(store), 2);
    }
}

TEST(the_same_range_is_the_same_incident_and_keeps_its_finding) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Store) store = past_store(scratch_path(scratch, "db"));
    past_record(store, past_diagnosis(7, 30, 60));
    assert_int_equal(range_keep(store, 30, 60, VERDICT_NONE), 7);
    g_autoptr(Diagnosis) kept = store_load_incident(store, 7, NULL);
    assert_int_equal(kept->verdict, VERDICT_FAULT);
}

TEST(a_kept_range_grows_while_its_cause_stays) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Store) store = past_store(scratch_path(scratch, "db"));
    uint64_t id = range_keep(store, 30, 40, VERDICT_FAULT);
    assert_int_equal(range_keep(store, 30, 50, VERDICT_FAULT), id);
    assert_int_not_equal(range_keep(store, 30, 500, VERDICT_NONE), id);
    assert_stored(store, id, 30, 50);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_incident_comes_back_whole),
        cmocka_unit_test(diagnosed_again_it_keeps_its_id_and_annotation),
        cmocka_unit_test(those_recorded_together_find_one_that_ends_long_after_them),
        cmocka_unit_test(a_cause_is_not_cleared_by_a_source_that_drops_out),
        cmocka_unit_test(another_instance_slo_or_time_is_another_incident),
        cmocka_unit_test(an_id_that_is_taken_is_not_reused),
        cmocka_unit_test(incidents_that_grow_together_lose_no_annotation),
        cmocka_unit_test(an_incident_teaches_its_models_once),
        cmocka_unit_test(an_annotation_is_corrected_and_removed_field_by_field),
        cmocka_unit_test(a_prefix_must_be_unique),
        cmocka_unit_test(damaged_rows_are_reported),
        cmocka_unit_test(names_expire_with_their_last_signature_and_mislead_no_other_connection),
        cmocka_unit_test(a_kept_range_and_a_stored_incident_never_change_each_other),
        cmocka_unit_test(the_same_range_is_the_same_incident_and_keeps_its_finding),
        cmocka_unit_test(a_kept_range_grows_while_its_cause_stays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
