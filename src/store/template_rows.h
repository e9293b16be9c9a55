/* store/template_rows.h: the table of log templates, for the modules of the store. */
#pragma once

#include "engine/logs/log_options.h"
#include "store/sql.h"

typedef struct {
    uint64_t id;
    KnownTemplate known;
} TemplateRow;

enum { LEVEL_WORD_COUNT = LEVEL_ERROR + 1 };

/* Of a LogLevel; never NULL. */
const char *level_word(unsigned level);

/* Unless the store has it. */
void template_row_add(Store *store, const TemplateRow *row);

/* The last `most` rows, or all for -1, oldest first. Read each with template_row_read. */
Query template_rows_select(Store *store, int most);

/* The text is the query's. */
TemplateRow template_row_read(const Query *query);
