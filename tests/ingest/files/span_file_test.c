#include "base/limits.h"
#include "support/spans.h"

#define LATENCY "span_service_latency_p50_seconds{service=\"web\"}"

enum { PER_TRACE = 4 };

/* web -> cart -> redis, a trace every `every_ms`. */
static TestSpan *shop(unsigned traces, double every_ms) {
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    TestSpan *spans = g_new(TestSpan, (size_t)traces * PER_TRACE);
    for (unsigned t = 0; t < traces; t++) {
        double at = t * every_ms;
        double ms = g_rand_int_range(random, 10000, 50000) / 1000.0;
        bool failed = t % 10 == 0;
        TestSpan *trace = &spans[(size_t)t * PER_TRACE];
        trace[0] = (TestSpan){1,    0,      "web", t % 3 ? "home" : "buy", SPAN_SERVER, at, ms + 9,
                              NULL, failed, t};
        trace[1] = (TestSpan){2, 1, "web", "get", SPAN_CLIENT, at + 1, ms + 3, NULL, failed, t};
        trace[2] = (TestSpan){3, 2, "cart", "get", SPAN_SERVER, at + 2, ms, NULL, failed, t};
        trace[3] =
            (TestSpan){4, 3, "cart", "GET", SPAN_CLIENT, at + 3, 4, "db.system=redis", false, t};
    }
    return spans;
}

static void assert_same(const char *expected, char *text) {
    g_autoptr(Loaded) loaded = load_span_text(text);
    g_autofree char *dump = loaded_dump(loaded);
    assert_string_equal(dump, expected);
    assert_string_equal(loaded->warnings, "");
    g_free(text);
}

/* Not by g_strsplit: AddressSanitizer measures the rest of the text at each call of strstr. */
static char *replaced(const char *text, const char *from, const char *to) {
    g_autofree char *pattern = g_regex_escape_string(from, -1);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    char *result = g_regex_replace_literal(regex, text, (gssize)strlen(text), 0, to, 0, NULL);
    assert_string_not_equal(result, text);
    return result;
}

/* Large enough for several blocks, threads and batches. */
TEST(format_order_and_repeats_do_not_matter) {
    enum { TRACES = 7000, COUNT = TRACES * PER_TRACE };
    g_autofree TestSpan *spans = shop(TRACES, 20);
    g_autofree char *lines = spans_otlp(spans, COUNT);
    assert_true(strlen(lines) > 2 * LIMIT_SPAN_BYTES);
    g_autoptr(Loaded) loaded = load_span_text(lines);
    g_autofree char *expected = loaded_dump(loaded);
    assert_near(loaded_value(loaded, "span_service_requests_per_second{service=\"cart\"}", 1), 50,
                0);
    assert_same(expected, replaced(lines, "]}\n{\"resourceSpans\":[", ","));
    assert_same(expected, spans_jaeger(spans, COUNT));
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (int i = 1; i < COUNT; i++) {
        int other = g_rand_int_range(random, 0, i + 1);
        TestSpan moved = spans[i];
        spans[i] = spans[other];
        spans[other] = moved;
    }
    assert_same(expected, spans_zipkin(spans, COUNT));
    g_autofree char *first = spans_otlp(spans, 2 * COUNT / 3);
    g_autofree char *second = spans_zipkin(spans + COUNT / 3, COUNT - COUNT / 3);
    g_autoptr(Loaded) overlapping =
        load_files(&(ReadOptions){.step_ms = MINUTE_MS},
                   (const char *[]){"a.json", first, "b.json", second, NULL});
    g_autofree char *dump = loaded_dump(overlapping);
    assert_string_equal(dump, expected);
}

TEST(other_spellings_of_otlp_read_alike) {
    static const char *const spellings[] = {
        "{\"result\": {\"resourceSpans\": [{\"instrumentationLibrarySpans\": [{\"spans\": [{\n"
        "\"traceId\": \"AAAAAAAAAAAAAAAAAAAAAQ==\", \"spanId\": \"AAAAAAAAAAE=\", "
        "\"parentSpanId\": \"\",\n"
        "\"kind\": \"SPAN_KIND_SERVER\", \"name\": \"h\\u006fme\", \"status\": {\"code\": "
        "\"STATUS_CODE_ERROR\"},\n"
        "\"startTimeUnixNano\": 1.772442e+18, \"endTimeUnixNano\": 1772442000250000000}]}],\n"
        "\"resource\": {\"attributes\": [{\"value\": {\"stringValue\": \"web\"}, \"key\": "
        "\"service.name\"}]}}]}}",
        "\xef\xbb\xbf[{\"resource_spans\":[{\"resource\":{\"attributes\":[{\"key\":\"service."
        "name\",\"value\":{"
        "\"string_value\":\"web\"}}]},\"scope_spans\":[{\"spans\":[{\"trace_id\":\"1\",\"span_id\":"
        "\"A\",\"name\":"
        "\"home\",\"kind\":2.0,\"start_time_unix_nano\":\"1772442000000000000\",\"end_time_unix_"
        "nano\":"
        "\"1772442000250000000\",\"events\":null,\"attributes\":[{\"key\":\"http.status_code\","
        "\"value\":{"
        "\"int_value\":503}}]}]}]}]}]\r\n\r\n",
    };
    g_autoptr(Loaded) plain =
        load_spans(SPANS({1, 0, "web", "home", SPAN_SERVER, .ms = 250, .failed = true}));
    g_autofree char *expected = loaded_dump(plain);
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        assert_same(expected, g_strdup(spellings[i]));
    }
}

