#include "engine/logs/plain_line.h"

#include "support/logs.h"

typedef struct {
    const char *line;
    LogLevel level;
    const char *message;
} Case;

static void check(const Case *cases, size_t count, TimeMs time) {
    for (const Case *one = cases; one < cases + count; one++) {
        PlainLayout layout = {.clock.reference = MORNING_MS};
        PlainHeader header = plain_header_start(&layout, slice_of(one->line));
        plain_header_finish(&layout, &header);
        assert_slice(header.message, one->message);
        assert_int_equal(header.level, one->level);
        assert_int_equal(header.time, time);
    }
}

TEST(headers_of_programs) {
    static const Case cases[] = {
        {"2026-03-02 09:00:00,123 - shop.cart - WARNING - low", LEVEL_WARNING, "- low"},
        {"2026-03-02 09:00:00 [pool 1] ERROR it broke", LEVEL_ERROR, "it broke"},
        {"2026/03/02 09:00:00 [error] 7#0: *5 timed out", LEVEL_ERROR, "7#0: *5 timed out"},
        {"[Mon Mar 02 09:00:00.1 2026] [core:warn] AH1: no", LEVEL_WARNING, "AH1: no"},
        {"2026-03-02 09:00:00.1 UTC [77] FATAL:  no role", LEVEL_ERROR, "no role"},
        {"03-02 09:00:00.869  22  23 W Tag: hot", LEVEL_WARNING, "Tag: hot"},
        {"ERROR [2026-03-02 09:00:00,000] lost", LEVEL_ERROR, "lost"},
        {"# Time: 2026-03-02T09:00:00Z", LEVEL_UNKNOWN, "# Time: 2026-03-02T09:00:00Z"},
        {"2026-03-02T09:00:00Z\terror\tlost", LEVEL_ERROR, "lost"},
        {"7 node-1 1772442000 up", LEVEL_UNKNOWN, "up"},
        {"2026-03-02T09:00:00Z Error opening file", LEVEL_ERROR, "Error opening file"},
        {"2026-03-02T09:00:00Z the call gave ERROR 3", LEVEL_UNKNOWN, "the call gave ERROR 3"},
        {"2026-03-02T09:00:00Z lookup failed: no host", LEVEL_UNKNOWN, "lookup failed: no host"},
    };
    check(cases, G_N_ELEMENTS(cases), MORNING_MS);
}

TEST(lines_without_a_time_of_their_own) {
    static const Case cases[] = {
        {"The key expires 2026-03-02 09:00:00", LEVEL_UNKNOWN,
         "The key expires 2026-03-02 09:00:00"},
        {"a.NotFound: order 1234567890", LEVEL_UNKNOWN, "a.NotFound: order 1234567890"},
        {"a.Expired: at 2020-01-01 10:00:00", LEVEL_UNKNOWN, "a.Expired: at 2020-01-01 10:00:00"},
        {"ERROR:root:no luck", LEVEL_ERROR, "root:no luck"},
        {"09:00:00.123 [main] WARN hot", LEVEL_WARNING, "hot"},
    };
    check(cases, G_N_ELEMENTS(cases), NO_TIME);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(headers_of_programs),
        cmocka_unit_test(lines_without_a_time_of_their_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
