#include "engine/logs/members.h"

#include <math.h>

#include "ingest/files/log_file.h"
#include "support/logs.h"

/* Names and values in turn. */
static Fields resolve(const char *const *pairs) {
    g_autoptr(GPtrArray) formats = log_formats_in_order(&(LogOptions){0});
    g_autoptr(Members) members = members_new(formats);
    for (; *pairs; pairs += 2) {
        members_set(members, members_look_up(members, slice_of(pairs[0])), slice_of(pairs[1]));
    }
    Fields fields = {0};
    members_resolve(members, &fields);
    return fields;
}

#define RESOLVE(...) resolve((const char *const[]){__VA_ARGS__, NULL})

TEST(the_better_name_wins_in_any_order_and_case) {
    assert_slice(RESOLVE("component", "pool", "Service", "db").values[FIELD_COMPONENT], "db");
    assert_slice(RESOLVE("service", "db", "component", "pool").values[FIELD_COMPONENT], "db");
    assert_slice(RESOLVE("service", "", "_COMM", "db").values[FIELD_COMPONENT], "db");
    assert_int_equal(RESOLVE("colour", "red").present, 0);
}

TEST(a_formats_names_hold_only_for_its_lines) {
    assert_true(isnan(RESOLVE("response_code", "200", "duration", "9").seconds));
    assert_near(RESOLVE("response_code", "200", "duration", "9", "response_flags", "-").seconds,
                0.009, 1e-12);
}

TEST(two_names_for_a_duration_do_not_add_up) {
    assert_near(RESOLVE("latency_ms", "20", "took", "20ms").seconds, 0.02, 1e-12);
    assert_near(RESOLVE("took", "20ms", "latency_ms", "20").seconds, 0.02, 1e-12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_better_name_wins_in_any_order_and_case),
        cmocka_unit_test(a_formats_names_hold_only_for_its_lines),
        cmocka_unit_test(two_names_for_a_duration_do_not_add_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