TEST(a_late_fragment_of_zipkins_adds_its_error) {
    g_autoptr(Loaded) loaded =
        load_span_text("[{\"traceId\":\"a\",\"id\":\"1\",\"tags\":{\"error\":\"x\"},"
                       "\"localEndpoint\":{\"serviceName\":\"web\"}}]\n"
                       "[{\"traceId\":\"a\",\"id\":\"1\",\"kind\":\"SERVER\",\"timestamp\":"
                       "1772442000000000,\"duration\":5000,"
                       "\"localEndpoint\":{\"serviceName\":\"web\"}}]\n");
    assert_series(loaded, "span_service_error_ratio{service=\"web\"}", 1);
    assert_series(loaded, LATENCY, 0.005);
}

TEST(minutes_without_spans_are_missing) {
    g_autofree TestSpan *spans = shop(240, 1000);
    memmove(&spans[60 * PER_TRACE], &spans[150 * PER_TRACE], 90 * PER_TRACE * sizeof *spans);
    g_autoptr(Loaded) loaded = load_spans(spans, 150 * PER_TRACE);
    const char *rate = "span_service_requests_per_second{service=\"web\"}";
    assert_true(isnan(loaded_value(loaded, rate, 1)) && isnan(loaded_value(loaded, LATENCY, 1)));
    assert_near(loaded_value(loaded, rate, 2), 1, 0.001); /* of which half was recorded */
}

TEST(damage_is_named) {
    g_autofree TestSpan *spans = shop(1, 0);
    g_autofree char *lines = spans_otlp(spans, PER_TRACE);
    lines[strlen(lines) - 9] = '\0';
    g_autoptr(Loaded) cut = load_span_text(lines);
    assert_contains(cut->warnings, "spans.json:4: the JSON ends too early");
    assert_true(loaded_has(cut, LATENCY));
    g_autofree char *document = spans_jaeger(spans, PER_TRACE);
    *strstr(document, ": [{\"refType") = ';';
    g_autoptr(Loaded) broken = load_span_text(document);
    assert_error_says(broken->error, "spans.json:3: a colon is missing");
    g_autofree char *whole = spans_otlp(spans, PER_TRACE);
    g_autofree char *microseconds = replaced(whole, "000\",\"", "\",\"");
    g_autoptr(Loaded) untimed = load_span_text(microseconds);
    assert_error_says(untimed->error, "times in nanoseconds");
    g_autofree char *name = g_strnfill(4 * LIMIT_SPAN_BYTES, 'x');
    g_autofree char *huge = spans_otlp(SPANS({1, 0, "web", name, .ms = 1}));
    g_autoptr(Loaded) refused = load_span_text(huge);
    assert_error_says(refused->error, "larger than the limit");
}

TEST(a_log_with_trace_ids_stays_a_log) {
    g_autoptr(Loaded) loaded =
        load_span_text("{\"time\":\"2026-03-02T09:00:00Z\",\"traceId\":\"ab\",\"id\":\"1\","
                       "\"spanID\":\"2\",\"msg\":\"hello\"}\n");
    assert_no_error(loaded->error);
    assert_non_null(loaded->observations->logs);
}

TEST(series_have_meanings_and_the_names_that_metrics_use) {
    g_autofree char *text = spans_otlp(SPANS(
        {1, 0, "Web", "home", SPAN_SERVER, .ms = 9}, {2, 1, "Web", "get", SPAN_CLIENT, 1, .ms = 7},
        {3, 2, "CartService", "get", SPAN_SERVER, 2, .ms = 5},
        {4, 3, "CartService", "q", SPAN_CLIENT, 3, 1, .attributes = "db.system=postgresql"}));
    g_autoptr(Loaded) loaded = load_files(
        NULL,
        (const char *[]){
            "spans.json", text, "metrics.csv",
            "time,web_cpu,cart-service_cpu,postgres_cpu\n1772442000,1,1,1\n1772442060,1,1,1\n",
            NULL});
    const char *gap = "span_call_gap_p50_seconds{callee=\"CartService\",service=\"Web\"}";
    const Meaning *meaning = loaded_meaning(loaded, gap);
    assert_true(meaning->role == ROLE_OUTBOUND && meaning->exclusive &&
                meaning->symptom == SYMPTOM_LATENCY);
    assert_string_equal(meaning->caller, "web");
    assert_string_equal(meaning->callee, "cart-service");
    assert_int_equal(loaded_info(loaded, gap)->unit.dimension, DIMENSION_TIME);
    meaning = loaded_meaning(
        loaded, "span_call_error_ratio{callee=\"postgresql\",service=\"CartService\"}");
    assert_string_equal(meaning->callee, "postgres");
    assert_true(meaning->symptom == SYMPTOM_ERRORS && !meaning->exclusive);
    assert_int_equal(topology_call_count(loaded->observations->calls), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(format_order_and_repeats_do_not_matter),
        cmocka_unit_test(other_spellings_of_otlp_read_alike),
        cmocka_unit_test(a_late_fragment_of_zipkins_adds_its_error),
        cmocka_unit_test(minutes_without_spans_are_missing),
        cmocka_unit_test(damage_is_named),
        cmocka_unit_test(a_log_with_trace_ids_stays_a_log),
        cmocka_unit_test(series_have_meanings_and_the_names_that_metrics_use),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
