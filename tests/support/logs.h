/* support/logs.h: logs written out in a test. */
#pragma once

#include "engine/logs/digest.h"
#include "support/loading.h"

#define assert_slice(slice, expected) check_span(slice, expected, __FILE__, __LINE__)
void check_span(Slice slice, const char *expected, const char *file, int line);

/* Appends a line that starts with the time, `second` seconds into MORNING_MS, and a space. */
void log_append(GString *log, double second, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Of the file app.log, finished, with assignments. `options` may be NULL. */
LogDigest *digest_of(const LogOptions *options, const char *text);

/* Each record's template as a letter, in order of appearance: "aaba". */
#define assert_grouping(options, text, expected)                                                   \
    check_grouping(options, text, expected, __FILE__, __LINE__)
void check_grouping(const LogOptions *options, const char *text, const char *expected,
                    const char *file, int line);

/* The name of the first series of messages whose template has `part` in it; fails the test if there
 * is none. */
const char *loaded_messages(const Loaded *loaded, const char *part);

/* Its records as "level:component:message|", each of which must have the time MORNING_MS. */
#define assert_records(log, expected) check_records(log, expected, __FILE__, __LINE__)
void check_records(const char *log, const char *expected, const char *file, int line);

/* That of the commonest template. */
#define assert_template(log, expected) check_template(log, expected, __FILE__, __LINE__)
void check_template(const char *log, const char *expected, const char *file, int line);
