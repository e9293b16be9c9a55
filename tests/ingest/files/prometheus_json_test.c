#include "ingest/files/prometheus_json.h"

#include "support/loading.h"

TEST(a_range_query_gives_its_series_and_warnings) {
    g_autoptr(Loaded) loaded = load_text(
        NULL, "{\"status\":\"success\",\"data\":{\"resultType\":\"matrix\",\"result\":["
              "{\"metric\":{\"__name__\":\"up\",\"value\":\"a\\\"b\",\"error\":\"no\"},\"values\":"
              "[[1772442000.5,\"1\"],[1772442060.5,\"NaN\"],[1772442120.5,\"+Inf\"],"
              "[1772442180.5,\"2e3\"],[1772442240.5,\"3\"],[1772442300.5,\"4\"]]},"
              "{\"metric\":{\"__name__\":\"native\"},\"histograms\":[[1,{\"count\":\"1\"}]]}]},"
              "\"warnings\":[\"partial\"]}");
    assert_series(loaded, "up{error=\"no\",value=\"a\\\"b\"}", 1, NAN, NAN, 2000, 3, 4);
    assert_int_equal(frame_epoch_start(loaded->frame, 0), MORNING_MS + 500);
    assert_contains(loaded->warnings, "the server warned: partial");
    assert_contains(loaded->warnings, "native histograms are skipped");
}

TEST(bare_results_without_a_name_are_named_after_the_file) {
    g_autoptr(Loaded) loaded = load_files(
        NULL,
        (const char *[]){"latency.json",
                         "[{\"values\": [[1772442000, \"1\"]], \"metric\": {\"app\": \"a\"}}]\n"
                         "{\"metric\": {\"app\": \"a\"}, \"value\": [1772442060, \"2\"]}",
                         NULL});
    assert_series(loaded, "latency{app=\"a\"}", 1, 2);
}

TEST(failures_are_passed_on) {
    assert_refused("{\"status\":\"error\",\"errorType\":\"bad_data\",\"error\":\"no such label\"}",
                   "answered with an error: no such label");
    assert_refused("{\"resultType\":\"matrix\",\"result\":[]}", "there are no samples");
    assert_refused("{\"metric\":{},\n\"values\":[[1772442000,\"x\"]]}",
                   ":2: \"x\" is not a number");
    assert_refused("{\"metric\":{},\"values\":[1,2,3]}", "is not the quoted value");
    assert_refused("{\"metric\":{},\"values\":[[1772442000,\"1\"]", "metrics.csv:1: ");
}

TEST(json_logs_are_not_recognised) {
    char log[] = "{\"time\": 1772442000, \"metric\": \"cpu\", \"message\": \"hello\"}";
    assert_false(prometheus_json_recognise((InputBlock){log, strlen(log)}));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_range_query_gives_its_series_and_warnings),
        cmocka_unit_test(bare_results_without_a_name_are_named_after_the_file),
        cmocka_unit_test(failures_are_passed_on),
        cmocka_unit_test(json_logs_are_not_recognised),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
