#include "engine/belief/transmission.h"

#include <math.h>

#include "support/check.h"

static Impacts slowed(double baseline, double added, double requests) {
    return (Impacts){.of[SYMPTOM_LATENCY] = {added, added / baseline, DIMENSION_TIME, true},
                     .requests = requests};
}

static double reaches(Impacts callee, Impacts caller) {
    return transmission(&callee, &caller, SYMPTOM_LATENCY);
}

TEST(it_falls_with_the_square_of_the_callees_share) {
    Impacts caller = slowed(0.2, 1, 100);
    assert_near(reaches(slowed(0.1, 0.9, 100), caller), 0.9, 1e-9);
    assert_near(reaches(slowed(0.1, 0.2, 100), caller), 0.9 / 4, 1e-9);
    assert_true(reaches(slowed(0.005, 0.002, 100), caller) < 0.01);
}

TEST(many_calls_per_request_make_up_for_a_small_delay) {
    assert_near(reaches(slowed(0.002, 0.02, 5000), slowed(0.2, 1, 100)), 0.9, 1e-9);
}

TEST(without_loads_growing_by_the_same_factor_is_enough) {
    assert_near(reaches(slowed(0.002, 0.01, NAN), slowed(0.2, 1, NAN)), 0.9, 1e-9);
}

TEST(a_callee_that_is_never_called_explains_nothing) {
    Impacts caller = slowed(0.2, 1, 100);
    assert_true(reaches(slowed(0.1, 0, 0), caller) < 0.01);
    assert_true(reaches(slowed(0.1, 0, NAN), caller) > 0.5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_falls_with_the_square_of_the_callees_share),
        cmocka_unit_test(many_calls_per_request_make_up_for_a_small_delay),
        cmocka_unit_test(without_loads_growing_by_the_same_factor_is_enough),
        cmocka_unit_test(a_callee_that_is_never_called_explains_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
