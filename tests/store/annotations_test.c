#include "store/annotations.h"

#include "store/labelled_examples.h"
#include "support/check.h"
#include "support/past.h"
#include "support/scratch.h"

/* Incident n, from 1, has the nth label; "-" is none. */
static Store *store_with(Scratch *scratch, const char *labels) {
    Store *store = past_store(scratch_path(scratch, "db"));
    g_auto(GStrv) each = g_strsplit(labels, " ", -1);
    for (int n = 1; each[n - 1]; n++) {
        past_record(store, past_diagnosis((uint64_t)n, n * 60, n * 60 + 30));
        Annotation change = {.label = g_str_equal(each[n - 1], "-") ? "" : each[n - 1]};
        assert_true(store_annotate(store, (uint64_t)n, &change, NULL, NULL));
    }
    return store;
}

static void assert_labels(Store *store, const char *expected) {
    g_autoptr(PastIncidents) past = store_load_past_incidents(store, NULL);
    g_autoptr(GString) labels = g_string_new(NULL);
    for (guint i = 0; i < past->len; i++) {
        const char *label = past_incident_at(past, i)->annotation.label;
        g_string_append_printf(labels, "%s%s", i ? " " : "", label ? label : "-");
    }
    assert_string_equal(labels->str, expected);
}

/* `refusal` is NULL if it is to succeed. */
static void edit(Store *store, ProblemEdit change, const char *refusal) {
    g_autoptr(GArray) moved = g_array_new(false, false, sizeof(uint64_t));
    g_autoptr(GError) error = NULL;
    store_edit_problem(store, &change, moved, &error);
    if (refusal) {
        assert_error_says(error, refusal);
    } else {
        assert_no_error(error);
    }
}

TEST(a_problem_is_renamed_merged_and_split) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Store) store = store_with(scratch, "bakup bakup dump - other");
    edit(store, (ProblemEdit){"bakup", .rename = "backup"}, NULL);
    assert_labels(store, "backup backup dump - other");
    edit(store, (ProblemEdit){"dump", .merge_into = "backup"}, NULL);
    g_autoptr(GArray) some = g_array_new(false, false, sizeof(uint64_t));
    g_array_append_vals(some, (uint64_t[]){2, 4}, 2);
    edit(store, (ProblemEdit){"backup", "vacuum", .incidents = some}, NULL);
    assert_labels(store, "backup vacuum backup vacuum other");

    edit(store, (ProblemEdit){"backup", .rename = "other"}, "merge into it");
    edit(store, (ProblemEdit){"backup", .merge_into = "othr"}, "did you mean \"other\"");
    edit(store, (ProblemEdit){"backup", .rename = ""}, "cannot be empty");
    edit(store, (ProblemEdit){"backup", "new", .incidents = some}, "another problem");
    edit(store, (ProblemEdit){"absent", .note = "x"}, "no problem has the label");
    assert_labels(store, "backup vacuum backup vacuum other");
}

TEST(a_fix_stays_with_its_problem_and_can_be_changed) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Store) store = store_with(scratch, "a a b");
    assert_true(store_annotate(store, 1, &(Annotation){.note = "old"}, NULL, NULL));
    edit(store, (ProblemEdit){"a", .merge_into = "b"}, NULL);
    g_autoptr(PastIncidents) before = store_load_past_incidents(store, NULL);
    assert_string_equal(past_incidents_fix(before, "b"), "old");
    edit(store, (ProblemEdit){"b", .note = "new"}, NULL);
    g_autoptr(PastIncidents) after = store_load_past_incidents(store, NULL);
    assert_string_equal(past_incidents_fix(after, "b"), "new");
}

TEST(two_faults_teach_as_two_and_travel_in_an_export) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Store) store = store_with(scratch, "both");
    assert_true(
        store_annotate(store, 1, &(Annotation){.component = "db/disk + web/cpu"}, NULL, NULL));
    assert_true(store_annotate(store, 1, &(Annotation){.note = "they stay"}, NULL, NULL));
    g_autoptr(GArray) labelled_examples = store_load_labelled_examples(store, NULL);
    g_autofree char *truth =
        truth_format(&g_array_index(labelled_examples, LabelledExample, 0).window.truth);
    assert_string_equal(truth, "db/disk + web/cpu");
    g_autofree char *export = past_export(store);
    assert_contains(export, "\"component\": \"db + web/cpu\"");
    assert_true(store_annotate(store, 1, &(Annotation){.component = "api"}, NULL, NULL));
    g_autoptr(Diagnosis) corrected = store_load_incident(store, 1, NULL);
    assert_null(corrected->annotation.also);
    g_autoptr(GError) error = NULL;
    assert_false(store_annotate(store, 1, &(Annotation){.also = "a + b + c + d + e + f + g + h"},
                                NULL, &error));
    assert_error_says(error, "the limit is 8 faults");
}

TEST(a_slip_is_kept_but_never_without_a_word) {
    const struct {
        Annotation change;
        const char *warning;
    } cases[] = {{{.component = "DB"}, NULL},
                 {{.component = "workload"}, NULL},
                 {{.component = "postgres"}, "\"postgres\" is not among the components"},
                 {{.component = "db + kafka"}, "\"kafka\" is not among the components"},
                 {{.label = "Backup"}, "did you mean \"backup\""},
                 {{.label = "backup"}, NULL}};
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Store) store = store_with(scratch, "backup -");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Notices) notices = notices_new(NULL, NULL);
        assert_true(store_annotate(store, 2, &cases[i].change, NULL, NULL));
        assert_true(store_check_annotation(store, 2, &cases[i].change, NULL, notices, NULL));
        assert_int_equal(notices_warning_count(notices), cases[i].warning != NULL);
        if (cases[i].warning) {
            assert_contains(notices_warning(notices, 0), cases[i].warning);
        }
    }
}

TEST(a_part_without_a_component_is_refused_and_not_dropped) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Store) store = store_with(scratch, "backup -");
    g_autoptr(GError) error = NULL;
    assert_false(
        store_annotate(store, 2, &(Annotation){.part = "disk", .note = "x"}, NULL, &error));
    assert_error_says(error, "needs a component");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_problem_is_renamed_merged_and_split),
        cmocka_unit_test(a_fix_stays_with_its_problem_and_can_be_changed),
        cmocka_unit_test(two_faults_teach_as_two_and_travel_in_an_export),
        cmocka_unit_test(a_slip_is_kept_but_never_without_a_word),
        cmocka_unit_test(a_part_without_a_component_is_refused_and_not_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
