/* ingest/files/table_layout.h: whether an input is a table of metrics, and how it is laid out. */
#pragma once

#include "base/input_stream.h"
#include "ingest/files/table_columns.h"

typedef struct {
    char separator;
    GPtrArray *rows; /* the first rows of the input, which `header` borrows */
    CsvRow *names;   /* likewise */
    TableHeader header;
    TableColumns columns;
} TableLayout;

void table_layout_free(TableLayout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TableLayout, table_layout_free)

/* Consumes nothing. `*layout` is NULL if the input is something else, such as a log. Fails for a
 * table of numbers that cannot be used: one without a header, or without times. */
bool table_layout_detect(InputStream *stream, const ReadOptions *options, TableLayout **layout,
                         GError **error);
