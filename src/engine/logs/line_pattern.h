/* engine/logs/line_pattern.h: a user's PCRE2 pattern, whose named groups are a line's fields. */
#pragma once

#include "engine/logs/fields.h"

/* Not thread-safe. */
typedef struct LinePattern LinePattern;

/* Needs a group named time or message; fails on a name that engine/logs/fields.h does not know. */
LinePattern *line_pattern_new(const char *text, GError **error);
void line_pattern_free(LinePattern *pattern);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LinePattern, line_pattern_free)

/* Without a group for it, the message is what follows the match. A match that takes too long
 * counts as none. */
bool line_pattern_read(LinePattern *pattern, Slice text, Fields *fields);
