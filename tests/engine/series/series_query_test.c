#include "engine/series/series_query.h"

#include "support/check.h"

TEST(a_name_goes_among_the_matchers_where_promql_needs_that) {
    static const char *const cases[][3] = {
        {"job:errors:rate5m", NULL, "job:errors:rate5m"},
        {"up", "job=\"db\"", "up{job=\"db\"}"},
        {"http.server.duration", NULL, "{__name__=\"http.server.duration\"}"},
        {"On", "job=\"db\"", "{__name__=\"On\",job=\"db\"}"},
        {"up", "__name__!~\"go.*\"", "{__name__=\"up\",__name__!~\"go.*\"}"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *selector = query_selector(cases[i][0], cases[i][1]);
        assert_string_equal(selector, cases[i][2]);
    }
}

TEST(a_key_that_is_not_plain_is_quoted) {
    g_autoptr(SeriesInfo) info = series_info_new("cpu{k8s.pod.name=\"db-0\"}");
    info->query = "cpu{" QUERY_LABELS "}";
    g_autofree char *query = series_query(info);
    assert_string_equal(query, "cpu{\"k8s.pod.name\"=\"db-0\"}");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_goes_among_the_matchers_where_promql_needs_that),
        cmocka_unit_test(a_key_that_is_not_plain_is_quoted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
