#include "engine/logs/line_pattern.h"

#include "support/logs.h"

TEST(named_groups_are_fields_and_the_rest_is_the_message) {
    g_autoptr(LinePattern) pattern =
        line_pattern_new("^(?<component>\\w+)~(?<level>\\w+)?~(?<time>[^~]+)~", NULL);
    g_autoptr(Fields) fields = fields_new();
    assert_false(line_pattern_read(pattern, slice_of("something else"), fields));
    assert_true(line_pattern_read(pattern, slice_of("db~~1772442000~ caf\xe9"), fields));
    LogRecord record = {0};
    fields_fill(fields, &(LogClock){0}, &record);
    assert_int_equal(record.time, MORNING_MS);
    assert_slice(record.component, "db");
    assert_slice(record.message, "caf\xe9");
}

TEST(mistakes_are_named) {
    static const char *const cases[][2] = {{"(?<time>a", "wrong at character 10"},
                                           {"(?<tiem>a)", "a group named tiem"},
                                           {"(a)", "needs a group"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(line_pattern_new(cases[i][0], &error));
        assert_error_says(error, cases[i][1]);
    }
}

TEST(endless_backtracking_is_no_match) {
    g_autoptr(LinePattern) pattern = line_pattern_new("^(?<message>(a+)+)$", NULL);
    g_autoptr(Fields) fields = fields_new();
    g_autofree char *line = g_strnfill(200, 'a');
    line[199] = '!';
    assert_false(line_pattern_read(pattern, slice_of(line), fields));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(named_groups_are_fields_and_the_rest_is_the_message),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(endless_backtracking_is_no_match),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
