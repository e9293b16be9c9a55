#include "base/limits.h"
#include "engine/traces/span_stream.h"
#include "ingest/otlp/otlp_json.h"
#include "support/spans.h"

enum { STEP_MS = 10000 };

static bool send(SpanStream *stream, const TestSpan *spans, size_t count) {
    g_autofree char *text = spans_otlp(spans, count);
    g_autofree char *padded = g_malloc0(strlen(text) + INPUT_PADDING + 1);
    g_autoptr(SpanBatch) batch = span_batch_new();
    JsonCursor json = json_cursor_of_text(padded, slice_copy(slice_of(text), padded, strlen(text)));
    while (json_has_more(&json)) {
        otlp_json_read(&json, &(SpanSink){.batch = batch});
    }
    assert_null(json.problem);
    return span_stream_add(stream, batch, NULL);
}

static void collect(const SeriesInfo *info, Epochs epochs, const float *values, void *data) {
    for (size_t i = 0; i < epochs.count; i++) {
        if (!isnan(values[i])) {
            g_string_append_printf(data, "%s@%d %.3g\n", info->name,
                                   (int)((epochs.starts[i] - MORNING_MS) / SECOND_MS), values[i]);
        }
    }
}

static char *take(SpanStream *stream, int second, Notices *notices) {
    GString *samples = g_string_new(NULL);
    span_stream_take(stream, MORNING_MS + second * SECOND_MS, collect, samples, notices);
    return g_string_free(samples, false);
}

TEST(a_trace_waits_for_its_root_and_counts_in_an_open_epoch) {
    g_autoptr(SpanStream) stream = span_stream_new(STEP_MS, 100);
    assert_true(send(stream, SPANS({3, 2, "cart", "get", SPAN_SERVER, 2000, .ms = 30})));
    g_autofree char *early = take(stream, 10, NULL);
    assert_string_equal(early, "");
    for (int copy = 0; copy < 2; copy++) {
        send(stream, SPANS({1, 0, "web", "home", SPAN_SERVER, 1000, .ms = 14000},
                           {2, 1, "web", "get", SPAN_CLIENT, 1500, .ms = 13030}));
    }
    g_autofree char *whole = take(stream, 21, NULL);
    assert_contains(whole, "span_call_gap_p50_seconds{callee=\"cart\",service=\"web\"}@10 13\n");
    assert_contains(whole, "span_service_requests_per_second{service=\"web\"}@10 0.1\n");
    g_autofree char *again = take(stream, 29, NULL);
    assert_string_equal(again, "");
    send(stream, SPANS({1, 0, "web", "home", SPAN_SERVER, 22000, .ms = 5, .trace = 1}));
    g_autofree char *next = take(stream, 30, NULL);
    assert_contains(next,
                    "calls_per_request{callee=\"cart\",operation=\"home\",service=\"web\"}@20 0\n");
    g_autofree char *silent = take(stream, 40, NULL);
    assert_string_equal(silent, "");
}

TEST(an_orphan_counts_after_a_minute) {
    g_autoptr(SpanStream) stream = span_stream_new(STEP_MS, 100);
    send(stream, SPANS({3, 2, "cart", "get", SPAN_SERVER, 2000, .ms = 30}));
    g_free(take(stream, 60, NULL));
    g_autofree char *late = take(stream, 70, NULL);
    assert_contains(late, "span_service_latency_p50_seconds{service=\"cart\"}@60 0.03\n");
}

TEST(what_waits_is_bounded_and_the_far_future_does_not_stay) {
    g_autoptr(SpanStream) stream = span_stream_new(STEP_MS, 1);
    g_autoptr(Notices) notices = notices_new(NULL, NULL);
    assert_true(send(stream, SPANS({1, 0, "web", "home", SPAN_SERVER, 1e9, .ms = 5})));
    assert_false(send(stream, SPANS({1, 0, "web", "home", SPAN_SERVER, .ms = 5, .trace = 1})));
    g_free(take(stream, 10, notices));
    assert_contains(notices_warning(notices, 0), "clocks");
    assert_true(send(stream, SPANS({1, 0, "web", "home", SPAN_SERVER, .ms = 5, .trace = 1})));
}

TEST(addresses_that_came_and_went_do_not_crowd_out_a_new_operation) {
    g_autoptr(SpanStream) stream = span_stream_new(STEP_MS, 2 * LIMIT_OPERATIONS_PER_SERVICE);
    g_free(take(stream, 0, NULL));
    for (unsigned i = 0; i <= LIMIT_OPERATIONS_PER_SERVICE; i++) {
        g_autofree char *address = g_strdup_printf("server.address=10.0.0.1 server.port=%u", i);
        send(stream, SPANS({2, 1, "web", "GET", SPAN_CLIENT, 0, 1, address, .trace = i}));
    }
    g_free(take(stream, 100, NULL));
    g_free(take(stream, 3600, NULL));
    send(stream, SPANS({1, 0, "web", "search", SPAN_SERVER, 3601000, .ms = 5}));
    g_autofree char *later = take(stream, 3610, NULL);
    assert_contains(later, "operation=\"search\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trace_waits_for_its_root_and_counts_in_an_open_epoch),
        cmocka_unit_test(an_orphan_counts_after_a_minute),
        cmocka_unit_test(what_waits_is_bounded_and_the_far_future_does_not_stay),
        cmocka_unit_test(addresses_that_came_and_went_do_not_crowd_out_a_new_operation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
