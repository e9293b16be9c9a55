/* Remote write's native histograms, from a request to their quantiles. */
#include <math.h>

#include "base/error.h"
#include "serve/receive/push_requests.h"
#include "support/check.h"
#include "support/watched_story.h"
#include "support/write_builder.h"

#define CONFIG "slo: web_wait_seconds{quantile=\"0.9\"} < 0.5\nstep: 1m\nserve: {receive: true}\n"
#define NAME "web_wait_seconds{job=\"web\"}"

enum {
    SCHEMA = 3,
    PER_DOUBLING = 1 << SCHEMA,
    FIRST = -10 * PER_DOUBLING,
    BUCKETS = 16 * PER_DOUBLING
};

typedef struct {
    double counts[BUCKETS];
    double sum;
} Waits;

/* Evenly spread from `low` to `high`. */
static void waits_add(Waits *waits, int count, double low, double high) {
    for (int i = 0; i < count; i++) {
        double seconds = low + (high - low) * (i + 0.5) / count;
        waits->counts[(int)ceil(log2(seconds) * PER_DOUBLING) - FIRST]++;
        waits->sum += seconds;
    }
}

static PushReceipt histogram_push(const WatchedStory *watched, WrittenHistogram histogram) {
    g_autoptr(GString) body = g_string_new(NULL);
    write_histogram(body, NAME, histogram);
    g_auto(WriteRequest) request = {0};
    assert_true(write_request_read(&request, body->str, body->len, NULL));
    return pushes_take_write(watched->pushes, &request, histogram.time);
}

static double value_at(const Snapshot *snapshot, const char *name, int epoch) {
    const Frame *frame = snapshot->observations->frame;
    size_t series = 0;
    assert_true(frame_find_series(frame, name, &series));
    return frame_get(frame, series, frame_epoch_from(frame, STORY_TIME(epoch)));
}

static double quantile_at(const Snapshot *snapshot, const char *fraction, int epoch) {
    g_autofree char *name =
        g_strdup_printf("web_wait_seconds{job=\"web\",quantile=\"%s\"}", fraction);
    return value_at(snapshot, name, epoch);
}

TEST(whole_and_float_counts_give_their_quantiles_and_an_incident) {
    for (int is_float = 0; is_float < 2; is_float++) {
        g_autoptr(WatchedStory) watched = watched_story_new(NULL, CONFIG);
        Waits waits = {0};
        for (int epoch = 0; epoch < 50; epoch++) {
            waits_add(&waits, epoch < 40 ? 1080 : 480, 1.0 / 32, 1.0 / 8);
            waits_add(&waits, epoch < 40 ? 0 : 600, 2, 4); /* in a span of their own */
            histogram_push(watched, (WrittenHistogram){STORY_TIME(epoch), SCHEMA, waits.sum,
                                                       120.0 * (epoch + 1), waits.counts, BUCKETS,
                                                       FIRST, is_float});
        }
        watched_story_leap(watched, 50);
        assert_string_equal(watched_story_incidents(watched), "40..50 fault web, open");
        const Snapshot *snapshot = watcher_snapshot(watched->watcher);
        assert_near(quantile_at(snapshot, "0.5", 20), 1.0 / 32 + 3.0 / 32 * 480 / 1080, 2e-4);
        assert_near(quantile_at(snapshot, "0.9", 20), 1.0 / 32 + 3.0 / 32 * 960 / 1080, 2e-4);
        assert_near(quantile_at(snapshot, "0.9", 45), 2 + 2.0 * 480 / 600, 5e-3);
        assert_near(value_at(snapshot, "web_wait_seconds_count{job=\"web\"}", 45), 20, 1e-4);
        assert_near(value_at(snapshot, "web_wait_seconds_mean{job=\"web\"}", 45),
                    (480 * 5.0 / 64 + 600 * 3) / 1200, 1e-4);
    }
}

TEST(custom_buckets_are_counted_as_dropped) {
    enum { CUSTOM_SCHEMA = -53 };
    g_autoptr(WatchedStory) watched = watched_story_new(NULL, CONFIG);
    PushReceipt receipt =
        histogram_push(watched, (WrittenHistogram){STORY_TIME(0), CUSTOM_SCHEMA,
                                                   .counts = &(double){1}, .count = 1});
    assert_int_equal(receipt.taken, 0);
    assert_int_equal(receipt.dropped[DROP_UNSUPPORTED], 1);
}

TEST(a_staleness_marker_ends_every_part) {
    g_autoptr(GString) body = g_string_new(NULL);
    write_histogram(body, NAME, (WrittenHistogram){STORY_TIME(0), .sum = write_stale_marker()});
    g_auto(WriteRequest) request = {0};
    assert_true(write_request_read(&request, body->str, body->len, NULL));
    assert_true(request.series_count > 2);
    for (size_t i = 0; i < request.series_count; i++) {
        assert_true(sample_is_stale(request.samples[i]));
    }
}

static void assert_refused(const char *bytes, size_t size, ErrorCode code) {
    g_auto(WriteRequest) request = {0};
    g_autoptr(GError) error = NULL;
    assert_false(write_request_read(&request, bytes, size, &error));
    assert_int_equal(error->code, code);
}

TEST(buckets_that_no_span_lists_are_refused_and_so_are_too_many_histograms) {
    static const char bucket_alone[] = "\x0a\x04\x22\x02\x60\x02";
    static const char span_alone[] = "\x0a\x06\x22\x04\x5a\x02\x10\x01";
    assert_refused(bucket_alone, sizeof bucket_alone - 1, ERROR_INPUT);
    assert_refused(span_alone, sizeof span_alone - 1, ERROR_INPUT);
    g_autoptr(GString) body = g_string_new(NULL);
    g_autofree char *name = g_strnfill(10000, 'a');
    for (int i = 0; i < 600; i++) {
        write_histogram(body, name, (WrittenHistogram){.time = STORY_TIME(i)});
    }
    assert_refused(body->str, body->len, ERROR_LIMIT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whole_and_float_counts_give_their_quantiles_and_an_incident),
        cmocka_unit_test(custom_buckets_are_counted_as_dropped),
        cmocka_unit_test(a_staleness_marker_ends_every_part),
        cmocka_unit_test(buckets_that_no_span_lists_are_refused_and_so_are_too_many_histograms),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
