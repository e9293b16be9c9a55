#include "ingest/files/header_names.h"

static bool has_open_brace(const char *text) {
    const char *brace = strrchr(text, '{');
    return brace && !strchr(brace, '}');
}

/* In "a{x="1",y="2"}", the quote after the 1 seemed to close the cell, and the last one did not. */
static char *join_labels(const char *const *cells, size_t count) {
    GString *name = g_string_new(cells[0]);
    size_t quotes = 0;
    for (const char *at = cells[0]; *at; at++) {
        quotes += *at == '"';
    }
    for (size_t i = 1; i < count; i++) {
        g_string_append_printf(name, "%s,%s", i == 1 && quotes % 2 ? "\"" : "", cells[i]);
    }
    if (count > 1 && g_str_has_suffix(name->str, "}\"")) {
        g_string_truncate(name, name->len - 1);
    }
    return g_string_free(name, false);
}

static GPtrArray *join_split_labels(const CsvRow *header, size_t width) {
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    size_t surplus = header->count - MIN(width, header->count);
    for (size_t first = 0, end = 0; first < header->count; first = end) {
        bool open = has_open_brace(header->cells[end++]);
        for (; open && surplus > 0 && end < header->count; surplus--) {
            open = !strchr(header->cells[end++], '}');
        }
        g_ptr_array_add(names, join_labels(header->cells + first, end - first));
    }
    return names;
}

/* Of the columns that have data, apart from the first, which may be an unnamed index. */
static bool are_distinct(const GPtrArray *names, const CsvRow *data) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 1; i < names->len; i++) {
        char *name = names->pdata[i];
        if (*name ? !g_hash_table_add(seen, name) : *csv_row_cell(data, i)) {
            return false;
        }
    }
    return true;
}

/* A title or a note fills one or two cells at the left. */
static bool names_groups(const CsvRow *row, size_t width) {
    size_t last = row->count;
    while (last > 0 && !*row->cells[last - 1]) {
        last--;
    }
    return last > 2 && last <= width;
}

static void prefix_groups(GPtrArray *names, const CsvRow *groups) {
    const char *group = "";
    for (guint i = 1; i < names->len; i++) {
        group = *csv_row_cell(groups, i) ? groups->cells[i] : group;
        g_autofree char *name = names->pdata[i];
        names->pdata[i] = g_strstrip(g_strjoin(" ", group, name, NULL));
    }
}

CsvRow *header_names_repair(const CsvRow *const *rows, size_t index, const CsvRow *data) {
    const CsvRow *header = rows[index];
    if (!data) {
        return csv_row_copy(header);
    }
    g_autoptr(GPtrArray) names = join_split_labels(header, data->count);
    while (index > 0 && names_groups(rows[index - 1], names->len) && !are_distinct(names, data)) {
        prefix_groups(names, rows[--index]);
    }
    return csv_row_copy(&(CsvRow){(const char *const *)names->pdata, names->len, header->line});
}
