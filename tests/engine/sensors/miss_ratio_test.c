#include "engine/sensors/miss_ratio.h"

#include <math.h>
#include <xxhash.h>

#include "support/check.h"
#include "support/scene.h"

TEST(equation_3_by_hand) {
    SampledCurve usual[3];
    SampledCurve curve;
    for (size_t i = 0; i < CURVE_SIZES; i++) {
        usual[0].at[i] = 0.4; /* a mean of 0.5, and a variance of 0.01 */
        usual[1].at[i] = 0.5;
        usual[2].at[i] = 0.6;
        curve.at[i] = i < CURVE_SIZES / 4 ? 0.9 : 0.4;
    }
    assert_near(curve_distance(&curve, usual, 3), 0.25 * 16 + 0.75 * 1, 1e-9);
}

typedef struct {
    int keys;
    int per_minute;
    size_t most_kept;
} Use;

/* The baseline asks for 500 keys, 400 times a minute. */
static double score_of(Use use) {
    g_auto(Scene) scene = SCENE("", "db_footprint 1");
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    Accesses *trace = accesses_new("db");
    for (TimeMs minute = 0; minute < SCENE_RECOVERY; minute++) {
        Use now = minute < SCENE_ONSET ? (Use){500, 400, 0} : use;
        for (int i = 0; i < now.per_minute; i++) {
            int key = g_rand_int_range(random, 0, now.keys);
            accesses_add(trace, (Access){minute * MINUTE_MS + i, XXH3_64bits(&key, sizeof key)},
                         use.most_kept);
        }
    }
    assert_true(trace->accesses->len <= use.most_kept);
    g_ptr_array_add(scene.observations->access_traces, trace);
    return scene_surprise(&scene, scene.graph->components[0].name, SIGNAL_MEMORY);
}

TEST(a_larger_footprint_shows_also_in_a_sample) {
    assert_true(score_of((Use){700, 400, SIZE_MAX}) > SCORE_PLAIN);
    assert_true(score_of((Use){700, 400, 15000}) > SCORE_PLAIN);
}

TEST(the_same_keys_at_any_rate_do_not) {
    assert_true(score_of((Use){500, 400, SIZE_MAX}) < 2);
    assert_true(score_of((Use){500, 40, SIZE_MAX}) < 2);
    assert_true(score_of((Use){500, 2000, 15000}) < 2);
}

TEST(a_few_accesses_say_nothing) {
    assert_true(isnan(score_of((Use){700, 2, SIZE_MAX})));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equation_3_by_hand),
        cmocka_unit_test(a_larger_footprint_shows_also_in_a_sample),
        cmocka_unit_test(the_same_keys_at_any_rate_do_not),
        cmocka_unit_test(a_few_accesses_say_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
