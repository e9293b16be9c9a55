/* ingest/files/table_columns.h: what each column of a table is for, judged from its first rows. */
#pragma once

#include "engine/series/read_options.h"
#include "ingest/files/table_header.h"

typedef enum {
    COLUMN_UNUSED,  /* the time, row numbers, or nothing */
    COLUMN_SKIPPED, /* text that names no series */
    COLUMN_VALUE,
    /* A table with any of these is long: its rows belong to different series. */
    COLUMN_METRIC,
    COLUMN_MEASUREMENT, /* the start of the metric's name */
    COLUMN_LABEL,
    COLUMN_LABEL_SET, /* a=1,b=2 */
    COLUMN_UNIT,
} ColumnUse;

typedef struct {
    ColumnUse *uses; /* one per name in the header; the caller frees it */
    size_t value_count;
    bool is_long;
    bool has_messages; /* so it is a log */
    bool has_units;    /* in cells */
    DecimalMark mark;  /* that a cell proves, or DECIMAL_AUTO */
} TableColumns;

/* `is_whole` says that the header's rows are all that the table has. */
TableColumns table_columns_judge(const TableHeader *header, bool is_whole);
