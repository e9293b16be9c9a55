/* engine/logs/structured_line.h: a line of JSON or of logfmt, into members. */
#pragma once

#include "engine/logs/members.h"

/* Not thread-safe. */
typedef struct JsonLines JsonLines;

JsonLines *json_lines_new(void);
void json_lines_free(JsonLines *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JsonLines, json_lines_free)

/* `text` starts with a brace. Returns whether it is a whole object; of one that is cut short or
 * damaged, `members` has what came before. Values last as long as `text`, and until the next call.
 */
bool json_line_read(JsonLines *lines, Slice text, Members *members);

/* False if the last line's values all lie in its text. */
bool json_lines_has_copies(const JsonLines *lines);

/* Whether it starts with `key=`. */
bool logfmt_line_recognise(Slice text);

/* Each `key=value` in any text. */
void logfmt_pairs_read(Slice text, Members *members);
