#include "engine/logs/coverage.h"

#include "support/check.h"

static void add_every(LogTally *tally, uint32_t step, uint32_t from, uint32_t to) {
    for (; from < to; from += step) {
        log_tally_add(tally, from, 1);
    }
}

static TimeMs seconds_within(const LogCoverage *coverage, TimeMs from, TimeMs to) {
    return coverage_within(coverage, (TimeRange){from * SECOND_MS, to * SECOND_MS}) / SECOND_MS;
}

TEST(a_silence_in_a_busy_file_is_a_hole) {
    g_autoptr(GArray) activity = log_tally_new();
    add_every(activity, 1, 100, 200);
    add_every(activity, 1, 220, 300);
    add_every(activity, 1, 400, 500);
    g_autoptr(GArray) coverage = coverage_from_activity(activity, 1);
    assert_int_equal(seconds_within(coverage, 0, 1000), 300);
    assert_int_equal(seconds_within(coverage, 290, 410), 20);
}

TEST(a_quiet_file_covers_its_silences_even_beside_a_burst) {
    g_autoptr(GArray) activity = log_tally_new();
    add_every(activity, 3600, 0, 36000);
    add_every(activity, 1, 36000, 36600);
    g_autoptr(GArray) coverage = coverage_from_activity(activity, 1);
    assert_int_equal(seconds_within(coverage, 0, 99999), 36600);
}

TEST(a_record_with_a_wrong_clock_covers_no_years) {
    g_autoptr(GArray) activity = log_tally_new();
    log_tally_add(activity, 5, 1);
    add_every(activity, 10, 1000000000, 1000000100);
    g_autoptr(GArray) coverage = coverage_from_activity(activity, 1);
    assert_int_equal(seconds_within(coverage, 0, 2000000000), 92);
}

TEST(rotated_files_join) {
    const TimeRange files[] = {
        {HOUR_MS + 5000, 2 * HOUR_MS}, {3 * HOUR_MS, 4 * HOUR_MS}, {0, HOUR_MS}};
    g_autoptr(GArray) others = g_array_append_vals(coverage_new(), files, G_N_ELEMENTS(files));
    g_autoptr(GArray) coverage = coverage_new();
    coverage_add(coverage, others);
    assert_int_equal(coverage->len, 2);
    assert_int_equal(coverage_within(coverage, coverage_span(coverage)), 3 * HOUR_MS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_silence_in_a_busy_file_is_a_hole),
        cmocka_unit_test(a_quiet_file_covers_its_silences_even_beside_a_burst),
        cmocka_unit_test(a_record_with_a_wrong_clock_covers_no_years),
        cmocka_unit_test(rotated_files_join),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
