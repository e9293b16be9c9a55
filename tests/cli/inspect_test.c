#include "support/check.h"
#include "support/program.h"
#include "support/scratch.h"

static Scratch *folder_with_metrics(void) {
    Scratch *scratch = scratch_new();
    scratch_write(scratch, "m.csv",
                  "time,café_cpu_percent,jobs,noise\n"
                  "2026-03-02 12:00,10,0,1\n2026-03-02 12:01,,60,1\n2026-03-02 12:02,,120,1\n"
                  "2026-03-02 12:03,30,180,1\n");
    return scratch;
}

TEST(it_shows_guesses_and_gaps) {
    g_autoptr(Scratch) scratch = folder_with_metrics();
    g_auto(Run) text = run_shell(scratch_folder(scratch), 0, "culprit inspect m.csv | tr -s ' '");
    assert_contains(text.out, "4 epochs of 1 min");
    assert_contains(text.out, "resource, cpu gauge % 20% 1 (2 min) café_cpu_percent\n");
    g_auto(Run) json = run_shell(scratch_folder(scratch), 0, "culprit inspect m.csv --json");
    assert_contains(json.out, "\"missing_epochs\": 2");
}

TEST(the_config_overrides_them) {
    g_autoptr(Scratch) scratch = folder_with_metrics();
    scratch_write(scratch, "culprit.yaml",
                  "inputs: m.csv\nignore: noise\ncounters: jobs\n"
                  "series: {match: 'j*', component: worker, role: load}\n");
    g_auto(Run) run = run_shell(scratch_folder(scratch), 0, "culprit inspect | tr -s ' '");
    assert_contains(run.out, "worker* load* counter /s 1/s 1 (1 min) jobs\n");
    assert_null(strstr(run.out, "noise"));
}

TEST(it_shows_calls_and_keeps_what_a_sensor_names) {
    g_autoptr(Scratch) scratch = scratch_new();
    scratch_write(
        scratch, "m.om",
        "http_client_requests_total{job=\"web\",target=\"db\",code=\"200\"} 0 1772442000\n"
        "http_client_requests_total{job=\"web\",target=\"db\",code=\"200\"} 60 1772442060\n");
    g_auto(Run) run = run_shell(scratch_folder(scratch), 0, "culprit inspect m.om | tr -s ' '");
    assert_contains(run.out, "CALLER CALLEE\nweb db\n");
    assert_null(strstr(run.out, "http_client_requests_total{"));
    scratch_write(scratch, "culprit.yaml",
                  "network:\n  tiers: {web: [disk]}\n"
                  "  sensors: {asked: {watches: web/disk, series: 'http_client_*'}}\n");
    g_auto(Run) kept = run_shell(scratch_folder(scratch), 0, "culprit inspect m.om");
    assert_contains(kept.out, "http_client_requests_total{");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_shows_guesses_and_gaps),
        cmocka_unit_test(the_config_overrides_them),
        cmocka_unit_test(it_shows_calls_and_keeps_what_a_sensor_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
