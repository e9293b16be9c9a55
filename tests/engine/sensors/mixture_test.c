#include "engine/sensors/mixture.h"

#include <math.h>

#include "support/check.h"

enum { COUNT = 240 };

/* Standard normal, without random numbers, so that another program can make the same. */
static Point normal_point(size_t i) {
    double radius = sqrt(-2 * log(fmod(((double)i + 0.5) * 0.6180339887, 1)));
    double angle = 2 * G_PI * fmod(((double)i + 0.5) * 0.7548776662, 1);
    return (Point){radius * cos(angle), radius * sin(angle)};
}

static void two_modes_fill(Point *points) {
    for (size_t i = 0; i < COUNT; i++) {
        Point z = normal_point(i);
        points[i] = i % 3 == 0 ? (Point){14 + z.x, 30 - 3 * z.x + 2 * z.y}
                               : (Point){10 + z.x, 20 + 4 * z.x + 2 * z.y};
    }
}

static void assert_mode(const Mode *mode, Mode expected) {
    assert_near(mode->weight, expected.weight, 0.002);
    assert_near(mode->mean.x, expected.mean.x, 0.01);
    assert_near(mode->mean.y, expected.mean.y, 0.02);
    assert_near(mode->xx, expected.xx, 0.02);
    assert_near(mode->xy, expected.xy, 0.05);
    assert_near(mode->yy, expected.yy, 0.15);
}

/* From scikit-learn 1.2.1: GaussianMixture(reg_covar=1e-3) on the standardised points, with the
 * number of modes by its bic(). The fitness is from that fit and scipy's normal density. */
TEST(the_fit_agrees_with_scikit_learn) {
    Point points[COUNT];
    two_modes_fill(points);
    Mixture mixture = mixture_choose(points, COUNT);
    assert_int_equal(mixture.count, 2);
    assert_mode(&mixture.modes[0], (Mode){0.65852, {9.9665, 19.8675}, 0.98815, 3.90912, 19.5369});
    assert_mode(&mixture.modes[1], (Mode){0.34148, {13.9930, 29.8839}, 0.98658, -2.92971, 12.5728});
    assert_near(mixture.log_likelihood, -4.136326, 2e-4);
    assert_near(mixture_fitness(&mixture, points, COUNT), 0.888798, 1e-3);
}

TEST(one_modes_fitness_is_the_squared_correlation) {
    Point points[COUNT];
    two_modes_fill(points);
    Mixture mixture = mixture_fit(points, COUNT, 1);
    assert_near(mixture_fitness(&mixture, points, COUNT), 0.616736, 1e-4); /* numpy's corrcoef */
}

TEST(unrelated_variables_are_unfit_even_in_clusters) {
    Point points[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        points[i] = normal_point(i);
        points[i].x += i % 2 ? 20 : 0;
    }
    Mixture mixture = mixture_choose(points, COUNT);
    assert_int_equal(mixture.count, 2);
    assert_near(mixture_fitness(&mixture, points, COUNT), 0, 0.05);
}

TEST(the_distance_is_to_the_nearest_mode) {
    Mixture mixture = {{{0.5, {0, 0}, 1, 0.6, 1}, {0.5, {100, 0}, 4, 0, 9}}, .count = 2};
    assert_near(mixture_distance(&mixture, (Point){1, -1}), sqrt(5), 1e-12);
    assert_near(mixture_distance(&mixture, (Point){106, 12}), 5, 1e-12);
}

TEST(a_constant_has_no_fit_and_a_straight_line_has_one) {
    Point constant[COUNT];
    Point line[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        constant[i] = (Point){normal_point(i).x, 0.1};
        line[i] = (Point){(double)(i % 2), 3 * (double)(i % 2)};
    }
    assert_int_equal(mixture_choose(constant, COUNT).count, 0);
    Mixture mixture = mixture_choose(line, COUNT);
    assert_true(isfinite(mixture.log_likelihood) && mixture_fitness(&mixture, line, COUNT) > 0.7);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_fit_agrees_with_scikit_learn),
        cmocka_unit_test(one_modes_fitness_is_the_squared_correlation),
        cmocka_unit_test(unrelated_variables_are_unfit_even_in_clusters),
        cmocka_unit_test(the_distance_is_to_the_nearest_mode),
        cmocka_unit_test(a_constant_has_no_fit_and_a_straight_line_has_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
