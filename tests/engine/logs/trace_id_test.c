#include "engine/logs/trace_id.h"

#include "support/logs.h"

#define ID "4bf92f3577b34da6a3ce929d0e0e4736"

static void assert_traced(const char *line, const char *expected) {
    g_autofree char *log = g_strconcat("2026-03-02T09:00:00Z ", line, "\n", NULL);
    g_autoptr(LogDigest) digest = digest_of(NULL, log);
    const Example *example =
        occurrences_traced_example(digest->occurrences->pdata[0], (TimeRange){0});
    assert_string_equal(example ? example->trace_id : "none", expected);
}

TEST(an_example_keeps_its_trace) {
    assert_traced("{\"msg\":\"a\",\"trace\":{\"id\":\"" ID "\"}}", ID);
    assert_traced("ERROR TraceID: 4BF92F3577B34DA6A3CE929D0E0E4736 lost", ID);
    assert_traced("ERROR lost traceparent=00-" ID "-00f067aa0ba902b7-01", ID);
    assert_traced("ERROR [shop," ID ",00f067aa0ba902b7] lost", ID);
    assert_traced("ERROR lost trace_id=00f067aa0ba902b7", "00f067aa0ba902b7");
}

TEST(other_ids_are_no_traces) {
    assert_traced("ERROR lost request_id=" ID, "none");
    assert_traced("ERROR lost trace_id=00000000000000000000000000000000", "none");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_example_keeps_its_trace),
        cmocka_unit_test(other_ids_are_no_traces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
