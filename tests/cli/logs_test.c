#include "support/check.h"
#include "support/program.h"

TEST(lists_the_demos_templates) {
    g_auto(Run) run = run_shell(SHOP, 0, "gzip -c db.log | culprit logs -");
    assert_contains(run.out, "3 templates");
    assert_contains(run.out, "page flush took <*> ms");
}

TEST(assigns_an_id_to_each_record_or_to_each_line) {
    const char *log = "printf 'ERROR a 1\\n  trace\\n\\nERROR a 2\\n'";
    g_auto(Run) records = run_shell(SHOP, 0, "%s | culprit logs - --assign | uniq -c", log);
    assert_true(g_regex_match_simple("^ +2 [0-9a-f]{16}\n$", records.out, 0, 0));
    g_auto(Run) lines =
        run_shell(SHOP, 0, "%s | culprit logs - --assign --no-multiline | wc -l", log);
    assert_string_equal(lines.out, "4\n");
}

TEST(a_log_alone_can_be_diagnosed) {
    g_auto(Run) run = run_shell(SOURCE_DIR, 0, "culprit diagnose %s/db.log --incident %s", SHOP,
                                "2026-03-02T12:00Z..+30min");
    assert_contains(run.out, "Likely cause   db");
    assert_contains(run.out, "0/min  ->  7.3/min");
    assert_contains(run.out, "WARNING page flush took");
}

TEST(a_wrong_zone_is_noticed) {
    g_auto(Run) run = run_shell(SHOP, 0, "culprit diagnose --timezone +05:00");
    assert_contains(run.err, "5 hours behind the metrics");
}

TEST(bad_usage_exits_with_2) {
    g_auto(Run) none = run_shell(SOURCE_DIR, 2, "culprit logs");
    assert_contains(none.err, "no input");
    g_auto(Run) missing = run_shell(SHOP, 2, "culprit logs db.log nowhere.log");
    assert_contains(missing.err, "nowhere.log");
}

TEST(a_collectors_file_is_read_for_its_log_records) {
    g_auto(Run) run = run_shell(
        SHOP, 0,
        "echo '{\"resourceLogs\":[{\"scopeLogs\":[{\"logRecords\":[{\"severityText\":\"ERROR\","
        "\"timeUnixNano\":\"1772442000000000000\",\"body\":{\"stringValue\":\"lost 7\"}}]}]}]}' | "
        "culprit logs - --json");
    assert_contains(run.out, "\"lost <*>\"");
    assert_contains(run.out, "2026-03-02T09:00:00Z");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_the_demos_templates),
        cmocka_unit_test(assigns_an_id_to_each_record_or_to_each_line),
        cmocka_unit_test(a_log_alone_can_be_diagnosed),
        cmocka_unit_test(a_wrong_zone_is_noticed),
        cmocka_unit_test(bad_usage_exits_with_2),
        cmocka_unit_test(a_collectors_file_is_read_for_its_log_records),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
