/* Where rows agree in their time and labels, the table's key is incomplete. It is completed from
 * the columns that have about as many different numbers as a time has rows, whatever their names.
 * Where every row has its own time, only a column's name can say so, and its values must agree. */
#include "ingest/files/numbered_labels.h"

enum {
    MOST_CANDIDATES = 8,
    LEAST_ROUNDS = 3,    /* of times, or of a column's values, for a pattern to be no chance */
    ROWS_PER_CLASH = 10, /* fewer clashes are an overlap, or an hour that the clocks repeated */
};

static GHashTable *texts_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

/* How many rows differ in their time or, unless `uses` is NULL, in a label. */
static size_t key_count(const TableHeader *header, const ColumnUse *uses) {
    g_autoptr(GHashTable) keys = texts_new();
    g_autoptr(GString) buffer = g_string_new(NULL);
    for (size_t i = 0; i < header->row_count; i++) {
        const CsvRow *row = header->rows[i];
        GString *key =
            g_string_new(table_time_cell(row, header->time_column, header->clock_column, buffer));
        for (size_t column = 0; uses && column < header->names->count; column++) {
            if (uses[column] > COLUMN_VALUE) {
                g_string_append(g_string_append_c(key, '\x1f'), csv_row_cell(row, column));
            }
        }
        g_hash_table_add(keys, g_string_free(key, false));
    }
    return g_hash_table_size(keys);
}

/* Without the copies that overlapping exports leave. */
static size_t distinct_row_count(const TableHeader *header) {
    g_autoptr(GHashTable) rows = g_hash_table_new(csv_row_hash, csv_row_equal);
    for (size_t i = 0; i < header->row_count; i++) {
        g_hash_table_add(rows, (CsvRow *)header->rows[i]);
    }
    return g_hash_table_size(rows);
}

/* 0 if more than `most` differ, or unless all are whole numbers if they must be. */
static size_t distinct_cells(const TableHeader *header, size_t column, bool must_be_whole,
                             size_t most) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < header->row_count; i++) {
        const char *cell = csv_row_cell(header->rows[i], column);
        if (g_str_equal(cell, header->names->cells[column])) {
            continue;
        }
        const char *digits = cell + (*cell == '-');
        g_hash_table_add(seen, (char *)cell);
        bool is_whole = *digits && !digits[strspn(digits, G_CSET_DIGITS)];
        if ((must_be_whole && !is_whole) || g_hash_table_size(seen) > most) {
            return 0;
        }
    }
    return g_hash_table_size(seen);
}

static size_t value_count(const TableHeader *header, const ColumnUse *uses) {
    size_t count = 0;
    for (size_t column = 0; column < header->names->count; column++) {
        count += uses[column] == COLUMN_VALUE;
    }
    return count;
}

static bool is_key(const TableHeader *header, const ColumnUse *uses, size_t rows) {
    return ROWS_PER_CLASH * (rows - MIN(rows, key_count(header, uses))) < rows;
}

/* All candidates are tried together, and then those are let go, from the right, that add nothing.
 */
static void complete_key(const TableHeader *header, size_t rows, ColumnUse *uses) {
    size_t times = key_count(header, NULL);
    size_t candidates[MOST_CANDIDATES];
    size_t count = 0;
    for (size_t column = 0; column < header->names->count && count < MOST_CANDIDATES; column++) {
        if (uses[column] == COLUMN_VALUE && !table_column_is(header, column, WORDS_VALUE) &&
            distinct_cells(header, column, true, 2 * rows / times) > 1) {
            uses[candidates[count++] = column] = COLUMN_LABEL;
        }
    }
    bool completes = times >= LEAST_ROUNDS && is_key(header, uses, rows);
    size_t keys = key_count(header, uses);
    for (size_t i = count; i-- > 0;) {
        uses[candidates[i]] = COLUMN_VALUE;
        if (completes && key_count(header, uses) < keys && value_count(header, uses) > 1) {
            uses[candidates[i]] = COLUMN_LABEL;
        }
    }
}

bool column_takes_turns(const TableHeader *header, size_t column, bool must_be_whole) {
    size_t count = distinct_cells(header, column, must_be_whole, header->row_count / LEAST_ROUNDS);
    size_t changes = 0;
    size_t repeats = 0;
    for (size_t i = count; count > 1 && i < header->row_count; i++) {
        const char *cell = csv_row_cell(header->rows[i], column);
        changes += !g_str_equal(cell, csv_row_cell(header->rows[i - 1], column));
        repeats += g_str_equal(cell, csv_row_cell(header->rows[i - count], column));
    }
    return count > 1 && 4 * MIN(changes, repeats) >= 3 * (header->row_count - count);
}

size_t numbered_labels_find(const TableHeader *header, bool is_whole, ColumnUse *uses) {
    size_t values = value_count(header, uses);
    if (values < 2 || header->row_count == 0) {
        return 0;
    }
    size_t column = 0;
    while (uses[column] != COLUMN_VALUE) {
        column++;
    }
    /* In a table that is sorted by worker, the first rows may all be one worker's. */
    if (table_column_is(header, column, WORDS_IDENTIFIER) &&
        (column_takes_turns(header, column, true) ||
         (!is_whole && distinct_cells(header, column, true, 1)))) {
        uses[column] = COLUMN_LABEL;
    }
    if (key_count(header, uses) < header->row_count) {
        size_t rows = distinct_row_count(header);
        if (!is_key(header, uses, rows)) {
            complete_key(header, rows, uses);
        }
    }
    return values - value_count(header, uses);
}
