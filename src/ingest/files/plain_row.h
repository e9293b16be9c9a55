/* ingest/files/plain_row.h: the fast way through a row that holds only plain numbers.
 *
 * It either gives what the CSV and cell readers would, or declines. */
#pragma once

#include "base/input_stream.h"

typedef struct {
    char separator;
    char mark;            /* '.' or ',', or 0 to decline every fraction */
    size_t leading_count; /* cells before the numbers, at least one: the time */
    size_t value_count;
} PlainShape;

/* `line` ends in '\n', and lies in an input stream's buffer. Returns the size of the leading cells,
 * without the separator after them, or 0 to decline. Thread-safe. */
size_t plain_row_scan(const PlainShape *shape, InputBlock line, double *values);
