/* engine/logs/structured_line.h: a line of JSON or of logfmt, into fields. */
#pragma once

#include "engine/logs/fields.h"

/* Not thread-safe. */
typedef struct JsonLines JsonLines;

JsonLines *json_lines_new(void);
void json_lines_free(JsonLines *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JsonLines, json_lines_free)

/* False unless `text` is an object. One that is cut short or damaged counts as far as it goes, if
 * that is as far as its time or its message. */
bool json_line_read(JsonLines *lines, Slice text, Fields *fields);

/* Each `key=value` in any text. */
void logfmt_pairs_read(Slice text, Fields *fields);

/* False unless `text` starts with `key=`, and has a time or a message. */
bool logfmt_line_read(Slice text, Fields *fields);
