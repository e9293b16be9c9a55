#include "serve/receive/objective_metrics.h"

#include "support/check.h"

static const char *const NAMES[] = {
    "wait_bucket{job=\"web\",le=\"1\"}",
    "wait_bucket{job=\"web\",le=\"+Inf\"}",
    "wait_count{job=\"api\",pod=\"a\"}",
    "wait_count{job=\"api\",pod=\"b\"}",
    "wait_count",
};

/* The first always stays, to show that the input was recorded. */
TEST(only_series_that_every_mention_excludes_are_dropped) {
    static const char *const cases[][2] = {
        {"wait{job=\"web\",quantile=\"0.9\"} < 1", "014"},
        {"wait_bucket{le=\"1\", job=\"Web\"} > 1", "014"},
        {"wait_mean{code=~\"5..\",job=\"api\",pod=\"b\"} < 1", "034"},
        {"wait_count{job=\"web\"} / wait_count{pod=\"a\"} < 1", "0124"},
        {"wait_count{job=\"web\"} / sum(Wait Count) < 1", "01234"},
        {"wait_count{job!=\"web\"} < 1", "01234"},
        {"wait_count{job=~\"w.*\"} < 1", "01234"},
        {"wait_count{job=\"w\\\"eb\"} < 1", "04"},
        {"wait_count{job = 'api', pod=b} < 1", "034"},
        {"wait_count{job=\"web", "01234"},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        Frame *all = frame_new(MINUTE_MS);
        frame_add_epoch(all, 0);
        for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
            frame_set(all, frame_add_series(all, series_info_new(NAMES[i])), 0, (float)i);
        }
        ObjectiveMetrics wanted = {.objectives = (const char *[]){cases[c][0], NULL}};
        g_autoptr(Frame) frame = objective_series_keep(all, &wanted);
        g_autoptr(GString) kept = g_string_new(NULL);
        for (size_t series = 0; series < frame_series_count(frame); series++) {
            g_string_append_printf(kept, "%.0f", frame_get(frame, series, 0));
        }
        assert_string_equal(kept->str, cases[c][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_series_that_every_mention_excludes_are_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
