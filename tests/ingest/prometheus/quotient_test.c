#include "ingest/prometheus/quotient.h"

#include "support/check.h"

static void assert_completed(const char *expression, bool takes_rates, const char *expected) {
    g_autofree char *completed = quotient_complete(expression, takes_rates);
    assert_string_equal(completed ? completed : "(as it is)", expected ? expected : "(as it is)");
}

TEST(a_quotient_of_bare_counters_is_one_of_rates) {
    assert_completed("sum by (a) (t_bucket{le=\"1\"}) / sum(t_count) by (a)", true,
                     "sum by (a) (irate(t_bucket{le=\"1\"}[5m])) / sum(irate(t_count[5m])) by (a)");
    assert_completed("errors_total / requests_total", true,
                     "irate(errors_total[5m]) / irate(requests_total[5m])");
    assert_completed("errors_total / requests_total", false, NULL);
    const char *const others[] = {"restarts_total", "used / memory_total",
                                  "busy_count / thread_count", "a_total / a_total offset 1d",
                                  "rate(a_total[1m]) / rate(b_total[1m])"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        assert_completed(others[i], true, NULL);
    }
}

TEST(a_share_of_failures_is_zero_before_the_first) {
    assert_completed("1 - sum(r{j=\"a\",code=~\"5..\"}) / sum(r{j=\"a\"}) * 2", false,
                     "1 - (sum(r{j=\"a\",code=~\"5..\"}) or (0 * sum(r{j=\"a\"}) and on () "
                     "r{j=\"a\",code!=\"\"})) / sum(r{j=\"a\"}) * 2");
}

TEST(what_may_be_a_slip_gets_no_zeros) {
    const char *const slips[] = {
        "sum(erors{code=\"500\"}) / sum(r)", "sum(r{code=\"5..\"}) / sum(r)",
        "sum(r{job=\"wbe\",code=\"500\"}) / sum(r{job=\"web\"})", "/", "a /"};
    for (size_t i = 0; i < G_N_ELEMENTS(slips); i++) {
        assert_completed(slips[i], false, NULL);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_quotient_of_bare_counters_is_one_of_rates),
        cmocka_unit_test(a_share_of_failures_is_zero_before_the_first),
        cmocka_unit_test(what_may_be_a_slip_gets_no_zeros),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
