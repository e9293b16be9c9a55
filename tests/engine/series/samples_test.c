#include "engine/series/samples.h"

#include <math.h>

#include "support/check.h"

#define TRACE(...)                                                                                 \
    ((Samples){(Sample[]){__VA_ARGS__}, sizeof((Sample[]){__VA_ARGS__}) / sizeof(Sample)})

static const TimeMs MINUTES[] = {0, 60000, 120000, 180000};
static const Epochs FOUR_MINUTES = {MINUTES, 4, MINUTE_MS};

TEST(any_order_of_samples_gives_the_same_series) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t count = 0; count < 200; count++) {
        Sample samples[200];
        for (size_t i = 0; i < count; i++) {
            size_t other = (size_t)g_rand_int_range(random, 0, (int)i + 1);
            samples[i] = (Sample){(TimeMs)i / 2, (double)i};
            Sample moved = samples[other];
            samples[other] = samples[i];
            samples[i] = moved;
        }
        Samples sampled = {samples, count};
        samples_order(&sampled);
        assert_int_equal(sampled.count, (count + 1) / 2);
        for (size_t i = 0; i < count / 2; i++) {
            assert_int_equal(samples[i].time, i);
            assert_near(samples[i].value, 2 * (double)i + 0.5, 0);
        }
    }
}

TEST(only_real_disagreements_are_conflicts) {
    Samples sampled = TRACE({3, 5}, {1, 100}, {2, 7}, {1, 100.4}, {3, 9}, {2, 7});
    Conflicts conflicts = samples_order(&sampled);
    assert_int_equal(conflicts.count, 1);
    assert_int_equal(conflicts.first, 3);
}

TEST(the_step_ignores_jitter_and_a_gap) {
    Cadence cadence = samples_cadence(
        TRACE({0, 1}, {59400, 1}, {120300, 1}, {179900, 1}, {239000, 1}, {900000, 1}));
    assert_int_equal(cadence.step_ms, MINUTE_MS);
    assert_true(cadence.regular);
}

TEST(scattered_or_few_samples_are_not_regular) {
    assert_false(samples_cadence(TRACE({0, 1}, {10, 1}, {50, 1}, {300, 1}, {2000, 1})).regular);
    assert_false(samples_cadence(TRACE({0, 1}, {10, 1}, {20, 1})).regular);
    assert_int_equal(samples_cadence(TRACE({0, 1})).step_ms, 0);
}

TEST(finer_samples_are_averaged) {
    float values[4];
    samples_resample(TRACE({0, 1}, {30000, 3}, {60000, 5}, {210000, 7}), 30000, FOUR_MINUTES,
                     values);
    assert_near(values[0], 2, 0);
    assert_near(values[1], 5, 0);
    assert_true(isnan(values[2]));
    assert_near(values[3], 7, 0);
}

TEST(a_coarser_sample_lasts_for_its_own_step) {
    float values[4];
    samples_resample(TRACE({60000, 4}), 2 * MINUTE_MS, FOUR_MINUTES, values);
    assert_true(isnan(values[0]) && isnan(values[3]));
    assert_near(values[1], 4, 0);
    assert_near(values[2], 4, 0);
}

TEST(an_early_or_late_sample_keeps_its_epoch) {
    float values[4];
    samples_resample(TRACE({2000, 1}, {57000, 2}, {178000, 4}), MINUTE_MS, FOUR_MINUTES, values);
    assert_near(values[0], 1, 0);
    assert_near(values[1], 2, 0);
    assert_true(isnan(values[2]));
    assert_near(values[3], 4, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_order_of_samples_gives_the_same_series),
        cmocka_unit_test(only_real_disagreements_are_conflicts),
        cmocka_unit_test(the_step_ignores_jitter_and_a_gap),
        cmocka_unit_test(scattered_or_few_samples_are_not_regular),
        cmocka_unit_test(finer_samples_are_averaged),
        cmocka_unit_test(a_coarser_sample_lasts_for_its_own_step),
        cmocka_unit_test(an_early_or_late_sample_keeps_its_epoch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
