/* ingest/files/log_table.h: a log exported as CSV, as Kibana and Grafana offer. */
#pragma once

#include "engine/logs/fields.h"

/* Not thread-safe. */
typedef struct LogTable LogTable;

/* NULL unless `header` names a column of times and one of messages. */
LogTable *log_table_new(Slice header);
void log_table_free(LogTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LogTable, log_table_free)

/* The fields of the row that `line` ends; NULL if it ends none, or a blank one. */
const Fields *log_table_take(LogTable *table, Slice line);

/* The first line of that row. */
Slice log_table_row_start(const LogTable *table);
