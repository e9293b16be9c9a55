#include "store/export_import.h"

#include "store/annotations.h"
#include "store/changes.h"
#include "store/incidents.h"
#include "store/models.h"
#include "support/check.h"
#include "support/past.h"
#include "support/scratch.h"

/* Of a store with every kind of record, and two annotated incidents that overlap. */
static char *sample_export(void) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Store) store = past_store(scratch_path(scratch, "db"));
    past_record(store, past_diagnosis(0xa1, 0, 10));
    past_record(store, past_diagnosis(0xb2, 20, 30));
    assert_true(store_annotate(
        store, 0xa1, &(Annotation){"backup", "db", "été\n\xff", "disk", "web"}, NULL, NULL));
    assert_true(store_annotate(store, 0xb2, &(Annotation){.note = "again"}, NULL, NULL));
    past_record(store, past_diagnosis(0xa1, 0, 30));
    g_autoptr(Ensemble) models = ensemble_new();
    Model model = past_model("disk", 0.1F);
    ensemble_add(models, &model, "eu",
                 &(TrackRecord){{60, 30}, {1, 29}, PAST_START_MS + 1, PAST_START_MS});
    assert_true(store_save_models(store, "us", models, NULL));
    g_autoptr(GArray) changes = changes_new();
    changes_add(changes,
                (Change){{PAST_START_MS, PAST_START_MS}, NULL, CHANGE_DEPLOY, "v2 of all"});
    assert_true(store_save_changes(store, "us", changes, NULL));
    past_save_template(store, 7, "ready", LEVEL_UNKNOWN);
    past_save_template(store, 8, "user <*> left", LEVEL_INFO);
    return past_export(store);
}

static ImportSummary import_text(Store *store, const char *text, Notices *notices, GError **error) {
    g_autoptr(InputStream) input = input_stream_from_bytes("in.json", text, strlen(text), NULL);
    ImportSummary summary;
    store_import(store, input, &summary, notices, error);
    return summary;
}

TEST(a_round_trip_is_exact_and_a_second_import_changes_nothing) {
    g_autofree char *exported = sample_export();
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Store) store = past_store(scratch_path(scratch, "db"));
    for (size_t round = 0; round < 2; round++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Notices) notices = notices_new(NULL, NULL);
        ImportSummary summary = import_text(store, exported, notices, &error);
        assert_no_error(error);
        assert_int_equal(summary.added, round ? 0 : 2);
        assert_int_equal(summary.present, round ? 2 : 0);
        assert_int_equal(notices_warning_count(notices), 0);
        g_autofree char *again = past_export(store);
        assert_string_equal(again, exported);
        assert_contains(again, "v2 of all");
    }
}

TEST(exports_laid_end_to_end_double_nothing) {
    g_autofree char *exported = sample_export();
    g_autofree char *twice = g_strconcat(exported, exported, NULL);
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Store) store = past_store(scratch_path(scratch, "db"));
    assert_int_equal(import_text(store, twice, NULL, NULL).present, 2);
    g_autofree char *again = past_export(store);
    assert_string_equal(again, exported);
}

TEST(an_import_fills_gaps_in_an_annotation_and_overwrites_nothing) {
    g_autofree char *exported = sample_export();
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Store) store = past_store(scratch_path(scratch, "db"));
    past_record(store, past_diagnosis(0xc3, 2, 8));
    assert_true(store_annotate(store, 0xc3, &(Annotation){.label = "vacuum"}, NULL, NULL));
    g_autoptr(Notices) notices = notices_new(NULL, NULL);
    assert_int_equal(import_text(store, exported, notices, NULL).present, 1);
    g_autoptr(Diagnosis) merged = store_load_incident(store, 0xc3, NULL);
    assert_string_equal(merged->annotation.label, "vacuum");
    assert_string_equal(merged->annotation.component, "db");
    assert_contains(notices_warning(notices, 0),
                    "c3 keeps its own label; the export has \"backup\"");
}

static void assert_refused(const char *text, const char *why) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Store) store = past_store(scratch_path(scratch, "db"));
    g_autofree char *before = past_export(store);
    g_autoptr(GError) error = NULL;
    import_text(store, text, NULL, &error);
    assert_error_says(error, "in.json");
    assert_error_says(error, why);
    g_autofree char *after = past_export(store);
    assert_string_equal(after, before);
}

TEST(one_bad_value_imports_nothing_and_is_named) {
    const char *faults[][3] = {
        {"\"culprit_store\": 2", "\"culprit_store\": 99", "a newer culprit wrote this export"},
        {"\"culprit_store\": 2,", "", "not an export"},
        {"\"00000000000000b2\"", "\"b2\"", "\"id\" must be 16 hexadecimal digits, not \"b2\""},
        {"\"fault\"", "\"gremlins\"", "\"verdict\" must be one of none, fault, workload"},
        {"\"flush took <*> ms\"", "null", "\"message\" must be given with an example"},
        {"0.94", "94", "in \"causes\", \"probability\" must be from 0 to 1, not \"94\""},
        {"15.1", "\"15,1\"", "\"baseline\" must be a number, not \"15,1\""},
        {"\"2026-03-02T00:20:00Z\"", "\"noon\"", "\"start\" must be a time"},
        {"\"2026-03-02T00:20:00Z\"", "\"2027-03-02T00:20:00Z\"", "must be later than the start"},
        {"\"attribution\": -1", "\"attribution\": 2", "a whole number from -1 to 1"},
        {"\"model\": \"", "\"model\": \"x", "\"model\" must be as culprit wrote it"},
        {"\"text\": \"user <*> left\"", "\"text\": null", "\"text\" must be given"},
        {"\"models\": [", "\"models\": [3, ", "an object, in { }, was expected"},
        {"\n]}\n", "", "cut short"}};
    g_autofree char *exported = sample_export();
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        g_autoptr(GString) text = g_string_new(exported);
        assert_true(g_string_replace(text, faults[i][0], faults[i][1], 1));
        assert_refused(text->str, faults[i][2]);
    }
}

TEST(other_documents_are_refused) {
    assert_refused("", "not valid JSON");
    assert_refused("time,cpu\n", "not valid JSON");
    assert_refused("[]", "not an export");
    assert_refused("{\"incidents\": [{\"id\": \"7f3a09c4e1b25d68\"}], \"warnings\": []}",
                   "not an export");
    assert_refused("{\"culprit_store\": 2, \"incidents\": {}}", "not an export");
}

TEST(unknown_members_are_ignored_and_order_does_not_matter) {
    g_autofree char *exported = sample_export();
    g_autoptr(GString) text = g_string_new(exported);
    g_string_replace(text, "\"culprit_store\": 2", "\"events\": [{\"incidents\": [1]}]", 1);
    g_string_replace(text, "\"verdict\":", "\"severity\": {\"a\": [1]}, \"verdict\":", 0);
    g_string_replace(text, "\n]}\n", "], \"culprit_store\": 2}", 1);
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Store) store = past_store(scratch_path(scratch, "db"));
    import_text(store, text->str, NULL, NULL);
    g_autofree char *again = past_export(store);
    assert_string_equal(again, exported);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_round_trip_is_exact_and_a_second_import_changes_nothing),
        cmocka_unit_test(exports_laid_end_to_end_double_nothing),
        cmocka_unit_test(an_import_fills_gaps_in_an_annotation_and_overwrites_nothing),
        cmocka_unit_test(one_bad_value_imports_nothing_and_is_named),
        cmocka_unit_test(other_documents_are_refused),
        cmocka_unit_test(unknown_members_are_ignored_and_order_does_not_matter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
