/* ingest/prometheus/matchers.h: PromQL's selectors, read, tried and written. */
#pragma once

#include "engine/series/label_matcher.h"
#include "engine/series/series_info.h"

typedef struct {
    char *metric;     /* or NULL */
    GArray *matchers; /* LabelMatcher */
} Selector;

/* `metric`, `metric{a="b"}`, `{a="b"}`, or matchers without braces, whose quotes a shell may have
 * taken. */
Selector *selector_parse(const char *text, GError **error);
void selector_free(Selector *selector);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Selector, selector_free)

/* Whether the series passes each matcher on a label that it has. */
bool selector_agrees(const Selector *selector, const SeriesInfo *info);

/* The Selectors of an expression, in order. The array owns them. */
GPtrArray *promql_selectors(const char *expression);

/* The one value that all of these Selectors require of a label, with `=`; or NULL. */
const char *selectors_fixed_value(const GPtrArray *selectors, const char *key);

/* The caller frees what these return. Matchers are text, without braces; NULL is none. */

char *selector_matchers(const Selector *selector);
/* Of a selector that a user typed, which must have some, and no metric. NULL after an error. */
char *promql_read_matchers(const char *text, GError **error);
char *promql_both(const char *matchers, const char *others);

/* `key` has one of `count` values, or if `negated`, none. */
char *promql_among(const char *key, const char *const *values, size_t count, bool negated);
