#include "ingest/otlp/span_sink.h"
#include "support/check.h"

typedef struct {
    char text[1024];
    JsonCursor json;
} Text;

static JsonCursor *cursor(Text *holder, const char *text) {
    *holder = (Text){0};
    holder->json = json_cursor_of_text(holder->text, g_strlcpy(holder->text, text, 512));
    return &holder->json;
}

TEST(strings_are_unescaped) {
    Text holder;
    Slice text = json_text(
        cursor(&holder, " \"a\\\"\\\\\\n\\u00e9\\ud83d\\ude00\\ud83d, and so on and on\""));
    assert_true(
        slice_equals(text, "a\"\\\n\xc3\xa9\xf0\x9f\x98\x80\xef\xbf\xbd, and so on and on"));
}

TEST(malformed_text_fails_and_so_does_every_part_of_a_document) {
    static const char *const bad[] = {"[1 2]",   "[1,]",       "[,1]",     "{\"a\" 1}",
                                      "{a:1}",   "{\"a\":1,}", "[nul]",    "[1}",
                                      "\"\\x\"", "\"\\u12\"",  "\"a\tb\"", "{,\"a\":1}"};
    Text holder;
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        json_skip(cursor(&holder, bad[i]));
        assert_non_null(holder.json.problem);
    }
    const char *whole =
        "{ \"a\" : [ 1.5e+3, true, null, { }, [ ] ],\r\n\"b\\u0041\":{\"c\":\"d\"} }";
    for (size_t length = 0; length <= strlen(whole); length++) {
        g_autofree char *part = g_strndup(whole, length);
        json_skip(cursor(&holder, part));
        assert_int_equal(holder.json.problem == NULL, length == strlen(whole));
    }
    g_autofree char *deep = g_strnfill(200, '[');
    json_skip(cursor(&holder, deep));
    assert_true(holder.json.is_past_limit);
}

TEST(numbers_and_ids_agree_with_printf) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    Text holder;
    for (int i = 0; i < 2000; i++) {
        unsigned long long value =
            ((unsigned long long)g_rand_int(random) << 31 ^ g_rand_int(random)) >> i % 63;
        g_autofree char *decimal = g_strdup_printf(i % 2 ? "%llu" : "\"%llu\"", value);
        assert_int_equal(json_natural(cursor(&holder, decimal)), value);
        g_autofree char *hexadecimal = g_strdup_printf("%llX%016llx", value, ~value);
        TraceId id = trace_id_parse(slice_of(hexadecimal));
        assert_true(id.high == value && id.low == ~value);
    }
    assert_int_equal(json_natural(cursor(&holder, "1.5e+18")), 1500000000000000000);
    assert_int_equal(json_natural(cursor(&holder, "-3")), -1);
    assert_int_equal(json_natural(cursor(&holder, "9999999999999999999")), -1);
    assert_int_equal(json_natural(cursor(&holder, "\"1234567:\"")), -1);
    for (int byte = 1; byte < 256; byte++) {
        char id[] = {'1', '1', '1', (char)byte, '1', '1', '1', '1', 0};
        assert_int_equal(span_id_parse(slice_of(id)) != 0, g_ascii_isxdigit(byte));
    }
    assert_int_equal(span_id_parse(slice_of("AQIDBAUGBwg=")), 0x0102030405060708);
    assert_int_equal(trace_id_parse(slice_of("AQIDBAUGBwgJCgsMDQ4PEA==")).high, 0x0102030405060708);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strings_are_unescaped),
        cmocka_unit_test(malformed_text_fails_and_so_does_every_part_of_a_document),
        cmocka_unit_test(numbers_and_ids_agree_with_printf),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
