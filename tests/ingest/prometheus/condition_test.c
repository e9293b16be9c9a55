#include "ingest/prometheus/condition.h"

#include "config/profile_file.h"
#include "support/check.h"

/* The objective, and then each expression that is fetched, a line each. */
static char *translated(const char *promql, ConditionSense sense, GError **error) {
    g_autoptr(Profiles) profiles = profiles_built_in();
    g_autoptr(Condition) condition = condition_parse(promql, sense, profiles, error);
    if (!condition) {
        return NULL;
    }
    GString *text = g_string_new(condition->objective);
    for (guint i = 0; i < condition->subjects->len; i++) {
        g_string_append_printf(text, "\n%s",
                               g_array_index(condition->subjects, Subject, i).expression);
    }
    return g_string_free(text, false);
}

static const char *const RULES[][2] = {
    {"lag > 5", "lag <= 5\nlag"},
    {"5 <= lag # too late\n", "lag < 5\nlag"},
    {"(rate(a[5m]) >= (14.4 * 0.001))", "rate(a[5m]) < (14.4 * 0.001)\nrate(a[5m])"},
    {"a{x=\"> or <\"} != 1", "a{x=\"> or <\"} == 1\na{x=\"> or <\"}"},
    {"a > 1 and b > 2", "a <= 1 or b <= 2\na\nb"},
    {"(a > 1 and b > 1) or (c > 2 and d > 2)",
     "(a <= 1 or b <= 1) and (c <= 2 or d <= 2)\na\nb\nc\nd"},
    {"used > on (disk) size", "(used) - on (disk) (size) <= 0\n(used) - on (disk) (size)"},
    {"a > 1 unless b == 1", "((a) unless b == 1) <= 1\n(a) unless b == 1"},
    {"sum(a > 1) > 2", "sum(a > 1) <= 2\nsum(a > 1)"},
    {"failed", "(count(failed) or 0 * count(up)) == 0\ncount(failed) or 0 * count(up)"},
    {"(a > 1 unless b) * on (i) group_left (n) c_info{n=~\".+\"}",
     "(((a) unless b) * on (i) group_left (n) c_info{n=~\".+\"}) <= 1\n"
     "((a) unless b) * on (i) group_left (n) c_info{n=~\".+\"}"},
    {"(a > 1) * b",
     "(count((a > 1) * b) or 0 * count(up)) == 0\ncount((a > 1) * b) or 0 * count(up)"},
};

TEST(a_rule_becomes_its_opposite_and_only_values_are_fetched) {
    for (size_t i = 0; i < G_N_ELEMENTS(RULES); i++) {
        g_autofree char *text = translated(RULES[i][0], STATES_VIOLATION, NULL);
        assert_string_equal(text, RULES[i][1]);
    }
}

/* `culprit init` offers rules as SLOs. */
TEST(an_objective_read_as_an_slo_fetches_the_same) {
    for (size_t i = 0; i < G_N_ELEMENTS(RULES); i++) {
        g_autofree char *objective = g_strndup(RULES[i][1], strcspn(RULES[i][1], "\n"));
        g_autofree char *text = translated(objective, STATES_HEALTH, NULL);
        assert_string_equal(text, RULES[i][1]);
    }
}

TEST(an_slo_without_a_comparison_names_a_series) {
    g_autofree char *text = translated("sum(rate(a[1m]))", STATES_HEALTH, NULL);
    assert_string_equal(text, "sum(rate(a[1m]))\nsum(rate(a[1m]))");
}

TEST(the_lag_is_the_longest_window) {
    g_autoptr(Profiles) profiles = profiles_built_in();
    g_autoptr(Condition) condition =
        condition_parse("rate(a[5m]) < 1 or rate(a[1h30m]) < 1", STATES_HEALTH, profiles, NULL);
    assert_int_equal(condition->lag_ms, 90 * MINUTE_MS);
}

TEST(what_cannot_be_read_is_refused) {
    const char *const texts[] = {"",    "# only",       "()",         "a <",
                                 "< 1", "a < 1 or",     "a < 1 or b", "f(a",
                                 "a)",  "a{b=\"c} < 1", "a[5m < 1"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(GError) error = NULL;
        g_autofree char *text = translated(texts[i], STATES_HEALTH, &error);
        assert_string_equal(text ? texts[i] : "refused", "refused");
        assert_non_null(error);
    }
}

TEST(any_jumble_of_tokens_is_read_or_refused) {
    const char *const words[] = {
        "a",          "1",         "(",    ")", "<", "==", "or", "and", "unless", "on",    "bool",
        "group_left", "{x=\"y\"}", "[5m]", "-", ",", "\"", "{",  "sum", "*",      "a_info"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(Profiles) profiles = profiles_built_in();
    for (int round = 0; round < 20000; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int left = g_rand_int_range(random, 1, 9); left > 0; left--) {
            g_string_append_printf(text, "%s ",
                                   words[g_rand_int_range(random, 0, G_N_ELEMENTS(words))]);
        }
        g_autoptr(GError) error = NULL;
        g_autoptr(Condition) condition =
            condition_parse(text->str, (ConditionSense)(round % 2), profiles, &error);
        assert_true(condition ? condition->subjects->len > 0 && !error : error != NULL);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rule_becomes_its_opposite_and_only_values_are_fetched),
        cmocka_unit_test(an_objective_read_as_an_slo_fetches_the_same),
        cmocka_unit_test(an_slo_without_a_comparison_names_a_series),
        cmocka_unit_test(the_lag_is_the_longest_window),
        cmocka_unit_test(what_cannot_be_read_is_refused),
        cmocka_unit_test(any_jumble_of_tokens_is_read_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
