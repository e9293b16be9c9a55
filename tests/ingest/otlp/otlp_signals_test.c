#include "support/spans.h"

#define TEXT(key, value) "{'key':'" key "','value':{'stringValue':'" value "'}}"
#define RESOURCE                                                                                   \
    "'resource':{'attributes':[" TEXT("service.name", "cart") "," TEXT("service.instance.id",      \
                                                                       "a") "]}"
#define OF_CART "instance=\"a\",job=\"cart\""

/* Three minutes of one metric. In `metric`, T is the time, S a minute before, and N counts from 1.
 */
static Loaded *load_metric(const char *metric) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (int n = 1; n <= 3; n++) {
        g_string_append_printf(
            text, "{'resourceMetrics':[{'scopeMetrics':[{'metrics':[%s]}]," RESOURCE "}]}\n",
            metric);
        g_autofree char *time = g_strdup_printf("'%d000000000'", 1772442000 + 60 * n);
        g_autofree char *start = g_strdup_printf("'%d000000000'", 1772442000 + 60 * (n - 1));
        g_string_replace(text, "$T", time, 0);
        g_string_replace(text, "$S", start, 0);
        g_string_replace(text, "$N", (char[]){(char)('0' + n), 0}, 0);
    }
    Loaded *loaded = load_span_text(g_strdelimit(text->str, "'", '"'));
    assert_no_error(loaded->error);
    return loaded;
}

static double last_value(const Loaded *loaded, const char *name) {
    return loaded_value(loaded, name, frame_epoch_count(loaded->frame) - 1);
}

TEST(totals_and_deltas_give_the_same_rate) {
    g_autoptr(Loaded) totals = load_metric(
        "{'name':'net.io','unit':'By','sum':{'dataPoints':[{'timeUnixNano':$T,'asInt':'$N20','"
        "attributes':[" TEXT("a.b", "c") "]}],'aggregationTemporality':2,'isMonotonic':true}}");
    g_autoptr(Loaded) deltas = load_metric(
        "{'sum':{'dataPoints':[{'startTimeUnixNano':$S,'timeUnixNano':$T,'asDouble':100,'"
        "attributes':[" TEXT(
            "a.b",
            "c") "]}],'aggregationTemporality':1,'isMonotonic':true},'name':'net.io','unit':'By'}");
    const char *name = "net_io_bytes_total{a_b=\"c\"," OF_CART "}";
    assert_near(last_value(totals, name), 100.0 / 60, 1e-6);
    assert_near(last_value(deltas, name), 100.0 / 60, 1e-6);
    assert_true(loaded_info(deltas, name)->unit.per_second);
    assert_string_equal(loaded_meaning(deltas, name)->component, "cart");
}

TEST(a_level_stays_one_and_an_ended_point_is_no_value) {
    g_autoptr(Loaded) loaded = load_metric("{'name':'queue','sum':{'dataPoints':[{'timeUnixNano':$"
                                           "T,'asInt':$N}],'aggregationTemporality':2}},"
                                           "{'name':'gone','gauge':{'dataPoints':[{'timeUnixNano':$"
                                           "T,'asInt':0,'flags':1},{'asInt':1}]}}");
    assert_series(loaded, "queue{" OF_CART "}", 1, 2, 3);
    assert_int_equal(frame_series_count(loaded->frame), 1);
    assert_contains(loaded->warnings, "3 log records and data points are left out");
}

TEST(both_kinds_of_histogram_give_quantiles) {
    const char *median = "wait_seconds{" OF_CART ",quantile=\"0.5\"}";
    g_autoptr(Loaded) fixed = load_metric(
        "{'name':'wait','unit':'s','histogram':{'aggregationTemporality':2,'dataPoints':[{'"
        "timeUnixNano':$T,"
        "'count':'$N00','sum':$N0,'explicitBounds':[0.1,0.3],'bucketCounts':['0','$N00','0']}]}}");
    assert_near(last_value(fixed, median), 0.2, 1e-6);
    /* At scale 1, bucket -6 is (2^-3, 2^-2.5]. The ten zeros put the median at 4/9 of it. */
    g_autoptr(Loaded) exponential = load_metric(
        "{'name':'wait','unit':'s','exponentialHistogram':{'aggregationTemporality':1,'dataPoints':"
        "[{"
        "'startTimeUnixNano':$S,'timeUnixNano':$T,'count':100,'sum':14,'scale':1,'zeroCount':10,"
        "'positive':{'offset':-7,'bucketCounts':[0,90]}}]}}");
    assert_near(last_value(exponential, median), 0.125 + (exp2(-2.5) - 0.125) * 4 / 9, 1e-6);
}

TEST(log_records_are_a_log_of_their_service) {
    g_autofree char *spans = spans_otlp(SPANS({1, 0, "web", "home", SPAN_SERVER, .ms = 5}));
    g_autofree char *text = g_strconcat(
        spans,
        "{'resourceLogs':[{" RESOURCE ",'scopeLogs':[{'logRecords':["
        "{'timeUnixNano':'0','observedTimeUnixNano':'1772442001000000000','severityNumber':17,"
        "'body':{'stringValue':'no stock for \\'shoes\\''},'attributes':[" TEXT(
            "service", "other") "]},"
                                "{'timeUnixNano':'1772442002000000000','severityText':'INFO','body'"
                                ":{'kvlistValue':{'values':[" TEXT("msg",
                                                                   "cache warmed") "]}}}]}]}]}\n",
        NULL);
    g_autoptr(Loaded) loaded = load_span_text(g_strdelimit(text, "'", '"'));
    assert_no_error(loaded->error);
    assert_true(loaded_has(loaded, "span_service_error_ratio{service=\"web\"}"));
    const GPtrArray *all = loaded->observations->logs->occurrences;
    assert_int_equal(all->len, 2);
    for (guint i = 0; i < all->len; i++) {
        const Occurrences *occurrences = all->pdata[i];
        assert_string_equal(occurrences->component, "cart");
        assert_contains(occurrences->template->text,
                        occurrences->template->level == LEVEL_ERROR ? "no stock" : "cache warmed");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(totals_and_deltas_give_the_same_rate),
        cmocka_unit_test(a_level_stays_one_and_an_ended_point_is_no_value),
        cmocka_unit_test(both_kinds_of_histogram_give_quantiles),
        cmocka_unit_test(log_records_are_a_log_of_their_service),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
