#include "ingest/loki/loki.h"

#include "support/check.h"
#include "support/loki_mock.h"
#include "support/storefront.h"

#define START ((TimeMs)1772409600000)
#define NANOSECONDS(ms) ((int64_t)(ms)*1000000)

enum { LINES = 1500 };

static const char *const APPS[] = {"web", "db", "shop/mail"};

/* Through one hour, in bursts of up to 30 at one instant, many on a stretch's very edge. */
static void fill(LokiMock *loki, unsigned seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    int64_t time = NANOSECONDS(START);
    for (int line = 0, burst = 0; line < LINES; line++, burst++) {
        if (burst == 30 || g_rand_int_range(random, 0, 10) == 0) {
            int64_t due = NANOSECONDS(START + (TimeMs)line * 60 / LINES * MINUTE_MS);
            time = MAX(due, time + 1);
            burst = 0;
        }
        loki_mock_add(loki, time, APPS[g_rand_int_range(random, 0, 3)], "line<%d>", line);
    }
}

static GString *fetched(LokiMock *mocked, ServerConfig config, Notices *notices, GError **error) {
    g_autoptr(Mock) mock = mock_start(loki_mock_answer, mocked);
    config.endpoint.url = (char *)mock_url(mock);
    g_autoptr(Loki) loki = loki_open(&config, NULL, NULL);
    return loki_fetch(loki, (TimeRange){START, START + HOUR_MS}, notices, error);
}

/* Fails on a line that is there twice. */
static int count_lines(const GString *text) {
    bool seen[LINES] = {0};
    int count = 0;
    for (const char *at = text->str; (at = strstr(at, "line<")); count++) {
        at += strlen("line<");
        gint64 line = g_ascii_strtoll(at, NULL, 10);
        assert_false(seen[line]);
        seen[line] = true;
    }
    return count;
}

TEST(pages_neither_lose_nor_repeat_a_line) {
    const unsigned limits[] = {31, 32, 50, 375, 5000};
    for (unsigned i = 0; i < G_N_ELEMENTS(limits); i++) {
        g_auto(LokiMock) loki = loki_mock_make(limits[i]);
        g_autoptr(Notices) notices = notices_new(NULL, NULL);
        fill(&loki, i);
        g_autoptr(GString) text = fetched(&loki, (ServerConfig){0}, notices, NULL);
        assert_int_equal(count_lines(text), LINES);
        assert_int_equal(notices_warning_count(notices), 0);
    }
}

TEST(an_instant_that_fills_a_page_is_a_warning) {
    g_auto(LokiMock) loki = loki_mock_make(10);
    g_autoptr(Notices) notices = notices_new(NULL, NULL);
    for (int line = 0; line < 16; line++) {
        loki_mock_add(&loki, NANOSECONDS(START) + (line == 15), "web", "line<%d>", line);
    }
    g_autoptr(GString) text = fetched(&loki, (ServerConfig){0}, notices, NULL);
    assert_int_equal(count_lines(text), 11);
    assert_contains(text->str, "line<15>");
    assert_contains(notices_warning(notices, 0), "10 or more lines at the one instant");
}

TEST(past_max_lines_or_a_failure_the_latest_are_kept) {
    g_auto(LokiMock) loki = loki_mock_make(100);
    fill(&loki, 1);
    for (int round = 0; round < 2; round++) {
        g_autoptr(Notices) notices = notices_new(NULL, NULL);
        loki.lost_before = round ? NANOSECONDS(START + 20 * MINUTE_MS) : 0;
        g_autoptr(GString) text =
            fetched(&loki, (ServerConfig){.most = round ? 0 : 600}, notices, NULL);
        assert_in_range(count_lines(text), 300, round ? 800 : 600);
        assert_contains(text->str, "line<1499>");
        assert_contains(notices_warning(notices, 0), round ? "no such chunk" : "raise max_lines");
    }
}

TEST(streams_can_be_selected_and_a_bad_selector_is_an_error) {
    g_auto(LokiMock) loki = loki_mock_make(5000);
    fill(&loki, 1);
    g_autoptr(GString) text = fetched(&loki, (ServerConfig){.match = "app=shop/mail"}, NULL, NULL);
    assert_contains(text->str, "\"mail\"");
    assert_null(strstr(text->str, "\"web\""));
    g_autoptr(GError) error = NULL;
    assert_null(fetched(&loki, (ServerConfig){.match = "{app}"}, NULL, &error));
    assert_error_says(error, "answered 400: parse error");
}

