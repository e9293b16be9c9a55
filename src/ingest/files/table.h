/* ingest/files/table.h: metrics from CSV and its relatives, wide or long. */
#pragma once

#include "engine/series/collection.h"
#include "ingest/files/table_layout.h"

/* Reads all of `stream`, in which `layout` was detected. */
bool table_read(InputStream *stream, const TableLayout *layout, const ReadOptions *options,
                Collection *collection, Notices *notices, GError **error);
