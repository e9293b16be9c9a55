#include "culprit.h"

#include <math.h>

#include "support/check.h"
#include "support/program.h"
#include "support/scratch.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CulpritError, culprit_error_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CulpritOptions, culprit_options_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CulpritObservations, culprit_observations_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CulpritReport, culprit_report_free)

TEST(the_example_program_agrees_with_the_command) {
    g_auto(Run) command = run_shell(SHOP, 0, "culprit diagnose --json");
    g_auto(Run) example = run_shell(SHOP, 0, "example_diagnose culprit.yaml");
    assert_string_equal(example.out, command.out);
    assert_contains(example.err, "fault; likeliest origin: db");
}

TEST(the_library_records_in_a_store) {
    g_autoptr(Scratch) scratch = scratch_new();
    scratch_write(scratch, "culprit.yaml",
                  "inputs: '" SHOP "/metrics.csv'\nslo: web_latency_seconds < 1\nstore: past.db\n");
    g_auto(Run) run = run_shell(scratch_folder(scratch), 0,
                                "example_diagnose culprit.yaml >/dev/null && culprit incidents");
    assert_contains(run.out, "2026-03-02 12:00");
}

TEST(a_store_that_cannot_be_used_is_a_warning) {
    g_autoptr(Scratch) scratch = scratch_new();
    scratch_write(scratch, "culprit.yaml",
                  "inputs: '" SHOP "/metrics.csv'\nslo: web_latency_seconds < 1\nstore: past.db\n");
    scratch_write(scratch, "past.db", "This is some other file, and no database at all.\n");
    g_auto(Run) run = run_shell(scratch_folder(scratch), 0, "example_diagnose culprit.yaml");
    assert_contains(run.out, "2026-03-02T12:00");
    assert_contains(run.out, "not a culprit store");
}

TEST(the_exports_are_the_functions_of_the_header) {
    g_auto(Run) declared =
        run_shell(SOURCE_DIR, 0, "grep -o 'culprit_[a-z_]*(' include/culprit.h | tr -d '(' | sort");
    g_auto(Run) exported = run_shell(
        BINARY_DIR, 0,
        "nm -D --defined-only libculprit.so | awk -F'[ @]' '$2 != \"A\" {print $3}' | sort");
    assert_contains(declared.out, "culprit_diagnose");
    assert_string_equal(exported.out, declared.out);
    assert_string_equal(culprit_version(), CULPRIT_VERSION);
}

TEST(values_in_memory_are_diagnosed) {
    enum { EPOCHS = 60 };
    const char *const names[] = {"web_latency_seconds", "db_cpu_percent"};
    double values[EPOCHS][2];
    for (int epoch = 0; epoch < EPOCHS; epoch++) {
        values[epoch][0] = (epoch < 45 ? 0.2 : 2) + 0.01 * sin(epoch);
        values[epoch][1] = epoch == 7 ? NAN : (epoch < 45 ? 20 : 95) + cos(epoch);
    }
    g_autoptr(CulpritOptions) options = culprit_options_new();
    assert_true(culprit_options_set(options, "slo", "web_latency_seconds < 1", NULL));
    CulpritObservations *observations =
        culprit_observations_build(options, names, 2, 0, 60000, values[0], EPOCHS, NULL);
    g_autoptr(CulpritReport) report = culprit_diagnose(observations, options, NULL);
    culprit_observations_free(observations);

    assert_int_equal(culprit_report_incident_count(report), 1);
    assert_string_equal(culprit_report_verdict(report, 0), "fault");
    assert_string_equal(culprit_report_cause(report, 0, 0, NULL), "db");
    assert_contains(culprit_report_json(report), "1970-01-01T00:45:00Z");
    assert_null(culprit_report_cause(report, 0, 2, NULL));
    assert_null(culprit_report_verdict(report, 1));
}

static void assert_refused(CulpritError **error, const char *part) {
    g_autoptr(CulpritError) taken = g_steal_pointer(error);
    assert_true(culprit_error_is_input(taken));
    assert_contains(culprit_error_message(taken), part);
}

TEST(mistakes_come_back_as_errors) {
    g_autoptr(CulpritOptions) options = culprit_options_new();
    CulpritError *error = NULL;
    assert_false(culprit_options_set(options, "colour", "red", NULL));
    assert_false(culprit_options_set(options, "topology", "absent.csv", &error));
    assert_refused(&error, "absent.csv");
    assert_null(culprit_observations_load(options, &error));
    assert_refused(&error, "no input");

    const char *const names[] = {"a", "a"};
    const double values[] = {1, 2};
    assert_null(culprit_observations_build(options, names, 2, 0, 1000, values, 1, &error));
    assert_refused(&error, "a name of its own");
    assert_null(culprit_observations_build(options, names, 1, 0, INT64_MAX, values, 2, &error));
    assert_refused(&error, "1970 to 9999");
    assert_null(culprit_observations_build(options, names, 0, 0, 1000, values, 1, &error));
    assert_refused(&error, "give 1 to");
}

TEST(values_in_memory_may_be_infinite_and_their_labels_secret) {
    enum { EPOCHS = 30 };
    const char *const names[] = {"latency{dsn=\"pg://app:hunter2@db\"}"};
    double values[EPOCHS];
    for (int epoch = 0; epoch < EPOCHS; epoch++) {
        values[epoch] = epoch < 20 ? 0.2 : INFINITY;
    }
    g_autoptr(CulpritOptions) options = culprit_options_new();
    assert_true(culprit_options_set(options, "slo", "latency < 1", NULL));
    CulpritObservations *observations =
        culprit_observations_build(options, names, 1, 0, 60000, values, EPOCHS, NULL);
    g_autoptr(CulpritReport) report = culprit_diagnose(observations, options, NULL);
    culprit_observations_free(observations);
    assert_int_equal(culprit_report_incident_count(report), 1);
    assert_contains(culprit_report_json(report), "pg://app:***@db");
    assert_null(strstr(culprit_report_json(report), "hunter2"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_example_program_agrees_with_the_command),
        cmocka_unit_test(the_library_records_in_a_store),
        cmocka_unit_test(a_store_that_cannot_be_used_is_a_warning),
        cmocka_unit_test(the_exports_are_the_functions_of_the_header),
        cmocka_unit_test(values_in_memory_are_diagnosed),
        cmocka_unit_test(mistakes_come_back_as_errors),
        cmocka_unit_test(values_in_memory_may_be_infinite_and_their_labels_secret),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
