#include "engine/series/counter.h"

#include "support/check.h"

enum { COUNT = 100 };

typedef double Shape(int minute);

static double climbing(int minute) {
    return 5000 + 60.0 * minute;
}

static double restarting(int minute) {
    return minute < 50 ? climbing(minute) : 60.0 * (minute - 49);
}

static double flat(int minute G_GNUC_UNUSED) {
    return 7;
}

static double wandering(int minute) {
    return 100 + minute % 3;
}

static double late_ramp(int minute) {
    return MAX(minute, 70);
}

static double plateau(int minute) {
    return minute >= 40 && minute < 60 ? 40 : 0;
}

static double noisy_burst(int minute) {
    return plateau(minute) > 0 ? 40 + minute % 3 : minute % 2;
}

/* From minute 20 on it restarts at every other scrape, and so does not even fall by half. */
static double crash_loop(int minute) {
    return minute < 20 ? climbing(minute) : minute % 2 ? 122 : 62;
}

static double scraped_every_third(int minute) {
    return climbing(MIN(minute - minute % 3, 60));
}

static Samples fill(Sample *samples, Shape *shape) {
    for (int minute = 0; minute < COUNT; minute++) {
        samples[minute] = (Sample){minute * MINUTE_MS, shape(minute)};
    }
    return (Samples){samples, COUNT};
}

static bool is_counter(const char *name, CounterHint counter_hint, Shape *shape) {
    Sample samples[COUNT];
    g_autoptr(SeriesInfo) info = series_info_new(name);
    return counter_recognise(info, counter_hint, fill(samples, shape));
}

TEST(a_declared_type_is_final) {
    assert_true(is_counter("memory_used", COUNTER_HINT_COUNTER, flat));
    assert_false(is_counter("hits_total", COUNTER_HINT_GAUGE, climbing));
}

TEST(a_total_by_name_needs_only_not_to_wander) {
    assert_true(is_counter("errors_total", COUNTER_HINT_UNKNOWN, flat));
    assert_true(is_counter("errors_total", COUNTER_HINT_UNKNOWN, late_ramp));
    assert_true(is_counter("hits_total", COUNTER_HINT_UNKNOWN, restarting));
    assert_false(is_counter("requests_total", COUNTER_HINT_UNKNOWN, wandering));
    assert_false(is_counter("errors_total", COUNTER_HINT_UNKNOWN, noisy_burst));
    assert_true(is_counter("errors_total", COUNTER_HINT_UNKNOWN, plateau));
    assert_true(is_counter("requests_total", COUNTER_HINT_UNKNOWN, crash_loop));
    assert_true(is_counter("request_duration_seconds_count", COUNTER_HINT_UNKNOWN, late_ramp));
    assert_false(is_counter("memory_total", COUNTER_HINT_UNKNOWN, flat));
}

TEST(an_unnamed_total_must_keep_rising) {
    assert_true(is_counter("cache_hits", COUNTER_HINT_UNKNOWN, climbing));
    assert_true(is_counter("bytes_sent", COUNTER_HINT_UNKNOWN, restarting));
    assert_true(is_counter("cache_hits", COUNTER_HINT_UNKNOWN, scraped_every_third));
    assert_false(is_counter("cache_hits", COUNTER_HINT_UNKNOWN, late_ramp));
    assert_false(is_counter("cache_hits", COUNTER_HINT_UNKNOWN, flat));
}

TEST(a_level_that_keeps_rising_stays_a_level) {
    const char *const names[] = {"heap_bytes",
                                 "disk_percent",
                                 "queue_depth",
                                 "wal_bytes",
                                 "open_connections",
                                 "requests_per_second",
                                 "time_since_sync_seconds"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        assert_false(is_counter(names[i], COUNTER_HINT_UNKNOWN, climbing));
    }
}

TEST(rates_hold_across_a_restart) {
    Sample samples[COUNT];
    Samples sampled = fill(samples, restarting);
    counter_to_rates(&sampled, MINUTE_MS, 0);
    assert_int_equal(sampled.count, COUNT - 1);
    for (size_t i = 0; i < sampled.count; i++) {
        assert_int_equal(samples[i].time, (TimeMs)(i + 1) * MINUTE_MS);
        assert_near(samples[i].value, 1, 1e-12);
    }
}

TEST(a_slip_and_a_long_gap_have_no_rate) {
    Sample samples[] = {
        {0, 1000}, {1000, 990}, {2000, 995}, {HOUR_MS, 1400}, {HOUR_MS + 2000, 1404}};
    Samples sampled = {samples, G_N_ELEMENTS(samples)};
    counter_to_rates(&sampled, SECOND_MS, 0);
    assert_int_equal(sampled.count, 2);
    assert_near(samples[0].value, 5, 0);
    assert_near(samples[1].value, 2, 0);
}

TEST(repeats_between_scrapes_are_no_zeros_but_a_stall_is) {
    Sample samples[COUNT];
    Samples sampled = fill(samples, scraped_every_third);
    TimeMs step = counter_drop_repeats(&sampled, MINUTE_MS);
    assert_int_equal(step, 3 * MINUTE_MS);
    counter_to_rates(&sampled, step, 0);
    assert_int_equal(sampled.count, 33);
    for (size_t i = 0; i < sampled.count; i++) {
        assert_near(samples[i].value, samples[i].time <= HOUR_MS, 1e-12);
    }
}

TEST(a_crash_loop_has_a_rate_at_every_scrape) {
    Sample samples[COUNT];
    Samples sampled = fill(samples, crash_loop);
    counter_to_rates(&sampled, MINUTE_MS, 0);
    assert_int_equal(sampled.count, COUNT - 1);
    for (size_t i = 0; i < sampled.count; i++) {
        assert_near(samples[i].value, 1, 0.05);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_declared_type_is_final),
        cmocka_unit_test(a_total_by_name_needs_only_not_to_wander),
        cmocka_unit_test(an_unnamed_total_must_keep_rising),
        cmocka_unit_test(a_level_that_keeps_rising_stays_a_level),
        cmocka_unit_test(rates_hold_across_a_restart),
        cmocka_unit_test(a_slip_and_a_long_gap_have_no_rate),
        cmocka_unit_test(repeats_between_scrapes_are_no_zeros_but_a_stall_is),
        cmocka_unit_test(a_crash_loop_has_a_rate_at_every_scrape),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
