#include "engine/logs/level.h"

#include "support/check.h"

TEST(words_in_any_case) {
    assert_int_equal(level_from_word(slice_of("Information")), LEVEL_INFO);
    assert_int_equal(level_from_word(slice_of("WARN")), LEVEL_WARNING);
    assert_int_equal(level_from_word(slice_of("critical")), LEVEL_ERROR);
    assert_int_equal(level_from_word(slice_of("critically")), LEVEL_UNKNOWN);
    assert_int_equal(level_from_word(slice_of("errors")), LEVEL_UNKNOWN);
    assert_int_equal(level_from_word(slice_of("")), LEVEL_UNKNOWN);
}

TEST(numbers_of_syslog_and_of_pino) {
    const int numbers[][3] = {{7, 4, 3}, {5, 4, 0}, {30, 40, 50}, {10, 40, 60}};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        assert_int_equal(level_from_number(numbers[i][0]), LEVEL_INFO);
        assert_int_equal(level_from_number(numbers[i][1]), LEVEL_WARNING);
        assert_int_equal(level_from_number(numbers[i][2]), LEVEL_ERROR);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_in_any_case),
        cmocka_unit_test(numbers_of_syslog_and_of_pino),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
