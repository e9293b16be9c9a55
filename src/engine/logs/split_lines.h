/* engine/logs/split_lines.h: joins the pieces into which a container runtime cut a long line. */
#pragma once

#include "engine/logs/parsed_line.h"

/* Not thread-safe. */
typedef struct SplitLines SplitLines;

SplitLines *split_lines_new(void);
void split_lines_free(SplitLines *lines);

/* Keeps the line's message as a piece, for its source. Pieces past 64 MiB in all are dropped. False
 * if it would be the first of too many sources. */
bool split_lines_add(SplitLines *lines, const ParsedLine *line);

/* If pieces wait for its source, puts them before its message. Valid until the next call. */
void split_lines_complete(SplitLines *lines, ParsedLine *line);

/* Gives up waiting for the end of one line, and returns it as far as it goes; false if none waits.
 */
bool split_lines_take_any(SplitLines *lines, ParsedLine *line);

/* Whether no piece waits. */
bool split_lines_are_whole(const SplitLines *lines);
