#include "engine/logs/line_pattern.h"

#include "engine/logs/log_format.h"
#include "support/logs.h"

TEST(named_groups_are_fields) {
    g_autoptr(LinePattern) pattern =
        line_pattern_new("(?<component>\\w+)~(?<level>\\w+)?~(?<time>[^~]+)~", true, NULL);
    g_autoptr(Matcher) matcher = matcher_new();
    Fields fields;
    Slice text = slice_of("db~~1772442000~ caf\xe9");
    assert_true(line_pattern_take(pattern, matcher, &text, &fields));
    assert_int_equal(fields_time(&fields, &(LogClock){0}), MORNING_MS);
    assert_slice(fields.values[FIELD_COMPONENT], "db");
    assert_false(fields_has(&fields, FIELD_LEVEL));
    assert_slice(text, " caf\xe9");
    assert_false(line_pattern_take(pattern, matcher, &text, &fields));
    assert_true(line_pattern_may_match(pattern, matcher, slice_of("db")));
    assert_false(line_pattern_may_match(pattern, matcher, slice_of("d ")));
}

TEST(mistakes_are_named) {
    static const char *const cases[][2] = {{"(?<time>a", "wrong at character 10"},
                                           {"(?<tiem>a)", "no field is named tiem"},
                                           {"(a)", "needs a group"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(log_format_of_pattern(cases[i][0], &error));
        assert_error_says(error, cases[i][1]);
    }
}

TEST(endless_backtracking_is_no_match) {
    g_autoptr(LinePattern) pattern = line_pattern_new("^(?<message>(a+)+)$", false, NULL);
    g_autoptr(Matcher) matcher = matcher_new();
    g_autofree char *line = g_strnfill(200, 'a');
    line[199] = '!';
    Slice text = slice_of(line);
    assert_false(line_pattern_take(pattern, matcher, &text, &(Fields){0}));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(named_groups_are_fields),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(endless_backtracking_is_no_match),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
