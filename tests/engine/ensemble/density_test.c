#include "engine/ensemble/density.h"

#include "support/check.h"

static Moments moments_of(const float *values, size_t count) {
    Moments moments = {.count = (double)count};
    for (size_t i = 0; i < count; i++) {
        moments.nonzero_count += values[i] != 0;
        moments.sum += values[i];
        moments.square_sum += (double)values[i] * values[i];
    }
    return moments;
}

/* The expected values are differences of scipy.stats.norm.logpdf and gamma.logpdf. */
TEST(gaussian_ratios_agree_with_scipy) {
    LogRatio ratio = log_ratio_new(FAMILY_GAUSSIAN, (Density[]){{10, 1, 0}, {14, 3, 0}});
    assert_near(log_ratio_at(&ratio, 9), -1.9875012, 1e-5);
    assert_near(log_ratio_at(&ratio, 11.5F), -0.3208345, 1e-5);
    assert_near(log_ratio_at(&ratio, 13), 3.3458322, 1e-5);
}

TEST(zero_inflated_gamma_ratios_agree_with_scipy) {
    LogRatio ratio = log_ratio_new(FAMILY_GAMMA, (Density[]){{2, 1.5F, 0.8F}, {12, 6, 0.1F}});
    assert_near(log_ratio_at(&ratio, 0), -2.0794415, 1e-5);
    assert_near(log_ratio_at(&ratio, 3), -0.4419459, 1e-5);
    assert_near(log_ratio_at(&ratio, 8), 4.5154524, 1e-5);
}

TEST(a_missing_value_says_nothing_and_a_wild_one_little) {
    for (Family family = FAMILY_GAUSSIAN; family <= FAMILY_GAMMA; family++) {
        LogRatio ratio = log_ratio_new(family, (Density[]){{2, 1.5F, 0.8F}, {12, 6, 0.1F}});
        assert_near(log_ratio_at(&ratio, NAN), 0, 0);
        assert_near(log_ratio_at(&ratio, 1e30F), MAX_LOG_RATIO, 0);
    }
}

TEST(a_constant_gets_a_deviation_from_the_gap) {
    Moments moments[] = {moments_of((float[]){5, 5, 5}, 3), moments_of((float[]){22, 28}, 2)};
    Density fit[CLASS_COUNT];
    densities_fit(FAMILY_GAUSSIAN, moments, fit);
    assert_near(fit[HEALTHY].deviation, 2, 1e-6);
    assert_near(fit[VIOLATING].mean, 25, 1e-6);
    assert_near(fit[VIOLATING].deviation, 3, 1e-6);
}

TEST(a_gamma_is_fitted_to_the_counts_above_zero) {
    Moments moments[] = {moments_of((float[]){0, 0, 0, 0}, 4), moments_of((float[]){0, 6, 14}, 3)};
    Density fit[CLASS_COUNT];
    densities_fit(FAMILY_GAMMA, moments, fit);
    assert_near(fit[HEALTHY].zero_share, 4.5 / 5, 1e-6);
    assert_near(fit[VIOLATING].zero_share, 1.5 / 4, 1e-6);
    assert_near(fit[VIOLATING].mean, 10, 1e-6);
    assert_near(fit[VIOLATING].deviation, 4, 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gaussian_ratios_agree_with_scipy),
        cmocka_unit_test(zero_inflated_gamma_ratios_agree_with_scipy),
        cmocka_unit_test(a_missing_value_says_nothing_and_a_wild_one_little),
        cmocka_unit_test(a_constant_gets_a_deviation_from_the_gap),
        cmocka_unit_test(a_gamma_is_fitted_to_the_counts_above_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
