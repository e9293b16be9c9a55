#include "engine/sensors/miss_ratio_curve.h"

#include <math.h>
#include <xxhash.h>

#include "support/check.h"

/* Small keys are the more popular. */
static uint64_t random_key(GRand *random, int keys) {
    int key = (int)(keys * pow(g_rand_double(random), 2));
    return XXH3_64bits(&key, sizeof key);
}

static double simulated(const uint64_t *trace, size_t length, size_t size) {
    g_autofree uint64_t *cache = g_new0(uint64_t, size + 1); /* the latest first */
    size_t misses = 0;
    for (size_t i = 0; i < length; i++) {
        size_t place = 0;
        while (place < size && cache[place] != trace[i]) {
            place++;
        }
        misses += place == size;
        memmove(cache + 1, cache, place * sizeof *cache);
        cache[0] = trace[i];
    }
    return (double)misses / (double)length;
}

TEST(it_agrees_with_a_simulated_cache) {
    enum { LENGTH = 8000, KEYS = 900 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(MissRatioCurve) curve = miss_ratio_curve_new(KEYS);
    assert_true(isnan(miss_ratio_curve_at(curve, 1)));
    uint64_t trace[LENGTH];
    for (size_t i = 0; i < LENGTH; i++) {
        trace[i] = random_key(random, KEYS);
        miss_ratio_curve_access(curve, trace[i]);
    }
    assert_int_equal(miss_ratio_curve_trace(curve).sampling, 1);
    for (size_t size = 1; size < 2 * KEYS; size = 2 * size + 1) {
        assert_near(miss_ratio_curve_at(curve, size), simulated(trace, LENGTH, size), 1e-12);
    }
}

TEST(past_its_bound_it_samples_and_stays_close) {
    enum { KEYS = 40000 };
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autoptr(MissRatioCurve) exact = miss_ratio_curve_new(KEYS);
    g_autoptr(MissRatioCurve) sampled = miss_ratio_curve_new(KEYS / 6);
    for (size_t i = 0; i < 10 * KEYS; i++) {
        uint64_t key = random_key(random, KEYS);
        miss_ratio_curve_access(exact, key);
        miss_ratio_curve_access(sampled, key);
    }
    assert_int_equal(miss_ratio_curve_trace(sampled).sampling, 8);
    for (size_t size = 1000; size <= KEYS; size += 3000) {
        assert_near(miss_ratio_curve_at(sampled, size), miss_ratio_curve_at(exact, size), 0.03);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_agrees_with_a_simulated_cache),
        cmocka_unit_test(past_its_bound_it_samples_and_stays_close),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
