#include "ingest/files/csv_row.h"

#include <csv.h>

enum { CELL_GROWTH_BYTES = 64 * 1024 };

struct CsvSplitter {
    struct csv_parser parser;
    GString *text;    /* the cells so far, each with its NUL */
    GPtrArray *cells; /* into `text`, once the row is whole */
    CsvRow row;
    bool is_open;
};

bool csv_row_is_blank(const CsvRow *row) {
    for (size_t i = 0; i < row->count; i++) {
        if (row->cells[i][strspn(row->cells[i], "-=+:| ")] != '\0') {
            return false;
        }
    }
    return true;
}

guint csv_row_hash(const void *row) {
    const CsvRow *cells = row;
    guint hash = 0;
    for (size_t i = 0; i < cells->count; i++) {
        hash = hash * 31 + g_str_hash(cells->cells[i]);
    }
    return hash;
}

gboolean csv_row_equal(const void *a, const void *b) {
    const CsvRow *x = a;
    const CsvRow *y = b;
    bool equal = x->count == y->count;
    for (size_t i = 0; equal && i < x->count; i++) {
        equal = g_str_equal(x->cells[i], y->cells[i]);
    }
    return equal;
}

CsvRow *csv_row_copy(const CsvRow *row) {
    size_t size = sizeof(CsvRow) + row->count * sizeof(char *);
    for (size_t i = 0; i < row->count; i++) {
        size += strlen(row->cells[i]) + 1;
    }
    CsvRow *copy = g_malloc(size);
    const char **cells = (const char **)(copy + 1);
    char *text = (char *)(cells + row->count);
    for (size_t i = 0; i < row->count; i++) {
        cells[i] = text;
        text = stpcpy(text, row->cells[i]) + 1;
    }
    *copy = (CsvRow){cells, row->count, row->line};
    return copy;
}

static int is_space(unsigned char c) {
    return c == ' ' || c == '\t' || c == '\r';
}

static int is_line_end(unsigned char c) {
    return c == '\n';
}

CsvSplitter *csv_splitter_new(char separator) {
    CsvSplitter *splitter = g_new0(CsvSplitter, 1);
    csv_init(&splitter->parser, CSV_REPALL_NL);
    csv_set_delim(&splitter->parser, (unsigned char)separator);
    csv_set_space_func(&splitter->parser, is_space);
    csv_set_term_func(&splitter->parser, is_line_end);
    csv_set_realloc_func(&splitter->parser, g_realloc);
    csv_set_free_func(&splitter->parser, g_free);
    csv_set_blk_size(&splitter->parser, CELL_GROWTH_BYTES);
    splitter->text = g_string_new(NULL);
    splitter->cells = g_ptr_array_new();
    return splitter;
}

void csv_splitter_free(CsvSplitter *splitter) {
    if (splitter) {
        csv_free(&splitter->parser);
        g_string_free(splitter->text, true);
        g_ptr_array_unref(splitter->cells);
        g_free(splitter);
    }
}

/* The bytes of the space, plain or no-break, that starts at `at`; 0 if none does. */
static size_t space_length(const char *at, const char *end) {
    if (at < end && g_ascii_isspace(*at)) {
        return 1;
    }
    return end - at >= 2 && memcmp(at, "\u00a0", 2) == 0 ? 2 : 0;
}

static void add_cell(void *bytes, size_t size, void *data) {
    CsvSplitter *splitter = data;
    char *start = bytes;
    char *end = start + size;
    while (space_length(start, end) > 0) {
        start += space_length(start, end);
    }
    for (size_t length = 1; length <= 2 && (size_t)(end - start) >= length; length++) {
        if (space_length(end - length, end) == length) {
            end -= length;
            length = 0;
        }
    }
    if (start == end && csv_get_delim(&splitter->parser) == ' ') {
        return;
    }
    /* A NUL would end the cell early, and leave what looks like a number. */
    for (char *at = start; at < end; at++) {
        *at = *at ? *at : '?';
    }
    g_string_append_len(splitter->text, start, end - start);
    g_string_append_c(splitter->text, '\0');
}

static void end_row(int terminator G_GNUC_UNUSED, void *data) {
    ((CsvSplitter *)data)->is_open = false;
}

const CsvRow *csv_splitter_take(CsvSplitter *splitter, const char *text, size_t size, size_t line) {
    if (!splitter->is_open) {
        g_string_truncate(splitter->text, 0);
        splitter->row.line = line;
        splitter->is_open = true;
    }
    csv_parse(&splitter->parser, text, size, add_cell, end_row, splitter);
    csv_parse(&splitter->parser, "\n", 1, add_cell, end_row, splitter);
    if (splitter->is_open) {
        return NULL;
    }
    g_ptr_array_set_size(splitter->cells, 0);
    const char *end = splitter->text->str + splitter->text->len;
    for (char *cell = splitter->text->str; cell < end; cell += strlen(cell) + 1) {
        g_ptr_array_add(splitter->cells, cell);
    }
    splitter->row.cells = (const char *const *)splitter->cells->pdata;
    splitter->row.count = splitter->cells->len;
    return &splitter->row;
}

size_t csv_splitter_open_line(const CsvSplitter *splitter) {
    return splitter->is_open ? splitter->row.line : 0;
}
