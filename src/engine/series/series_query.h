/* engine/series/series_query.h: the PromQL that shows a series.
 *
 * SeriesInfo.query is one interned template for all the series of a metric: QUERY_LABELS stands
 * wherever a series' own labels go, as matchers. */
#pragma once

#include "engine/series/series_info.h"

#define QUERY_LABELS "\x01"

/* NULL unless the series came from a server. The caller frees it. */
char *series_query(const SeriesInfo *info);

/* The template for the quotient of two series with the same labels; NULL if either is. Interned. */
const char *query_quotient(const char *dividend, const char *divisor);

/* Appends `key="value"`, or another relation such as =~, to a list of matchers. */
void query_append_matcher(GString *matchers, const char *key, const char *relation,
                          const char *value);

/* `metric{matchers}`, or with the name among the matchers where PromQL allows it nowhere else.
 * `matchers` may be NULL. The caller frees it. */
char *query_selector(const char *metric, const char *matchers);

/* Whether it needs no quotes. */
bool query_key_is_plain(const char *key);

/* Appends a label's key, in quotes if it needs them. */
void query_append_key(GString *text, const char *key);
