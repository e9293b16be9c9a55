#include "engine/ensemble/confusion.h"

#include "support/check.h"

/* By scipy.stats.binomtest's proportion_ci and chi2_contingency. */
TEST(intervals_and_the_g_statistic_agree_with_scipy) {
    Rate rate = rate_estimate(8, 50);
    assert_near(rate.rate, 0.16, 1e-12);
    assert_near(rate.low, 0.083374, 1e-6);
    assert_near(rate.high, 0.285142, 1e-6);
    assert_near(rate_estimate(0, 20).low, 0, 0);
    assert_near(rate_estimate(0, 20).high, 0.161125, 1e-6);
    assert_true(isnan(rate_estimate(0, 0).rate));
    assert_near(confusion_g_statistic(&(Confusion){{100, 20}, {10, 16}}), 40.40489, 1e-4);
}

TEST(each_class_weighs_half) {
    assert_near(confusion_balanced_accuracy(&(Confusion){{1000, 10}, {100, 6}}), 0.75, 1e-12);
    assert_true(isnan(confusion_balanced_accuracy(&(Confusion){{1000, 0}, {100, 0}})));
}

TEST(the_same_lead_counts_only_over_enough_epochs) {
    assert_false(confusion_beats(&(Confusion){{10, 10}, {0, 10}}, &(Confusion){{10, 10}, {1, 9}}));
    assert_true(confusion_beats(&(Confusion){{99, 99}, {0, 99}}, &(Confusion){{99, 99}, {9, 90}}));
}

TEST(a_brier_error_is_the_squared_miss) {
    assert_near(brier_error(log(4), VIOLATING), 0.04, 1e-12);
    assert_near(brier_error(log(4), HEALTHY), 0.64, 1e-12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intervals_and_the_g_statistic_agree_with_scipy),
        cmocka_unit_test(each_class_weighs_half),
        cmocka_unit_test(the_same_lead_counts_only_over_enough_epochs),
        cmocka_unit_test(a_brier_error_is_the_squared_miss),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
