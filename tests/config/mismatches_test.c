#include "config/mismatches.h"

#include "support/check.h"
#include "support/typed_series.h"

/* `expected` is NULL for no warning. */
static void assert_warning(const Config *config, const char *expected) {
    g_autoptr(Observations) observations =
        OBSERVATIONS("cpu{service=\"web\"}: 1", "cpu{service=\"api\"}: 1");
    g_autoptr(Notices) notices = notices_new(NULL, NULL);
    config_warn_of_mismatches(config, observations, notices);
    assert_int_equal(notices_warning_count(notices), expected ? 1 : 0);
    if (expected) {
        assert_contains(notices_warning(notices, 0), expected);
    }
}

TEST(a_misspelled_component_is_told_from_an_unmeasured_one) {
    static const char *const cases[][3] = {
        {"web", "payments", NULL},
        {"web", "API", NULL},
        {"web", "apis", "has \"apis\" and the inputs have \"api\""},
        {"shop", "payments", "no component of the topology has a series"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Config) config = config_new(0);
        topology_add_call(config->topology, cases[i][0], cases[i][1]);
        assert_warning(config, cases[i][2]);
    }
}

TEST(a_change_to_a_misspelled_component_is_named_once) {
    g_autoptr(Config) config = config_new(0);
    topology_add_call(config->topology, "cache", "caches");
    g_autoptr(Observations) observations = OBSERVATIONS("cpu{service=\"cache\"}: 1");
    const char *components[] = {"cache", "caches", "billing", NULL, "cahce", "cahce"};
    for (size_t i = 0; i < G_N_ELEMENTS(components); i++) {
        changes_add(observations->changes,
                    (Change){{(TimeMs)i, (TimeMs)i}, components[i], CHANGE_DEPLOY, NULL});
    }
    g_autoptr(Notices) notices = notices_new(NULL, NULL);
    config_warn_of_mismatches(config, observations, notices);
    assert_int_equal(notices_warning_count(notices), 1);
    assert_contains(notices_warning(notices, 0),
                    "a change has \"cahce\" and the inputs have \"cache\"");
}

TEST(a_pattern_that_matches_nothing_is_named) {
    g_autoptr(Config) config = config_new(0);
    g_ptr_array_add(config->gauges, g_strdup("c*"));
    assert_warning(config, NULL);
    g_ptr_array_add(config->counters, g_strdup("jobs"));
    assert_warning(config, "\"jobs\", under counters:");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_misspelled_component_is_told_from_an_unmeasured_one),
        cmocka_unit_test(a_change_to_a_misspelled_component_is_named_once),
        cmocka_unit_test(a_pattern_that_matches_nothing_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
