/* Each case is worked by hand, and read from the series that the spans become. */
#include "base/limits.h"
#include "support/spans.h"

#define OWN(service) "span_service_own_time_p50_seconds{service=\"" service "\"}"
#define OWN_ERRORS(service) "span_service_own_error_ratio{service=\"" service "\"}"
#define CALL(what, caller, callee)                                                                 \
    "span_call_" what "{callee=\"" callee "\",service=\"" caller "\"}"
#define GAP(caller, callee) CALL("gap_p50_seconds", caller, callee)
#define assert_ms(loaded, name, ms) assert_near(loaded_value(loaded, name, 0) * 1000, ms, 1e-3)

TEST(own_time_is_the_span_less_the_union_of_its_calls) {
    g_autoptr(Loaded) loaded = load_spans(SPANS({1, 0, "web", "GET", SPAN_SERVER, .ms = 100},
                                                {2, 1, "web", "render", SPAN_INTERNAL, 5, .ms = 90},
                                                {3, 2, "web", "get", SPAN_CLIENT, 10, .ms = 40},
                                                {4, 2, "web", "get", SPAN_CLIENT, 30, .ms = 40},
                                                {5, 3, "cart", "get", SPAN_SERVER, 12, .ms = 33},
                                                {6, 4, "stock", "get", SPAN_SERVER, 31, .ms = 39}));
    assert_ms(loaded, OWN("web"), 40);
    assert_ms(loaded, OWN("cart"), 33);
    assert_ms(loaded, GAP("web", "cart"), 7);
    assert_ms(loaded, GAP("web", "stock"), 1);
    assert_ms(loaded, CALL("latency_p50_seconds", "web", "cart"), 40);
}

TEST(kinds_are_not_needed_and_clocks_may_differ) {
    g_autoptr(Loaded) loaded = load_spans(
        SPANS({1, 0, "web", "home", .ms = 100}, {2, 1, "web", "get", .start_ms = 10, .ms = 40},
              {3, 2, "cart", "get", .start_ms = -300000, .ms = 33},
              {4, 3, "cart", "sum", .start_ms = -299990, .ms = 20}));
    /* The callee's clock is five minutes behind, and its request counts when its caller made it. */
    assert_series(loaded, OWN("cart"), NAN, NAN, NAN, NAN, NAN, 0.033);
    assert_series(loaded, OWN("web"), NAN, NAN, NAN, NAN, NAN, 0.060);
    assert_near(loaded_value(loaded, GAP("web", "cart"), 5), 0.007, 1e-6);
}

TEST(servers_without_client_spans_are_waited_for_on_any_clock) {
    g_autoptr(Loaded) loaded = load_spans(SPANS({1, 0, "web", "home", SPAN_SERVER, .ms = 100},
                                                {2, 1, "cart", "get", SPAN_SERVER, 5000, .ms = 20},
                                                {3, 1, "cart", "get", SPAN_SERVER, 5030, .ms = 20},
                                                {4, 1, "stock", "get", SPAN_SERVER, 60, .ms = 30}));
    assert_ms(loaded, OWN("web"), 30);
    assert_false(loaded_has(loaded, GAP("web", "cart")));
}

TEST(queues_and_calls_left_running_are_not_waiting) {
    g_autoptr(Loaded) loaded = load_spans(
        SPANS({1, 0, "web", "buy", SPAN_SERVER, .ms = 100},
              {2, 1, "web", "send", SPAN_PRODUCER, 10, 2, .attributes = "messaging.system=kafka"},
              {3, 2, "mail", "process", SPAN_CONSUMER, 20, .ms = 70},
              {4, 1, "web", "post", SPAN_CLIENT, 20, .ms = 900},
              {5, 4, "audit", "post", SPAN_SERVER, 21, .ms = 890}));
    assert_ms(loaded, OWN("web"), 98);
    assert_ms(loaded, CALL("latency_p50_seconds", "web", "kafka"), 2);
    assert_false(loaded_has(loaded, CALL("latency_p50_seconds", "web", "mail")));
    assert_series(
        loaded,
        "span_operation_calls_per_request{callee=\"mail\",operation=\"buy\",service=\"web\"}", 1);
}

TEST(a_request_that_gave_up_had_waited) {
    g_autoptr(Loaded) loaded =
        load_spans(SPANS({1, 0, "web", "buy", SPAN_SERVER, .ms = 100, .failed = true},
                         {2, 1, "web", "post", SPAN_CLIENT, 20, .ms = 900},
                         {3, 2, "pay", "post", SPAN_SERVER, 21, .ms = 890}));
    assert_ms(loaded, OWN("web"), 20);
    assert_series(loaded, OWN_ERRORS("web"), 0);
}

TEST(an_error_begins_where_no_call_failed) {
    g_autoptr(Loaded) loaded = load_spans(
        SPANS({1, 0, "web", "buy", SPAN_SERVER, 0, 100, .attributes = "http.status_code=502"},
              {2, 1, "web", "post", SPAN_CLIENT, 10, 50, .failed = true},
              {3, 2, "pay", "post", SPAN_SERVER, 11, 48, .failed = true},
              {4, 3, "pay", "get", SPAN_CLIENT, 12, 5, "http.status_code=404 server.address=bank",
               .failed = true}));
    assert_series(loaded, "span_service_error_ratio{service=\"web\"}", 1);
    assert_series(loaded, OWN_ERRORS("web"), 0);
    assert_series(loaded, OWN_ERRORS("pay"), 1);
    assert_series(loaded, CALL("gap_error_ratio", "web", "pay"), 0);
    assert_series(loaded, CALL("error_ratio", "pay", "bank"), 0);
}

