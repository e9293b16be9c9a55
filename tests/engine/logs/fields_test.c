#include "engine/logs/fields.h"

#include <math.h>

#include "support/logs.h"

static Fields only(const char *name, const char *value) {
    Fields fields = {0};
    fields_set(&fields, field_name_find(name, NULL), slice_of(value));
    return fields;
}

TEST(a_level_may_be_padded_or_numbered) {
    static const char *const warnings[] = {" WARN ", "W", "40", "4", "warning2"};
    for (size_t i = 0; i < G_N_ELEMENTS(warnings); i++) {
        Fields fields = only("level", warnings[i]);
        assert_int_equal(fields_level(&fields), LEVEL_WARNING);
    }
}

TEST(a_duration_needs_a_unit) {
    assert_near(only("duration", "1.5s").seconds, 1.5, 1e-12);
    assert_near(only("duration", "20 ms").seconds, 0.02, 1e-12);
    assert_near(only("duration", "1h2m3s").seconds, 3723, 1e-9);
    assert_near(only("duration_us", "20").seconds, 2e-5, 1e-12);
    assert_true(isnan(only("duration", "9").seconds));
    assert_true(isnan(only("duration_s", "-1").seconds));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_level_may_be_padded_or_numbered),
        cmocka_unit_test(a_duration_needs_a_unit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
