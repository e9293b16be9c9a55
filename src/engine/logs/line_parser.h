/* engine/logs/line_parser.h: the lines of one log, in whatever format each has, into records. */
#pragma once

#include "engine/logs/line_pattern.h"

/* Not thread-safe. */
typedef struct LineParser LineParser;

/* Copies `clock`. Takes `pattern`, which is tried before the usual formats; it may be NULL. */
LineParser *line_parser_new(const LogClock *clock, LinePattern *pattern, bool single_lines);
void line_parser_free(LineParser *parser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LineParser, line_parser_free)

/* For a log that is read over months: see LogClock. */
void line_parser_set_reference(LineParser *parser, TimeMs reference);

/* `line` has no '\n'. The record borrows from it and from the parser, until the next call. */
void line_parser_read(LineParser *parser, Slice line, LogRecord *record);

/* The same for a row of a table, whose cells are `fields`. */
void line_parser_read_fields(LineParser *parser, Slice line, const Fields *fields,
                             LogRecord *record);

/* What the user should be told of the lines so far. */
typedef struct {
    TimeMs guessed_date;       /* see LogClock.guessed */
    bool assumed_microseconds; /* see access_line_read */
    bool pattern_unused;       /* it matched no line */
} ParserDoubts;

ParserDoubts line_parser_doubts(const LineParser *parser);
