/* ingest/files/csv_row.h: lines of CSV into rows of cells. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *const *cells; /* unquoted, without the spaces around them */
    size_t count;
    size_t line; /* on which it starts */
} CsvRow;

/* "" past the row's end. */
static inline const char *csv_row_cell(const CsvRow *row, size_t column) {
    return column < row->count ? row->cells[column] : "";
}

/* Whether it says nothing: it is empty, or a rule such as ---+--- under a header. */
bool csv_row_is_blank(const CsvRow *row);

/* Of the cells alone, for a GHashTable of rows. */
guint csv_row_hash(const void *row);
gboolean csv_row_equal(const void *a, const void *b);

/* One allocation, which the caller frees with g_free. */
CsvRow *csv_row_copy(const CsvRow *row);

/* Not thread-safe. */
typedef struct CsvSplitter CsvSplitter;

/* If `separator` is a space, a run of spaces is one separator. */
CsvSplitter *csv_splitter_new(char separator);
void csv_splitter_free(CsvSplitter *splitter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CsvSplitter, csv_splitter_free)

/* `text` is line number `line`, without its '\n'. Returns the row that it ends, which lasts until
 * the next call, or NULL if it ends inside quotes. */
const CsvRow *csv_splitter_take(CsvSplitter *splitter, const char *text, size_t size, size_t line);

/* The first line of a row whose quotes are still open, or 0. */
size_t csv_splitter_open_line(const CsvSplitter *splitter);
