#include <math.h>

#include "base/statistics.h"
#include "engine/traces/duration_sketch.h"
#include "support/check.h"

TEST(quantiles_match_those_of_the_values_however_they_are_merged) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    static const size_t counts[] = {1, 5, 64, 65, 130, 5000};
    for (size_t c = 0; c < G_N_ELEMENTS(counts); c++) {
        size_t count = counts[c];
        g_autofree float *values = g_new(float, count);
        g_auto(DurationSketch) whole = {0};
        g_auto(DurationSketch) most = {0};
        g_auto(DurationSketch) rest = {0};
        for (size_t i = 0; i < count; i++) {
            values[i] = (float)exp(g_rand_double_range(random, -9, 2));
            duration_sketch_add(&whole, values[i]);
            duration_sketch_add(i % 3 ? &most : &rest, values[i]);
        }
        duration_sketch_merge(&rest, &most);
        for (int percent = 0; percent <= 100; percent += 5) {
            double exact = statistics_quantile(values, count, percent / 100.0);
            double found = duration_sketch_quantile(&whole, percent / 100.0);
            assert_near(found, exact, count <= 64 ? 0 : exact / 16);
            assert_near(duration_sketch_quantile(&rest, percent / 100.0), found, 0);
        }
    }
}

TEST(constants_and_extremes_come_back) {
    static const float constants[] = {0, 0.1F, 3e7F};
    for (size_t c = 0; c < G_N_ELEMENTS(constants); c++) {
        g_auto(DurationSketch) sketch = {0};
        assert_true(isnan(duration_sketch_quantile(&sketch, 0.5)));
        for (int i = 0; i < 200; i++) {
            duration_sketch_add(&sketch, constants[c]);
        }
        assert_near(duration_sketch_quantile(&sketch, 0.5), constants[c], 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantiles_match_those_of_the_values_however_they_are_merged),
        cmocka_unit_test(constants_and_extremes_come_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
