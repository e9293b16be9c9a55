#include "engine/logs/plain_line.h"

#include "support/logs.h"

typedef struct {
    const char *line;
    LogLevel level;
    const char *component;
    const char *message;
} Case;

static void check(const Case *cases, size_t count, TimeMs time) {
    for (const Case *one = cases; one < cases + count; one++) {
        LogRecord record = {0};
        plain_line_read(&(PlainLayout){.clock.reference = MORNING_MS}, slice_of(one->line),
                        &record);
        assert_slice(record.message, one->message);
        assert_slice(record.component, one->component);
        assert_int_equal(record.level, one->level);
        assert_int_equal(record.time, time);
    }
}

TEST(headers_of_programs) {
    static const Case cases[] = {
        {"2026-03-02 09:00:00,123 - shop.cart - WARNING - low", LEVEL_WARNING, "", "- low"},
        {"2026-03-02 09:00:00 [pool 1] ERROR it broke", LEVEL_ERROR, "", "it broke"},
        {"2026/03/02 09:00:00 [error] 7#0: *5 timed out", LEVEL_ERROR, "", "7#0: *5 timed out"},
        {"[Mon Mar 02 09:00:00.1 2026] [core:warn] AH1: no", LEVEL_WARNING, "", "AH1: no"},
        {"2026-03-02 09:00:00.1 UTC [77] FATAL:  no role", LEVEL_ERROR, "", "no role"},
        {"E0302 09:00:00.000001    77 main.go:9] no node", LEVEL_ERROR, "", "no node"},
        {"03-02 09:00:00.869  22  23 W Tag: hot", LEVEL_WARNING, "", "Tag: hot"},
        {"ERROR [2026-03-02 09:00:00,000] lost", LEVEL_ERROR, "", "lost"},
        {"1:M 02 Mar 2026 09:00:00.123 * Ready", LEVEL_UNKNOWN, "", "* Ready"},
        {"# Time: 2026-03-02T09:00:00Z", LEVEL_UNKNOWN, "", "# Time: 2026-03-02T09:00:00Z"},
        {"7 node-1 1772442000 up", LEVEL_UNKNOWN, "", "up"},
        {"2026-03-02T09:00:00Z Error opening file", LEVEL_ERROR, "", "Error opening file"},
        {"2026-03-02T09:00:00Z the call gave ERROR 3", LEVEL_UNKNOWN, "", "the call gave ERROR 3"},
        {"2026-03-02T09:00:00Z lookup failed: no host", LEVEL_UNKNOWN, "",
         "lookup failed: no host"},
    };
    check(cases, G_N_ELEMENTS(cases), MORNING_MS);
}

TEST(syslog) {
    static const Case cases[] = {
        {"Mar  2 09:00:00 h1 kernel: oops", LEVEL_UNKNOWN, "kernel", "oops"},
        {"<11>Mar  2 09:00:00 h1 postfix/smtpd[3]: lost", LEVEL_ERROR, "postfix", "lost"},
        {"2026-03-02T09:00:00+00:00 h1 /usr/sbin/cron[3]: ran", LEVEL_UNKNOWN, "cron", "ran"},
        {"<12>1 2026-03-02T09:00:00Z h1 db 3 ID [a@1 k=\"]\"][b@1] \ufeffslow", LEVEL_WARNING, "db",
         "slow"},
        {"<14>1 2026-03-02T09:00:00Z h1 - - - - fine", LEVEL_INFO, "", "fine"},
    };
    check(cases, G_N_ELEMENTS(cases), MORNING_MS);
}

TEST(lines_without_a_time_of_their_own) {
    static const Case cases[] = {
        {"The key expires 2026-03-02 09:00:00", LEVEL_UNKNOWN, "",
         "The key expires 2026-03-02 09:00:00"},
        {"a.NotFound: order 1234567890", LEVEL_UNKNOWN, "", "a.NotFound: order 1234567890"},
        {"a.Expired: at 2020-01-01 10:00:00", LEVEL_UNKNOWN, "",
         "a.Expired: at 2020-01-01 10:00:00"},
        {"ERROR:root:no luck", LEVEL_ERROR, "", "root:no luck"},
        {"09:00:00.123 [main] WARN hot", LEVEL_WARNING, "", "hot"},
        {"my-db-1  | ready", LEVEL_UNKNOWN, "my-db", "ready"},
        {"[pod/web-5d9c/app] ready", LEVEL_UNKNOWN, "app", "ready"},
    };
    check(cases, G_N_ELEMENTS(cases), NO_TIME);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(headers_of_programs),
        cmocka_unit_test(syslog),
        cmocka_unit_test(lines_without_a_time_of_their_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
