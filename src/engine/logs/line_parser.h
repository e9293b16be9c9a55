/* engine/logs/line_parser.h: the lines of one log, in whatever format each has, into records. */
#pragma once

#include "engine/logs/members.h"
#include "engine/logs/parser_summary.h"

/* Not thread-safe. */
typedef struct LineParser LineParser;

typedef struct {
    LogClock clock;
    const GPtrArray *formats; /* LogFormat, each borrowed, in the order in which they are tried */
    bool single_lines;        /* every line is a record */
    RecordSink *sink;
    void *data;
} ParserOptions;

LineParser *line_parser_new(const ParserOptions *options);
void line_parser_free(LineParser *parser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LineParser, line_parser_free)

/* For a log that is read over months: see LogClock. */
void line_parser_set_reference(LineParser *parser, TimeMs reference);

/* Whole lines. The last few records wait for lines that may belong to them. */
void line_parser_read(LineParser *parser, Slice lines);

/* For a table: set its cells as these members, and then read the row, of which `text` is the start.
 */
Members *line_parser_members(LineParser *parser);
void line_parser_read_row(LineParser *parser, Slice text);

/* Passes on the records that wait. At the log's end, also lines whose last piece never came. */
void line_parser_flush(LineParser *parser, bool at_end);

const ParserSummary *line_parser_summary(const LineParser *parser);
