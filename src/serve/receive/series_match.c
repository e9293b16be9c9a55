#include "serve/receive/series_match.h"

#include "base/error.h"
#include "ingest/prometheus/matchers.h"
#include "serve/receive/objective_metrics.h"

struct SeriesMatch {
    Selector *selector; /* NULL to admit all */
    SeriesFilter filter;
    ObjectiveMetrics wanted;
};

SeriesMatch *series_match_new(const Config *config, GError **error) {
    SeriesMatch *match = g_new(SeriesMatch, 1);
    const char *text = config->remote.prometheus.match;
    *match = (SeriesMatch){text ? selector_parse(text, error) : NULL,
                           series_filter_make(),
                           {config_list(config->objectives), config->profiles}};
    bool ok = !text || match->selector;
    for (guint i = 0; ok && text && i < match->selector->matchers->len; i++) {
        const LabelMatcher *matcher = &g_array_index(match->selector->matchers, LabelMatcher, i);
        g_autofree char *literal = g_regex_escape_string(matcher->value, -1);
        g_autofree char *pattern =
            g_strdup_printf("^(?:%s)\\z", matcher->relation[1] == '~' ? matcher->value : literal);
        LabelTest test = {matcher->key, matcher->value,
                          g_regex_new(pattern, G_REGEX_DOTALL | G_REGEX_OPTIMIZE, 0, NULL),
                          matcher->relation[0] == '!'};
        ok = test.values ||
             error_set(error, ERROR_INPUT, "match: the pattern for %s is not a regular expression",
                       matcher->key);
        g_array_append_vals(match->filter.tests, &test, ok);
    }
    if (!ok) {
        g_clear_pointer(&match, series_match_free);
    }
    return match;
}

void series_match_free(SeriesMatch *match) {
    if (match) {
        g_array_unref(match->filter.tests);
        selector_free(match->selector);
        g_free(match);
    }
}

static bool tests_pass(const GArray *tests, const SeriesInfo *info) {
    bool pass = true;
    for (guint i = 0; pass && i < tests->len; i++) {
        const LabelTest *test = &g_array_index(tests, LabelTest, i);
        const char *value =
            g_str_equal(test->key, "__name__") ? info->metric : series_info_label(info, test->key);
        pass = g_regex_match(test->values, value ? value : "", 0, NULL) != test->negated;
    }
    return pass;
}

bool series_match_admits(const SeriesMatch *match, const SeriesInfo *info) {
    return tests_pass(match->filter.tests, info) ||
           objective_metrics_admit(info->metric, &match->wanted);
}
