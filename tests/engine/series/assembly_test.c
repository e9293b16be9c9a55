#include "engine/series/assembly.h"

#include "support/loading.h"

/* `count` rows of one series, whose values are 0, 1, 2... */
static char *ramp(const char *name, int start, int step, int count) {
    GString *text = g_string_new(NULL);
    g_string_printf(text, "time,%s\n", name);
    for (int i = 0; i < count; i++) {
        g_string_append_printf(text, "%d,%d\n", 1772442000 + start + i * step, i);
    }
    return g_string_free(text, false);
}

TEST(inputs_at_different_steps_meet_at_the_finer) {
    g_autofree char *fine = ramp("queue", 0, 30, 10);
    g_autofree char *coarse = ramp("heap", 0, 60, 5);
    g_autoptr(Loaded) loaded = load_files(NULL, (const char *[]){"a", coarse, "b", fine, NULL});
    assert_series(loaded, "queue", 0, 1, 2, 3, 4, 5, 6, 7, 8, 9);
    assert_series(loaded, "heap", 0, 0, 1, 1, 2, 2, 3, 3, 4, 4);
    assert_int_equal(loaded_info(loaded, "heap")->step_ms, MINUTE_MS);
    assert_int_equal(loaded_info(loaded, "queue")->step_ms, 0);
}

TEST(a_given_step_and_range_are_kept_to) {
    g_autofree char *text = ramp("queue", 0, 30, 10);
    ReadOptions options = {.step_ms = MINUTE_MS,
                           .keep = {MORNING_MS + MINUTE_MS, MORNING_MS + 3 * MINUTE_MS}};
    g_autoptr(Loaded) loaded = load_text(&options, text);
    assert_series(loaded, "queue", 2.5, 4.5);
}

TEST(inputs_months_apart_have_no_epochs_between_them) {
    g_autofree char *later = ramp("queue", 9000007, 60, 3);
    g_autofree char *earlier = ramp("queue", 0, 60, 2);
    g_autoptr(Loaded) loaded = load_files(NULL, (const char *[]){"a", later, "b", earlier, NULL});
    assert_series(loaded, "queue", 0, 1, 0, 1, 2);
    assert_int_equal(frame_epoch_start(loaded->frame, 2), MORNING_MS + 9000007 * SECOND_MS);
}

TEST(a_rate_is_taken_before_rounding_to_a_float) {
    g_autoptr(Loaded) loaded =
        load_text(NULL, "time,sent_bytes_total\n1772442000,7000000000001\n"
                        "1772442060,7000000000061\n1772442120,7000000000181");
    assert_series(loaded, "sent_bytes_total", NAN, 1, 2);
    assert_int_equal(loaded_info(loaded, "sent_bytes_total")->kind, SERIES_COUNTER);
    assert_true(loaded_info(loaded, "sent_bytes_total")->unit.per_second);
}

TEST(a_histogram_becomes_quantiles_and_a_mean) {
    g_autoptr(Loaded) loaded =
        load_text(NULL, "time,t_bucket{le=1},t_bucket{le=3},t_bucket{le=+Inf},t_sum,t_count\n"
                        "1772442000,5,5,5,2,5\n1772442060,15,15,15,6,15\n"
                        "1772442120,15,25,25,31,25\n1772442180,15,25,25,31,25\n");
    assert_series(loaded, "t{quantile=\"0.5\"}", NAN, 0.5, 2, NAN);
    assert_series(loaded, "t_mean", NAN, 0.4, 2.5, NAN);
    assert_int_equal(frame_series_count(loaded->frame), 7);
}

TEST(buckets_that_are_already_rates_are_not_differenced) {
    g_autoptr(Loaded) loaded = load_text(
        NULL, "time,t{le=2},t{le=+Inf}\n1772442000,4,8\n1772442060,4,4\n1772442120,4,5\n");
    assert_series(loaded, "t{quantile=\"0.5\"}", 2, 1, 1.25);
}

TEST(two_values_at_one_time_are_reported) {
    g_autoptr(Loaded) loaded = load_text(NULL, "time,a\n1772442000,1\n1772442060,2\n1772442060,4");
    assert_series(loaded, "a", 1, 3);
    assert_contains(loaded->warnings, "first at 2026-03-02T09:01:00Z");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inputs_at_different_steps_meet_at_the_finer),
        cmocka_unit_test(a_given_step_and_range_are_kept_to),
        cmocka_unit_test(inputs_months_apart_have_no_epochs_between_them),
        cmocka_unit_test(a_rate_is_taken_before_rounding_to_a_float),
        cmocka_unit_test(a_histogram_becomes_quantiles_and_a_mean),
        cmocka_unit_test(buckets_that_are_already_rates_are_not_differenced),
        cmocka_unit_test(two_values_at_one_time_are_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
