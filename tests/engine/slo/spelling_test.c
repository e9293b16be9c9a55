#include "engine/slo/spelling.h"

#include "support/check.h"

TEST(spacing_and_the_signs_for_and_and_or_make_no_difference) {
    static const char *const pairs[][2] = {
        {"a<3", "a < 3"},
        {" a <=\t3s\n", "a<=3s"},
        {"a<3&&b<4||c<5", "a < 3 and b < 4 or c < 5"},
        {"sum(a{x=\"1\",y='\\''})/b<1%", "sum( a{x = \"1\", y='\\''} ) / b < 1 %"},
        {"disk  used < 1", "disk used < 1"},
        {NULL, NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        assert_true(objective_is_same(pairs[i][0], pairs[i][1]));
    }
}

TEST(anything_else_does) {
    static const char *const pairs[][2] = {
        {"a < 3", "a <= 3"},
        {"a < 3", "a < 30"},
        {"a b < 3", "ab < 3"},
        {"a{x=\"1 2\"} < 3", "a{x=\"1  2\"} < 3"},
        {"a{x=\"\\\" (\"} < 3", "a{x=\"\\\"(\"} < 3"},
        {"a{x=~\"b||c\"} < 3", "a{x=~\"b or c\"} < 3"},
        {"a < 3 \"\\", "a < 3 \""},
        {"", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        assert_false(objective_is_same(pairs[i][0], pairs[i][1]));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spacing_and_the_signs_for_and_and_or_make_no_difference),
        cmocka_unit_test(anything_else_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
