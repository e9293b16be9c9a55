#include "engine/system/rule_query.h"

#include "base/names.h"
#include "engine/series/series_query.h"

/* A rate needs several samples, even if one scrape is missed. */
enum { STEPS_PER_RATE = 4 };

static void filter_append(GString *query, const SeriesFilter *filter, const char *more,
                          TimeMs step_ms) {
    g_autoptr(GString) matchers = g_string_new(more);
    for (guint i = 0; i < filter->tests->len; i++) {
        const LabelTest *test = &g_array_index(filter->tests, LabelTest, i);
        query_append_matcher(matchers, test->key, test->negated ? "!~" : "=~", test->pattern);
    }
    bool rate = filter->counter_hint == COUNTER_HINT_COUNTER;
    g_string_append(matchers, matchers->len > 0 ? "," QUERY_LABELS : QUERY_LABELS);
    g_autofree char *selector = query_selector(filter->metric, matchers->str);
    g_string_append_printf(query, "%s(%s%s", combine_name(filter->combine), rate ? "rate(" : "",
                           selector);
    if (rate) {
        g_string_append_printf(query, "[%" G_GINT64_FORMAT "s])",
                               MAX(1, STEPS_PER_RATE * step_ms / SECOND_MS));
    }
    g_string_append_c(query, ')');
}

char *requests_query(const ProfileRule *rule, const char *metric, const char *matchers,
                     TimeMs step_ms) {
    GString *query = g_string_new(NULL);
    filter_append(query,
                  &(SeriesFilter){metric, rule->source.tests, COUNTER_HINT_COUNTER, COMBINE_SUM},
                  matchers, step_ms);
    return g_string_free(query, false);
}

const char *rule_query(const ProfileRule *rule, const SeriesFilter *divisor, TimeMs step_ms) {
    g_autoptr(GString) query = g_string_new(NULL);
    filter_append(query, &rule->source, NULL, step_ms);
    if (divisor) {
        g_string_append(query, " / ");
        filter_append(query, divisor, NULL, step_ms);
    } else if (rule->bound > 0) {
        char bound[G_ASCII_DTOSTR_BUF_SIZE];
        g_string_append_printf(query, " / %s",
                               g_ascii_formatd(bound, sizeof bound, "%.15g", rule->bound));
    }
    return name_intern(query->str);
}
