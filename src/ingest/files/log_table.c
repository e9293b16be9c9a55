#include "ingest/files/log_table.h"

#include "ingest/files/csv_row.h"

struct LogTable {
    CsvSplitter *splitter;
    GPtrArray *names; /* LogMember or NULL, per column */
    LineParser *parser;
    GString *row_start;
};

void log_table_free(LogTable *table) {
    csv_splitter_free(table->splitter);
    g_ptr_array_unref(table->names);
    g_string_free(table->row_start, true);
    g_free(table);
}

static const CsvRow *split(LogTable *table, Slice line) {
    return csv_splitter_take(table->splitter, line.at, slice_length(line), 1);
}

LogTable *log_table_new(Slice header, LineParser *parser) {
    Members *members = line_parser_members(parser);
    for (const char *separator = ",;\t"; *separator; separator++) {
        g_autoptr(LogTable) table = g_new(LogTable, 1);
        *table =
            (LogTable){csv_splitter_new(*separator), g_ptr_array_new(), parser, g_string_new(NULL)};
        const CsvRow *row = split(table, header);
        members_reset(members);
        for (size_t i = 0; row && i < row->count; i++) {
            LogMember *member = members_look_up(members, slice_of(row->cells[i]));
            g_ptr_array_add(table->names, member);
            members_set(members, member, header);
        }
        Fields fields;
        members_resolve(members, &fields);
        if (fields_has(&fields, FIELD_TIME) && fields_has(&fields, FIELD_MESSAGE)) {
            return g_steal_pointer(&table);
        }
    }
    return NULL;
}

void log_table_take(LogTable *table, Slice line) {
    GString *start = table->row_start;
    if (csv_splitter_open_line(table->splitter) == 0) {
        g_string_append_len(g_string_truncate(start, 0), line.at, (gssize)slice_length(line));
    }
    const CsvRow *row = split(table, line);
    if (!row || csv_row_is_blank(row)) {
        return;
    }
    Members *members = line_parser_members(table->parser);
    members_reset(members);
    for (guint i = 0; i < table->names->len; i++) {
        members_set(members, table->names->pdata[i], slice_of(csv_row_cell(row, i)));
    }
    line_parser_read_row(table->parser, (Slice){start->str, start->str + start->len});
}
