#include "ingest/files/log_series.h"

#include <math.h>

#include "support/logs.h"

static const ReadOptions BY_MINUTE = {.step_ms = MINUTE_MS};

TEST(what_no_log_covers_is_missing_and_the_rest_adds_up) {
    g_autoptr(GString) log = g_string_new(NULL);
    for (int second = 299; second >= 60; second--) {
        if (second < 120 || second >= 180) {
            log_append(log, second, second == 70 ? "ERROR lost" : "INFO tick");
        }
    }
    g_autoptr(Loaded) loaded = load_files(
        NULL, (const char *[]){"db.log", log->str, "m.csv",
                               "time,db_cpu\n1772442000,1\n1772442060,1\n1772442120,1\n", NULL});
    assert_series(loaded, loaded_messages(loaded, "tick"), NAN, 59, NAN, 60, 60);
    assert_series(loaded, loaded_messages(loaded, "lost"), NAN, 1, NAN, 0, 0);
    assert_int_equal(loaded_info(loaded, loaded_messages(loaded, "lost"))->kind, SERIES_MESSAGES);
    assert_null(observations_messages(loaded->observations, 0));
    assert_string_equal(loaded->observations->meanings[1].component, "db");
}

static Role role_of(const Loaded *loaded, const char *name) {
    size_t series = 0;
    assert_true(frame_find_series(loaded->frame, name, &series));
    return loaded->observations->meanings[series].role;
}

TEST(an_access_log_yields_rate_errors_latency_and_mix) {
    g_autoptr(GString) log = g_string_new(NULL);
    for (int i = 0; i < 240; i++) {
        bool bad = i >= 120;
        g_string_append_printf(log,
                               "::1 - - [02/Mar/2026:09:%02d:%02d +0000] \"GET /%s/%d\" %d 5 %s\n",
                               i / 120, i / 2 % 60, bad && i % 2 ? "cart" : "item", i,
                               bad && i % 4 == 0 ? 500 : 404, bad ? "2.000" : "0.100");
    }
    g_autoptr(Loaded) loaded = load_files(&BY_MINUTE, (const char *[]){"web.log", log->str, NULL});
    const char *rate = "access_requests_per_second{component=\"web\"}";
    const char *errors = "access_error_ratio{component=\"web\"}";
    const char *median = "access_latency_p50_seconds{component=\"web\"}";
    const char *mix = "access_mix_ratio{component=\"web\",request=\"GET /cart/<*>\"}";
    assert_series(loaded, rate, 2, 2);
    assert_series(loaded, errors, 0, 0.25);
    assert_series(loaded, mix, 0, 0.5);
    assert_near(loaded_value(loaded, median, 0), 0.1, 0.005);
    assert_near(loaded_value(loaded, median, 1), 2, 0.1);
    assert_int_equal(role_of(loaded, rate), ROLE_LOAD);
    assert_int_equal(role_of(loaded, errors), ROLE_SYMPTOM);
    assert_int_equal(role_of(loaded, median), ROLE_SYMPTOM);
    assert_int_equal(role_of(loaded, mix), ROLE_OTHER);
}

TEST(messages_can_be_ignored_and_times_left_out) {
    g_autoptr(GString) log = g_string_new(NULL);
    log_append(log, 0, "h db[1]: too early");
    log_append(log, 60, "h cron[1]: a job ran");
    log_append(log, 70, "h db[1]: punctual");
    ReadOptions options = {.step_ms = MINUTE_MS,
                           .keep = {MORNING_MS + MINUTE_MS, MORNING_MS + HOUR_MS},
                           .ignore = (const char *const[]){"*\"cron\"*", NULL}};
    g_autoptr(Loaded) loaded = load_files(&options, (const char *[]){"syslog", log->str, NULL});
    assert_series(loaded, loaded_messages(loaded, "punctual"), 1);
    assert_int_equal(frame_series_count(loaded->frame), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_no_log_covers_is_missing_and_the_rest_adds_up),
        cmocka_unit_test(an_access_log_yields_rate_errors_latency_and_mix),
        cmocka_unit_test(messages_can_be_ignored_and_times_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
