#include "engine/ensemble/induction.h"

#include "support/check.h"
#include "support/trace.h"

enum {
    COLUMNS = 55,
    HEALTHY_ROWS = 100,
    VIOLATING_ROWS = 40,
    ROWS = HEALTHY_ROWS + VIOLATING_ROWS
};

static SampleTable *noise(guint32 seed, size_t healthy_count, size_t violating_count) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    SampleTable *sample = sample_table_new(COLUMNS, healthy_count, violating_count);
    for (size_t column = 0; column < COLUMNS; column++) {
        for (size_t row = 0; row < sample_table_row_count(sample); row++) {
            *sample_table_at(sample, column, row) = (float)random_gaussian(random);
        }
    }
    return sample;
}

static void shift(SampleTable *sample, size_t column, size_t first_row, size_t end_row,
                  float amount) {
    for (size_t row = first_row; row < end_row; row++) {
        *sample_table_at(sample, column, row) += amount;
    }
}

TEST(noise_gives_no_model_even_in_the_smallest_window) {
    for (guint32 seed = 0; seed < 500; seed++) {
        g_autoptr(SampleTable) sample = noise(seed, MIN_CLASS_EPOCHS + seed % 20, MIN_CLASS_EPOCHS);
        Induction induction;
        assert_false(induce(sample, COLUMNS, &induction));
    }
}

TEST(weak_series_are_combined_up_to_the_bayes_limit) {
    g_autoptr(SampleTable) sample = noise(1, 1000, 1000);
    for (size_t column = 20; column < 23; column++) {
        shift(sample, column, 1000, 2000, 1.75F);
    }
    Induction induction;
    assert_true(induce(sample, COLUMNS, &induction));
    assert_int_equal(induction.term_count, 3);
    for (size_t term = 0; term < 3; term++) {
        assert_in_range(induction.columns[term], 20, 22);
        assert_near(induction.densities[term][VIOLATING].mean, 1.75, 0.1);
    }
    double limit = 1 - erfc(1.75 * sqrt(3) / 2 / M_SQRT2) / 2;
    assert_near(confusion_balanced_accuracy(&induction.held_out), limit, 0.02);
}

TEST(a_series_that_explains_half_the_violation_is_not_enough) {
    g_autoptr(SampleTable) sample = noise(2, HEALTHY_ROWS, VIOLATING_ROWS);
    shift(sample, 7, HEALTHY_ROWS, HEALTHY_ROWS + VIOLATING_ROWS / 2, 30);
    Induction induction;
    assert_false(induce(sample, COLUMNS, &induction));
    assert_near(confusion_balanced_accuracy(&induction.held_out), 0.75, 0.05);
}

TEST(missing_values_are_left_out_of_the_fit) {
    g_autoptr(SampleTable) sample = noise(3, HEALTHY_ROWS, VIOLATING_ROWS);
    shift(sample, 54, HEALTHY_ROWS, ROWS, 30);
    shift(sample, 3, HEALTHY_ROWS, ROWS, NAN);
    for (size_t row = 0; row < ROWS; row += 10) {
        *sample_table_at(sample, 54, row) = NAN;
    }
    Induction induction;
    assert_true(induce(sample, COLUMNS, &induction));
    assert_int_equal(induction.term_count, 1);
    assert_int_equal(induction.columns[0], 54);
    assert_near(induction.densities[0][VIOLATING].mean, 30, 0.5);
}

TEST(a_drift_needs_a_jump_to_count) {
    g_autoptr(SampleTable) sample = noise(4, HEALTHY_ROWS, VIOLATING_ROWS);
    for (size_t row = 0; row < ROWS; row++) {
        shift(sample, 0, row, ROWS, row == HEALTHY_ROWS ? 20 : 1);
    }
    Induction induction;
    assert_false(induce(sample, COLUMNS, &induction));
    sample->jumps[0] = 10;
    assert_true(induce(sample, COLUMNS, &induction));
}

TEST(a_series_that_is_zero_in_health_is_learned_at_any_size) {
    for (int power = 0; power < 8; power++) {
        g_autoptr(SampleTable) sample = noise(5, HEALTHY_ROWS, VIOLATING_ROWS);
        sample->families[9] = power % 2 ? FAMILY_GAMMA : FAMILY_GAUSSIAN;
        for (size_t row = 0; row < ROWS; row++) {
            float *value = sample_table_at(sample, 9, row);
            *value = row < HEALTHY_ROWS ? 0 : (*value + 5) * powf(10, (float)power);
        }
        Induction induction;
        assert_true(induce(sample, COLUMNS, &induction));
        assert_int_equal(induction.columns[0], 9);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(noise_gives_no_model_even_in_the_smallest_window),
        cmocka_unit_test(weak_series_are_combined_up_to_the_bayes_limit),
        cmocka_unit_test(a_series_that_explains_half_the_violation_is_not_enough),
        cmocka_unit_test(missing_values_are_left_out_of_the_fit),
        cmocka_unit_test(a_drift_needs_a_jump_to_count),
        cmocka_unit_test(a_series_that_is_zero_in_health_is_learned_at_any_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
