#include "config/profile_file.h"

#include "support/check.h"
#include "support/program.h"
#include "support/scratch.h"

TEST(a_mistake_is_refused_with_its_line_and_its_remedy) {
    static const char *const cases[][2] = {
        {"{role: load}", "add the metric"},
        {"{match: \"redis_*\", role: load}", "match takes whole names"},
        {"{match: a, limit: b}", "add the series' role"},
        {"{match: a, role: resource, limit: 0}", "above zero"},
        {"{match: a, role: resource, limit: b, per: c}", "either per or limit"},
        {"{match: a, where: {mode: \"*\"}}", "not a regular expression"},
        {"{match: a, caller: from}", "both caller and callee"},
        {"{match: a, when: rises}", "add the event"},
        {"{match: a, type: count}", "counter"},
        {"{match: a, rol: load}", "role"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Profiles) profiles = profiles_new();
        g_autoptr(GError) error = NULL;
        g_autofree char *text = g_strconcat("metrics:\n  - ", cases[i][0], NULL);
        assert_false(profiles_parse(profiles, "own.yaml", text, strlen(text), &error));
        assert_error_says(error, "own.yaml:2");
        assert_error_says(error, cases[i][1]);
    }
}

TEST(a_source_is_told_what_to_skip_and_what_counts) {
    g_autoptr(Profiles) profiles = profiles_built_in();
    static const char *const skipped[] = {"mysql_version_info",
                                          "process_start_time_seconds_created",
                                          "prometheus_tsdb_head_series",
                                          "apiserver_request_total",
                                          "instance:node_cpu_utilisation:rate5m",
                                          "kube_pod_labels"};
    for (size_t i = 0; i < G_N_ELEMENTS(skipped); i++) {
        assert_true(profiles_plan(profiles, skipped[i]).left_out);
    }
    assert_false(profiles_plan(profiles, "kube_pod_info").left_out);
    assert_false(profiles_plan(profiles, "job:request_latency:mean5m").left_out);
    assert_int_equal(profiles_plan(profiles, "mysql_global_status_slow_queries").counter_hint,
                     COUNTER_HINT_COUNTER);
    assert_int_equal(profiles_plan(profiles, "mysql_global_status_threads_running").counter_hint,
                     COUNTER_HINT_GAUGE);
}

TEST(the_manuals_example_is_a_valid_profile) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_auto(Run) run = run_shell(scratch_folder(scratch), 0,
                                "sed -n '/^# spool.yaml/,/^```/p' '" SOURCE_DIR
                                "/profiles/README.md' | sed '$d'");
    g_autoptr(Profiles) profiles = profiles_new();
    g_autoptr(GError) error = NULL;
    profiles_read_file(profiles, scratch_write(scratch, "spool.yaml", run.out), &error);
    assert_no_error(error);
    assert_int_equal(profiles_plan(profiles, "spool_job_seconds_count").counter_hint,
                     COUNTER_HINT_COUNTER);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mistake_is_refused_with_its_line_and_its_remedy),
        cmocka_unit_test(a_source_is_told_what_to_skip_and_what_counts),
        cmocka_unit_test(the_manuals_example_is_a_valid_profile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
