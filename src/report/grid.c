#include "report/grid.h"

#include "base/array.h"
#include "base/text.h"

enum { GUTTER = 2, NARROWEST_CUT = 24 };

typedef struct {
    char *text; /* printable */
    Ink ink;
} GridCell;

struct Grid {
    const GridColumn *columns;
    size_t column_count;
    GArray *cells;
    size_t *widths; /* without the titles */
};

static void cell_clear(void *cell) {
    g_free(((GridCell *)cell)->text);
}

Grid *grid_new(const GridColumn *columns, size_t column_count) {
    Grid *grid = g_new(Grid, 1);
    *grid = (Grid){columns, column_count, array_new(sizeof(GridCell), cell_clear),
                   g_new0(size_t, column_count)};
    for (size_t column = 0; columns[0].title && column < column_count; column++) {
        GridCell title = {g_strdup(columns[column].title), INK_FAINT};
        g_array_append_val(grid->cells, title);
    }
    return grid;
}

void grid_free(Grid *grid) {
    if (grid) {
        g_array_unref(grid->cells);
        g_free(grid->widths);
        g_free(grid);
    }
}

void grid_take(Grid *grid, Ink ink, char *text) {
    GridCell cell = {text_printable(text, -1), ink};
    g_free(text);
    size_t *width = &grid->widths[grid->cells->len % grid->column_count];
    *width = MAX(*width, text_width(cell.text));
    g_array_append_val(grid->cells, cell);
}

void grid_add(Grid *grid, Ink ink, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    grid_take(grid, ink, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static size_t column_width(const Grid *grid, size_t column) {
    const char *title = grid->columns[column].title;
    size_t width = grid->widths[column];
    return width > 0 && title ? MAX(width, text_width(title)) : width;
}

size_t grid_width(const Grid *grid) {
    size_t total = 0;
    for (size_t column = 0; column < grid->column_count; column++) {
        size_t width = column_width(grid, column);
        total += width + (width > 0 && total > 0 ? GUTTER : 0);
    }
    return total;
}

/* Takes from the widest column that may be cut, until all fit or none can give more. */
static size_t *fit_widths(const Grid *grid, size_t room) {
    size_t *widths = g_new(size_t, grid->column_count);
    for (size_t column = 0; column < grid->column_count; column++) {
        widths[column] = column_width(grid, column);
    }
    for (size_t total = grid_width(grid); total > room; total--) {
        size_t *widest = NULL;
        for (size_t column = 0; column < grid->column_count; column++) {
            ColumnKind kind = grid->columns[column].kind;
            if ((kind == COLUMN_NAME || kind == COLUMN_TEXT) &&
                widths[column] > (widest ? *widest : NARROWEST_CUT)) {
                widest = &widths[column];
            }
        }
        if (!widest) {
            break;
        }
        --*widest;
    }
    return widths;
}

void grid_write(const Grid *grid, Page *page) {
    g_autofree size_t *widths = fit_widths(grid, page_room(page));
    size_t margin = page->column;
    size_t start = margin;
    for (guint i = 0; i < grid->cells->len; i++) {
        size_t column = i % grid->column_count;
        ColumnKind kind = grid->columns[column].kind;
        const GridCell *cell = &g_array_index(grid->cells, GridCell, i);
        if (widths[column] > 0) {
            g_autofree char *text = text_fit(cell->text, widths[column],
                                             kind == COLUMN_NAME ? TEXT_CUT_MIDDLE : TEXT_CUT_END);
            page_pad_to(page,
                        start + (kind == COLUMN_RIGHT ? widths[column] - text_width(text) : 0));
            page_put(page, cell->ink, text);
            start += widths[column] + GUTTER;
        }
        if (column + 1 == grid->column_count) {
            page_end_line(page);
            start = margin;
        }
    }
}
