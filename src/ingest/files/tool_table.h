/* ingest/files/tool_table.h: metrics from a file that a format describes: one or more tables, each
 * under its header, with notes between them. */
#pragma once

#include "engine/series/collection.h"
#include "ingest/files/table_formats.h"

/* Reads all of `stream`, in which table_formats_recognise found `format` and `separator`. */
bool tool_table_read(InputStream *stream, const TableFormat *format, char separator,
                     const ReadOptions *options, Collection *collection, Notices *notices,
                     GError **error);
