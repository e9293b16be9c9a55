#include "engine/logs/digest.h"

#include "support/logs.h"

TEST(counts_add_up_and_a_stack_trace_joins_its_example) {
    g_autoptr(LogDigest) digest = digest_of(NULL, "2026-03-02 09:00:00 ERROR boom\n"
                                                  "\tat Main.main(Main.java:3)\n"
                                                  "2026-03-02 09:00:01 INFO tick 1\n"
                                                  "INFO tick 2\n");
    assert_int_equal(digest->records, 3);
    assert_int_equal(digest->untimed, 1);
    assert_int_equal(template_count(digest->templates->pdata[0]), 2);
    assert_string_equal(occurrences_example(digest->occurrences->pdata[1], (TimeRange){0}),
                        "2026-03-02 09:00:00 ERROR boom\n\tat Main.main(Main.java:3)");
}

TEST(the_grain_grows_coarser_and_loses_nothing) {
    enum { RECORDS = 200000, CELLS = 10000 };
    LogOptions options = {0};
    g_autoptr(LogDigest) digest = log_digest_new(&(DigestOptions){&options, CELLS, false}, "db");
    for (TimeMs i = 0; i < RECORDS; i++) {
        Slice line = slice_of("tick");
        log_digest_add(digest, &(LogRecord){line, MORNING_MS + i * SECOND_MS, .message = line});
    }
    log_digest_close(digest);
    log_digest_finish(digest);
    const LogTally *tally = ((Occurrences *)digest->occurrences->pdata[0])->tally;
    assert_true(tally->len <= CELLS && digest->grain <= 300);
    assert_int_equal(log_tally_sum(tally, (TimeRange){0, TALLY_END_MS}), RECORDS);
    assert_int_equal(log_tally_sum(tally, (TimeRange){MORNING_MS, MORNING_MS + HOUR_MS}), 3600);
}

TEST(a_field_with_endless_values_makes_no_endless_components) {
    g_autoptr(GString) log = g_string_new(NULL);
    for (int i = 0; i < 5000; i++) {
        g_string_append_printf(log, "app=a%d msg=hello\n", i);
    }
    g_autoptr(LogDigest) digest = digest_of(NULL, log->str);
    assert_true(digest->components->len <= 2001);
    assert_int_equal(template_count(digest->templates->pdata[0]), 5000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_add_up_and_a_stack_trace_joins_its_example),
        cmocka_unit_test(the_grain_grows_coarser_and_loses_nothing),
        cmocka_unit_test(a_field_with_endless_values_makes_no_endless_components),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
