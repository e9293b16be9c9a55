#include "ingest/files/log_table.h"

#include "ingest/files/csv_row.h"

struct LogTable {
    CsvSplitter *splitter;
    GPtrArray *names; /* FieldName or NULL, per column */
    Fields *fields;
    GString *row_start;
};

void log_table_free(LogTable *table) {
    csv_splitter_free(table->splitter);
    g_ptr_array_unref(table->names);
    fields_free(table->fields);
    g_string_free(table->row_start, true);
    g_free(table);
}

static const CsvRow *split(LogTable *table, Slice line) {
    return csv_splitter_take(table->splitter, line.at, slice_length(line), 1);
}

LogTable *log_table_new(Slice header) {
    for (const char *separator = ",;\t"; *separator; separator++) {
        g_autoptr(LogTable) table = g_new(LogTable, 1);
        *table = (LogTable){csv_splitter_new(*separator), g_ptr_array_new(), fields_new(),
                            g_string_new(NULL)};
        const CsvRow *row = split(table, header);
        for (size_t i = 0; row && i < row->count; i++) {
            const FieldName *name = fields_look_up(table->fields, slice_of(row->cells[i]));
            g_ptr_array_add(table->names, (FieldName *)name);
            fields_set(table->fields, name, header);
        }
        if (fields_has(table->fields, FIELD_TIME) && fields_has(table->fields, FIELD_MESSAGE)) {
            return g_steal_pointer(&table);
        }
    }
    return NULL;
}

const Fields *log_table_take(LogTable *table, Slice line) {
    if (csv_splitter_open_line(table->splitter) == 0) {
        g_string_append_len(g_string_truncate(table->row_start, 0), line.at,
                            (gssize)slice_length(line));
    }
    const CsvRow *row = split(table, line);
    if (!row || csv_row_is_blank(row)) {
        return NULL;
    }
    fields_reset(table->fields);
    for (guint i = 0; i < table->names->len; i++) {
        fields_set(table->fields, table->names->pdata[i], slice_of(csv_row_cell(row, i)));
    }
    return table->fields;
}

Slice log_table_row_start(const LogTable *table) {
    return (Slice){table->row_start->str, table->row_start->str + table->row_start->len};
}
