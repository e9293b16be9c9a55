#include "engine/logs/fields.h"

#include <math.h>

#include "support/logs.h"

/* Names and values in turn. */
static LogRecord fill(Fields *fields, const char *const *pairs) {
    fields_reset(fields);
    for (; *pairs; pairs += 2) {
        fields_set(fields, fields_look_up(fields, slice_of(pairs[0])), slice_of(pairs[1]));
    }
    LogRecord record = {0};
    fields_fill(fields, &(LogClock){0}, &record);
    return record;
}

#define FILL(fields, ...) fill(fields, (const char *const[]){__VA_ARGS__, NULL})

TEST(the_better_name_wins_in_any_order_and_case) {
    g_autoptr(Fields) fields = fields_new();
    assert_slice(FILL(fields, "component", "pool", "Service", "db").component, "db");
    assert_slice(FILL(fields, "service", "db", "component", "pool").component, "db");
    assert_slice(FILL(fields, "service", "", "_SYSTEMD_UNIT", "db.service").component, "db");
    assert_slice(FILL(fields, "colour", "red").component, "");
}

TEST(a_level_may_be_padded) {
    g_autoptr(Fields) fields = fields_new();
    assert_int_equal(FILL(fields, "level", " WARN ").level, LEVEL_WARNING);
}

TEST(a_request_needs_a_method_and_its_duration_a_unit) {
    g_autoptr(Fields) fields = fields_new();
    assert_int_equal(FILL(fields, "status", "500").request.status, 0);
    LogRecord record =
        FILL(fields, "status", "500", "request", "GET /a HTTP/2", "latency_ms", "20");
    assert_slice(record.request.path, "/a");
    assert_near(record.request.seconds, 0.02, 1e-12);
    record = FILL(fields, "status", "200", "method", "GET", "duration", "1.5s");
    assert_near(record.request.seconds, 1.5, 1e-12);
    assert_true(
        isnan(FILL(fields, "status", "200", "method", "GET", "duration", "9").request.seconds));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_better_name_wins_in_any_order_and_case),
        cmocka_unit_test(a_level_may_be_padded),
        cmocka_unit_test(a_request_needs_a_method_and_its_duration_a_unit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
