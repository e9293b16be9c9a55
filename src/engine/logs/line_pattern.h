/* engine/logs/line_pattern.h: a PCRE2 pattern whose named groups are a line's fields. */
#pragma once

#include "engine/logs/fields.h"

/* Never changes, and may be shared by threads. */
typedef struct LinePattern LinePattern;

/* Groups may share a name. An `anchored` pattern matches only at the start of a text. Fails on a
 * name that is no field's. */
LinePattern *line_pattern_new(const char *text, bool anchored, GError **error);
void line_pattern_free(LinePattern *pattern);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LinePattern, line_pattern_free)

bool line_pattern_has(const LinePattern *pattern, LogField field);

/* The memory that matching works in. Not thread-safe. */
typedef struct Matcher Matcher;

Matcher *matcher_new(void);
void matcher_free(Matcher *matcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Matcher, matcher_free)

/* If it matches, sets `fields` anew and steps past the match. A match that takes too long counts as
 * none. */
bool line_pattern_take(const LinePattern *pattern, Matcher *matcher, Slice *text, Fields *fields);

/* False only if it matches no text that begins with `start`. */
bool line_pattern_may_match(const LinePattern *pattern, Matcher *matcher, Slice start);
