#include "engine/logs/structured_line.h"

#include "ingest/files/log_file.h"
#include "support/logs.h"

static Members *usual_members(void) {
    g_autoptr(GPtrArray) formats = log_formats_in_order(&(LogOptions){0});
    return members_new(formats);
}

static Slice field_of(const Members *members, LogField field) {
    Fields fields;
    members_resolve(members, &fields);
    return fields_get(&fields, field);
}

TEST(json_keys_count_only_at_their_own_depth) {
    g_autoptr(JsonLines) json = json_lines_new();
    g_autoptr(Members) members = usual_members();
    assert_true(
        json_line_read(json,
                       slice_of("{\"x\":{\"msg\":\"no\"},\"service\":{\"name\":\"db\"},"
                                "\"a\":[{\"msg\":\"no\"}],\"msg\":\"a \\\"b\\\" \\u00e9\"}"),
                       members));
    assert_slice(field_of(members, FIELD_MESSAGE), "a \"b\" é");
    assert_slice(field_of(members, FIELD_COMPONENT), "db");
}

TEST(a_simple_line_reads_as_the_parser_would_read_it) {
    static const char *const pairs[] = {"\"msg\": \"a, \\u0022b}\"",
                                        "\"msg\":\"c: {d}, e\"",
                                        "\"msg\":null",
                                        "\"msg\":-1.5e3",
                                        "\"log\":\"\"",
                                        "\"level\": 50",
                                        "\"level\":true",
                                        "\"ts\":1772442000.5",
                                        "\"\":\"x\"",
                                        "\"log\":{\"level\":\"warn\"}",
                                        "\"a\":{\"b\":{\"msg\":1},\"level\":2}",
                                        "\"err\":{}"};
    g_autoptr(JsonLines) json = json_lines_new();
    g_autoptr(JsonLines) other = json_lines_new();
    g_autoptr(Members) simple = usual_members();
    g_autoptr(Members) parsed = usual_members();
    size_t count = G_N_ELEMENTS(pairs);
    for (size_t i = 0; i < count * count; i++) {
        g_autofree char *line = g_strdup_printf("{%s, %s}", pairs[i / count], pairs[i % count]);
        g_autofree char *listed = g_strconcat("{\"z\":[],", line + 1, NULL);
        assert_true(json_line_read(json, slice_of(line), simple));
        assert_true(json_line_read(other, slice_of(listed), parsed));
        for (LogField field = FIELD_TIME; field < FIELD_COUNT; field++) {
            assert_true(slice_is_same(field_of(simple, field), field_of(parsed, field)));
        }
    }
}

TEST(a_damaged_line_does_not_spoil_the_next) {
    static const char *const damaged[] = {"{\"ts\":1772442000,\"msg\":\"cut sh",
                                          "{\"ts\":1772442000,}", "{\"ts\":1772442000} {\"a\":\"}"};
    g_autoptr(JsonLines) json = json_lines_new();
    g_autoptr(Members) members = usual_members();
    for (size_t i = 0; i < G_N_ELEMENTS(damaged); i++) {
        json_line_read(json, slice_of(damaged[i]), members);
        assert_slice(field_of(members, FIELD_TIME), "1772442000");
        assert_true(json_line_read(json, slice_of("{\"msg\":\"who\\u006ce\"}"), members));
        assert_slice(field_of(members, FIELD_MESSAGE), "whole");
    }
    assert_false(json_line_read(json, slice_of("{not json}"), members));
}

TEST(logfmt) {
    g_autoptr(Members) members = usual_members();
    logfmt_pairs_read(slice_of("a=\"msg=no\" flag lvl=warn msg=\"is slow\" b="), members);
    assert_slice(field_of(members, FIELD_MESSAGE), "is slow");
    assert_slice(field_of(members, FIELD_LEVEL), "warn");
    assert_false(logfmt_line_recognise(slice_of("said msg=hello")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_keys_count_only_at_their_own_depth),
        cmocka_unit_test(a_simple_line_reads_as_the_parser_would_read_it),
        cmocka_unit_test(a_damaged_line_does_not_spoil_the_next),
        cmocka_unit_test(logfmt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
