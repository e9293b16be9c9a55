/* engine/series/table_format.h: how one tool lays out a table of metrics: see docs/formats.md. */
#pragma once

#include <glib.h>

/* Owns its members. */
typedef struct {
    char *name;
} TableFormat;

void table_format_free(TableFormat *format);
