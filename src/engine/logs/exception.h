/* engine/logs/exception.h: what was thrown, from the lines of a stack trace. */
#pragma once

#include "engine/logs/log_format.h"

/* Not thread-safe. */
typedef struct ExceptionReader ExceptionReader;

/* Borrows each LogFormat, for its `exceptions`. */
ExceptionReader *exception_reader_new(const GPtrArray *formats);
void exception_reader_free(ExceptionReader *reader);

/* Whether the line names one. `exception` then borrows from it. */
bool exception_read(ExceptionReader *reader, Slice line, Exception *exception);

/* As the lines that say where it was thrown are. */
static inline bool line_is_indented(Slice line) {
    return slice_starts_with(line, "\t") || slice_starts_with(line, "  ");
}

/* The name without its package: "IOException" of java.io.IOException. Empty if it is no name. */
Slice exception_short_type(Slice type);