TEST(an_unanswered_call_goes_to_the_service_at_its_address) {
    const char *address = "server.address=10.0.0.7 server.port=80";
    g_autoptr(Loaded) loaded =
        load_spans(SPANS({1, 0, "web", "buy", SPAN_SERVER, .ms = 9},
                         {2, 1, "web", "POST", SPAN_CLIENT, 1, 1, address, .failed = true},
                         {1, 0, "web", "buy", SPAN_SERVER, .ms = 9, .trace = 1},
                         {2, 1, "web", "GET", SPAN_CLIENT, 1, 5, address, .trace = 1},
                         {3, 2, "cart", "get", SPAN_SERVER, 2, 3, .trace = 1}));
    assert_series(loaded, CALL("error_ratio", "web", "cart"), 0.5);
    assert_series(loaded, CALL("gap_error_ratio", "web", "cart"), 0.5);
    assert_int_equal(topology_call_count(loaded->observations->calls), 1);
}

TEST(a_pool_is_the_callers_and_a_wrapper_counts_once) {
    g_autoptr(Loaded) loaded = load_spans(SPANS(
        {1, 0, "web", "list", SPAN_SERVER, .ms = 100},
        {2, 1, "web", "pool.connect", SPAN_CLIENT, 0, 60, .attributes = "db.system=mysql"},
        {3, 1, "web", "orm", SPAN_CLIENT, 60, 30, .attributes = "db.system=mysql db.statement=x"},
        {4, 3, "web", "query", SPAN_CLIENT, 62, 25,
         .attributes = "db.system=mysql db.statement=x"}));
    assert_ms(loaded, OWN("web"), 75);
    assert_series(
        loaded,
        "span_operation_calls_per_request{callee=\"mysql\",operation=\"list\",service=\"web\"}", 1);
}

TEST(spans_without_their_parent_still_count) {
    g_autoptr(Loaded) loaded =
        load_spans(SPANS({3, 2, "cart", "get", SPAN_SERVER, .ms = 30},
                         {5, 4, "cart", "GET", SPAN_CLIENT, 0, 8, .attributes = "db.system=redis"},
                         {7, 6, "cart", "sum", SPAN_INTERNAL, .ms = 500}));
    assert_ms(loaded, "span_service_latency_p99_seconds{service=\"cart\"}", 30);
    assert_ms(loaded, CALL("latency_p50_seconds", "cart", "redis"), 8);
}

TEST(both_ends_of_a_call_may_share_an_id) {
    g_autoptr(Loaded) loaded = load_spans(
        SPANS({1, 0, "web", "home", SPAN_SERVER, .ms = 100},
              {2, 1, "cart", "get", SPAN_SERVER, 15, .ms = 30},
              {2, 1, "web", "get", SPAN_CLIENT, 10, .ms = 40},
              {3, 2, "cart", "GET", SPAN_CLIENT, 20, 8, .attributes = "db.system=redis"}));
    assert_ms(loaded, GAP("web", "cart"), 10);
    assert_ms(loaded, OWN("cart"), 22);
}

TEST(a_trace_past_a_limit_is_cut) {
    size_t count = LIMIT_TRACE_SPANS + 10;
    g_autofree TestSpan *spans = g_new0(TestSpan, count);
    for (unsigned i = 0; i < count; i++) {
        spans[i] = (TestSpan){i + 2, 1, "web", "step", SPAN_INTERNAL, .ms = 1};
    }
    spans[count - 1] = (TestSpan){1, 0, "web", "home", SPAN_SERVER, .ms = 7};
    g_autoptr(Loaded) wide = load_spans(spans, count);
    assert_contains(wide->warnings, "1 trace is cut");
    assert_ms(wide, OWN("web"), 7);
    for (unsigned i = 0; i <= LIMIT_TRACE_DEPTH; i++) {
        spans[i] = (TestSpan){i + 1, i, "web", "step", .ms = 1};
    }
    g_autoptr(Loaded) deep = load_spans(spans, LIMIT_TRACE_DEPTH + 1);
    assert_contains(deep->warnings, "1 trace is cut");
    g_autoptr(Loaded) within = load_spans(spans, LIMIT_TRACE_DEPTH);
    assert_string_equal(within->warnings, "");
    g_autoptr(Loaded) cycle = load_spans(
        SPANS({1, 0, "a", "x", .ms = 1}, {2, 3, "a", "x", .ms = 1}, {3, 2, "a", "x", .ms = 1}));
    assert_contains(cycle->warnings, "1 trace is cut");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(own_time_is_the_span_less_the_union_of_its_calls),
        cmocka_unit_test(kinds_are_not_needed_and_clocks_may_differ),
        cmocka_unit_test(servers_without_client_spans_are_waited_for_on_any_clock),
        cmocka_unit_test(queues_and_calls_left_running_are_not_waiting),
        cmocka_unit_test(a_request_that_gave_up_had_waited),
        cmocka_unit_test(an_error_begins_where_no_call_failed),
        cmocka_unit_test(an_unanswered_call_goes_to_the_service_at_its_address),
        cmocka_unit_test(a_pool_is_the_callers_and_a_wrapper_counts_once),
        cmocka_unit_test(spans_without_their_parent_still_count),
        cmocka_unit_test(both_ends_of_a_call_may_share_an_id),
        cmocka_unit_test(a_trace_past_a_limit_is_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
