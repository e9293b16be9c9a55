#include "engine/logs/structured_line.h"

#include "support/logs.h"

static LogRecord record_of(const Fields *fields) {
    LogRecord record = {0};
    fields_fill(fields, &(LogClock){0}, &record);
    return record;
}

TEST(json_keys_count_only_at_their_own_depth) {
    g_autoptr(JsonLines) json = json_lines_new();
    g_autoptr(Fields) fields = fields_new();
    assert_true(
        json_line_read(json,
                       slice_of("{\"x\":{\"msg\":\"no\"},\"service\":{\"name\":\"db\"},"
                                "\"a\":[{\"msg\":\"no\"}],\"msg\":\"a \\\"b\\\" \\u00e9\"}"),
                       fields));
    assert_slice(record_of(fields).message, "a \"b\" é");
    assert_slice(record_of(fields).component, "db");
}

TEST(a_flat_line_reads_as_the_parser_would_read_it) {
    static const char *const members[] = {"\"msg\": \"a, \\u0022b}\"",
                                          "\"msg\":\"c: {d}, e\"",
                                          "\"msg\":null",
                                          "\"msg\":-1.5e3",
                                          "\"log\":\"\"",
                                          "\"level\": 50",
                                          "\"level\":true",
                                          "\"ts\":1772442000.5",
                                          "\"\":\"x\""};
    g_autoptr(JsonLines) json = json_lines_new();
    g_autoptr(Fields) flat = fields_new();
    g_autoptr(Fields) parsed = fields_new();
    size_t count = G_N_ELEMENTS(members);
    for (size_t i = 0; i < count * count; i++) {
        g_autofree char *line = g_strdup_printf("{%s, %s}", members[i / count], members[i % count]);
        g_autofree char *nested = g_strconcat("{\"z\":[],", line + 1, NULL);
        assert_true(json_line_read(json, slice_of(line), flat));
        assert_true(json_line_read(json, slice_of(nested), parsed));
        LogRecord expected = record_of(parsed);
        g_autofree char *message = g_strndup(expected.message.at, slice_length(expected.message));
        assert_slice(record_of(flat).message, message);
        assert_int_equal(record_of(flat).level, expected.level);
        assert_int_equal(record_of(flat).time, expected.time);
    }
}

TEST(a_damaged_line_does_not_spoil_the_next) {
    static const char *const damaged[] = {"{\"ts\":1772442000,\"msg\":\"cut sh",
                                          "{\"ts\":1772442000,}", "{\"ts\":1772442000} {\"a\":\"}"};
    g_autoptr(JsonLines) json = json_lines_new();
    g_autoptr(Fields) fields = fields_new();
    for (size_t i = 0; i < G_N_ELEMENTS(damaged); i++) {
        assert_true(json_line_read(json, slice_of(damaged[i]), fields));
        assert_int_equal(record_of(fields).time, MORNING_MS);
        assert_true(json_line_read(json, slice_of("{\"msg\":\"whole\"}"), fields));
        assert_slice(record_of(fields).message, "whole");
    }
    assert_false(json_line_read(json, slice_of("{not json}"), fields));
}

TEST(logfmt) {
    g_autoptr(Fields) fields = fields_new();
    assert_true(
        logfmt_line_read(slice_of("a=\"msg=no\" flag lvl=warn msg=\"is slow\" b="), fields));
    assert_slice(record_of(fields).message, "is slow");
    assert_int_equal(record_of(fields).level, LEVEL_WARNING);
    assert_false(logfmt_line_read(slice_of("ready=true,policy=3"), fields));
    assert_false(logfmt_line_read(slice_of("said msg=hello"), fields));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_keys_count_only_at_their_own_depth),
        cmocka_unit_test(a_flat_line_reads_as_the_parser_would_read_it),
        cmocka_unit_test(a_damaged_line_does_not_spoil_the_next),
        cmocka_unit_test(logfmt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
