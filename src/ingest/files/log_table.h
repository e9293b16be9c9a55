/* ingest/files/log_table.h: a log exported as CSV, as Kibana and Grafana offer. */
#pragma once

#include "engine/logs/line_parser.h"

/* Not thread-safe. */
typedef struct LogTable LogTable;

/* NULL unless `header` names a column of times and one of messages. Borrows the parser. */
LogTable *log_table_new(Slice header, LineParser *parser);
void log_table_free(LogTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LogTable, log_table_free)

/* Gives the parser the row that `line` ends, if it ends one that is not blank. */
void log_table_take(LogTable *table, Slice line);
