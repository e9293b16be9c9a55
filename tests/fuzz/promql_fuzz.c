/* PromQL: an SLO, an alerting rule, a selector. */
#include "fuzz/fuzz.h"
#include "ingest/prometheus/condition.h"
#include "ingest/prometheus/matchers.h"
#include "ingest/prometheus/promql.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    GError *error = NULL;
    for (ConditionSense sense = STATES_HEALTH; sense <= STATES_VIOLATION; sense++) {
        g_autoptr(Condition) condition =
            condition_parse(text, sense, fuzz_config()->profiles, &error);
        fuzz_settle(condition, &error);
    }
    g_ptr_array_unref(promql_selectors(text));
    promql_longest_range(text);

    /* What is sent to a server must mean what was typed. */
    g_autofree char *matchers = promql_read_matchers(text, &error);
    if (fuzz_settle(matchers, &error)) {
        g_autofree char *again = promql_read_matchers(matchers, NULL);
        g_assert_cmpstr(again, ==, matchers);
    }
    return 0;
}
