#include "support/check.h"
#include "support/program.h"
#include "support/scrapes.h"
#include "support/scratch.h"

static char *slow_tenant(void) {
    g_autoptr(Scrapes) scrapes = scrapes_new(MINUTE_MS);
    for (int minute = 0; minute < 40; minute++) {
        scrapes_begin(scrapes, 1772409600000 + minute * MINUTE_MS);
        for (int tenant = 0; tenant < 4; tenant++) {
            bool slow = tenant == 1 && minute >= 30;
            scrapes_target(scrapes, "job=\"web\",instance=\"w:1\",tenant=\"*t%d*\"", tenant);
            scrapes_count(scrapes, "http_request_seconds_count", "", 1);
            scrapes_count(scrapes, "http_request_seconds_sum", "", slow ? 2 : 0.1);
            scrapes_count(scrapes, "process_cpu_seconds_total", "",
                          scrapes_vary(scrapes, slow ? 0.9 : 0.1));
        }
    }
    return scrapes_openmetrics(scrapes);
}

TEST(every_report_says_who_is_affected_and_the_store_keeps_it) {
    static const char line[] =
        "only tenant=*t1*: 25% of the requests to web, all of the added time";
    g_autoptr(Scratch) scratch = scratch_new();
    g_autofree char *text = slow_tenant();
    scratch_write(scratch, "m.om", text);
    const char *folder = scratch_folder(scratch);
    g_auto(Run) first = run_shell(
        folder, 0,
        "COLUMNS=200 culprit diagnose m.om --store s.db --slo 'http_request_seconds:mean < 200ms'");
    assert_contains(first.out, line);
    g_auto(Run) stored = run_shell(
        folder, 0,
        "id=$(culprit incidents --store s.db --json | grep -oE '[0-9a-f]{16}' | head -1);"
        "for form in --json '--markdown -'; do culprit incidents $id --store s.db $form; done");
    assert_contains(stored.out, "\"tenant\": \"*t1*\"");
    assert_contains(stored.out, "\"phrase\": \"web: process cpu\"");
    assert_contains(stored.out, "\\*t1\\*: 25% of the requests");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_report_says_who_is_affected_and_the_store_keeps_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
