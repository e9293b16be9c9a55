#include "engine/slo/learned_bound.h"

#include "support/check.h"

static void assert_learns(float *values, size_t count, Worse worse, const char *expected) {
    g_autofree char *text =
        healthy_range_format(healthy_range_learn(values, count, worse), UNIT_NONE);
    assert_string_equal(text, expected);
}

TEST(a_steady_series_gets_the_least_margin_on_its_bad_side) {
    assert_learns((float[]){10, 10}, 2, WORSE_HIGHER, "<= 12");
    assert_learns((float[]){10, 10}, 2, WORSE_EITHER, "8 to 12");
    assert_learns((float[]){100, 100}, 2, WORSE_LOWER, ">= 99.9");
    assert_learns(NULL, 0, WORSE_LOWER, "unknown");
}

TEST(an_incident_among_the_values_stays_outside) {
    float values[100];
    for (size_t healthy = 55; healthy <= G_N_ELEMENTS(values); healthy += 5) {
        for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
            values[i] = i < healthy ? (float)(100 + i % 10) : 500;
        }
        HealthyRange range = healthy_range_learn(values, G_N_ELEMENTS(values), WORSE_HIGHER);
        assert_in_range((int)range.high, 110, 400);
    }
}

TEST(frequent_blips_are_usual) {
    HealthyRange range = healthy_range_learn((float[]){0, 1, 0, 0, 1, 0, 0, 1, 0}, 9, WORSE_HIGHER);
    assert_true(range.high > 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_steady_series_gets_the_least_margin_on_its_bad_side),
        cmocka_unit_test(an_incident_among_the_values_stays_outside),
        cmocka_unit_test(frequent_blips_are_usual),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