TEST(lines_become_evidence_and_a_loki_that_is_down_holds_nothing_back) {
    g_autoptr(Storefront) storefront = storefront_new(server_start_prometheus, NULL);
    TimeRange fault = storefront->fault;
    g_auto(LokiMock) loki = loki_mock_make(5000);
    for (TimeMs time = fault.start - HOUR_MS; time < fault.end + 5 * MINUTE_MS; time += 2000) {
        int number = (int)(time / 2000 % 900);
        loki_mock_add(&loki, NANOSECONDS(time), "db", "INFO committed %d rows", number);
        if (time_range_contains(fault, time)) {
            loki_mock_add(&loki, NANOSECONDS(time), "db", "WARN page flush took %d ms", number);
        }
    }
    g_autoptr(Mock) mock = mock_start(loki_mock_answer, &loki);
#define WITH_LOKI "culprit diagnose --prometheus $URL --alert WebSlow --loki "
    g_auto(Run) run =
        storefront_run(storefront, 0, WITH_LOKI "%s --service web --save b", mock_url(mock));
    assert_blames_db(&run);
    assert_contains(run.out, "page flush took <*>");
    g_auto(Run) again = storefront_run(storefront, 0, "culprit diagnose b");
    assert_string_equal(again.out, run.out);
    g_auto(Run) alone = storefront_run(
        storefront, 0, "culprit diagnose --loki %s --incident $FAULT", mock_url(mock));
    assert_contains(alone.out, "page flush took <*>");
    g_auto(Run) down = storefront_run(storefront, 0, WITH_LOKI "%s/elsewhere", mock_url(mock));
    assert_blames_db(&down);
    assert_contains(down.out, "logs were left out");
    g_auto(Run) empty =
        storefront_run(storefront, 0,
                       "echo 'loki: {url: \"%s\", streams: app=wbe}' > l.yaml; "
                       "culprit diagnose --prometheus $URL --alert WebSlow --config l.yaml",
                       mock_url(mock));
    assert_contains(empty.out, "has no lines in {app=\"wbe\"}");
}

TEST(a_page_that_is_too_large_for_loki_is_asked_for_in_smaller_ones) {
    g_auto(LokiMock) loki = loki_mock_make(5000);
    fill(&loki, 1);
    loki.most_bytes = 12000; /* room for a burst, but not for a stretch */
    for (int round = 0; round < 2; round++) {
        loki.oversize_status = round ? 500 : 413;
        g_autoptr(GString) text = fetched(&loki, (ServerConfig){0}, NULL, NULL);
        assert_non_null(text);
        assert_int_equal(count_lines(text), LINES);
    }
}

TEST(a_level_in_the_metadata_is_the_lines) {
    g_auto(LokiMock) loki = loki_mock_make(5000);
    loki.severity = "ERROR";
    loki_mock_add(&loki, NANOSECONDS(START), "web", "the card was declined");
    g_autoptr(GString) text = fetched(&loki, (ServerConfig){0}, NULL, NULL);
    g_autoptr(Scratch) scratch = scratch_new();
    scratch_write(scratch, "fetched.log", text->str);
    g_auto(Run) run = run_shell(scratch_folder(scratch), 0, "culprit logs fetched.log --json");
    assert_contains(run.out, "\"level\": \"error\"");
    assert_contains(run.out, "\"the card was declined\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pages_neither_lose_nor_repeat_a_line),
        cmocka_unit_test(an_instant_that_fills_a_page_is_a_warning),
        cmocka_unit_test(past_max_lines_or_a_failure_the_latest_are_kept),
        cmocka_unit_test(streams_can_be_selected_and_a_bad_selector_is_an_error),
        cmocka_unit_test(lines_become_evidence_and_a_loki_that_is_down_holds_nothing_back),
        cmocka_unit_test(a_page_that_is_too_large_for_loki_is_asked_for_in_smaller_ones),
        cmocka_unit_test(a_level_in_the_metadata_is_the_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
