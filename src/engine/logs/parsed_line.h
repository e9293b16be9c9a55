/* engine/logs/parsed_line.h: one line, before it is known whether it starts a record. */
#pragma once

#include "engine/logs/log_format.h"

/* As much of a record's text as is kept. */
enum { RECORD_TEXT_BYTES = 1280 };

typedef struct {
    LogRecord record;
    Slice inner;          /* the whole text of the innermost layer */
    Slice stack;          /* further lines that it brings along in a field */
    uint64_t source;      /* a hash of the container, program and stream that wrote it; or 0 */
    const LineRule *rule; /* that the innermost layer fits; or NULL */
    unsigned depth;       /* the layers read so far */
    bool is_headed;       /* the innermost layer has a time or a level, or fits a format */
    bool is_dated;        /* ... has a time, or named values */
    bool is_structured;   /* an outer layer holds whole records, and not just lines */
    bool is_object;       /* the program itself writes named values */
    bool is_borrowed;     /* all its slices lie in the caller's lines */
} ParsedLine;

/* The gravest level counts, unless the layer has a time or named values: a collector may call all
 * of standard error an error. */
void parsed_line_take_level(ParsedLine *line, LogLevel level);

/* All but the time, the message and the request. With `wraps`, they are of a layer around the
 * program's own. `format` may be NULL. */
void parsed_line_take_fields(ParsedLine *line, const Fields *fields, const LogFormat *format,
                             bool wraps);

/* Cuts the message there. Its further lines may be a stack trace. */
void parsed_line_keep_first_line(ParsedLine *line);
