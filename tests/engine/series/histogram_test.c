#include "engine/series/histogram.h"

#include <math.h>

#include "support/check.h"

static GPtrArray *find_among(const char *const *names) {
    g_autoptr(GPtrArray) infos = g_ptr_array_new_with_free_func((GDestroyNotify)series_info_free);
    for (; *names; names++) {
        g_ptr_array_add(infos, series_info_new(*names));
    }
    return histograms_find(infos);
}

TEST(parts_are_grouped_by_their_other_labels) {
    g_autoptr(GPtrArray) found = find_among((const char *[]){
        "wait_seconds_bucket{le=+Inf,app=a}", "wait_seconds_bucket{app=a,le=10}",
        "wait_seconds_bucket{app=a,le=2.0}", "wait_seconds_bucket{app=b,le=2}", "thread_count",
        "wait_seconds_sum{app=a}", "wait_seconds_count{app=a}", NULL});
    assert_int_equal(found->len, 1);
    const Histogram *histogram = found->pdata[0];
    assert_int_equal(histogram->buckets->len, 3);
    assert_int_equal(g_array_index(histogram->buckets, Bucket, 0).series, 2);
    assert_int_equal(histogram->sum, 5);
    assert_int_equal(histogram->count, 6);
    g_autoptr(SeriesInfo) quantile = histogram_quantile_info(histogram, "0.9");
    assert_string_equal(quantile->name, "wait_seconds{app=\"a\",quantile=\"0.9\"}");
    g_autoptr(SeriesInfo) mean = histogram_mean_info(histogram);
    assert_string_equal(mean->name, "wait_seconds_mean{app=\"a\"}");
    assert_int_equal(mean->unit.dimension, DIMENSION_TIME);
}

TEST(quantiles_match_a_hand_worked_case) {
    g_autoptr(GPtrArray) found =
        find_among((const char *[]){"x{le=1}", "x{le=2}", "x{le=4}", "x{le=+Inf}", NULL});
    const Histogram *histogram = found->pdata[0];
    const float counts[] = {40, 40, 90, 100};
    assert_near(histogram_quantile(histogram, counts, 1, 0.2), 0.5, 1e-12);
    assert_near(histogram_quantile(histogram, counts, 1, 0.5), 2.4, 1e-12);
    assert_near(histogram_quantile(histogram, counts, 1, 0.99), 4, 0);
    assert_true(isnan(histogram_quantile(histogram, (float[]){0, 0, 0, 0}, 1, 0.5)));
    assert_true(isnan(histogram_quantile(histogram, (float[]){1, NAN, 9, 9}, 1, 0.5)));
}

TEST(a_bound_that_changed_its_spelling_is_one_bucket) {
    g_autoptr(GPtrArray) found =
        find_among((const char *[]){"x{le=0.5}", "x{le=1}", "x{le=1.0}", "x{le=+Inf}", NULL});
    const Histogram *histogram = found->pdata[0];
    assert_near(histogram_quantile(histogram, (float[]){20, 80, NAN, 100}, 1, 0.5), 0.75, 1e-12);
    assert_near(histogram_quantile(histogram, (float[]){20, NAN, 80, 100}, 1, 0.5), 0.75, 1e-12);
    assert_true(isnan(histogram_quantile(histogram, (float[]){20, NAN, NAN, 100}, 1, 0.5)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parts_are_grouped_by_their_other_labels),
        cmocka_unit_test(quantiles_match_a_hand_worked_case),
        cmocka_unit_test(a_bound_that_changed_its_spelling_is_one_bucket),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
