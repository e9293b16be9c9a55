/* A wide table has one series per value column, in a sheet. A long one has that many for each
 * combination of its naming cells, which is looked up once per row. */
#include "ingest/files/table_series.h"

#include <math.h>

#include "base/names.h"
#include "engine/series/footprint.h"
#include "engine/series/label_secrets.h"
#include "ingest/files/label_spellings.h"
#include "ingest/files/repeated_times.h"

typedef struct {
    Track *track;
    CellHistory history;
} ColumnTarget;

struct TableSeries {
    const TableLayout *layout;
    NumberStyle *style;
    Collection *collection;
    size_t *value_columns;
    GPtrArray *value_names; /* one each, and all different */
    size_t unit_column;
    GString *buffer;

    Sheet *sheet;          /* wide */
    ColumnTarget *targets; /* one per value column */
    bool has_repeated_name;
    bool has_units;
    size_t rows_by_cell; /* as opposed to those appended to the sheet directly */

    GHashTable *groups; /* long: the naming cells -> one ColumnTarget per value column */
    size_t sample_count;
    GPtrArray *tracks; /* all, in order of appearance */

    size_t charged; /* bytes, to the collection */
};

static const char *column_name(const TableSeries *series, size_t column) {
    return series->layout->header.names->cells[column];
}

static bool target_init(TableSeries *series, ColumnTarget *target, const char *name, size_t column,
                        size_t line, GError **error) {
    target->track = collection_add_track(series->collection, name, series->style->input, error);
    if (!target->track) {
        g_prefix_error(error, "%s:%zu: ", series->style->input, line);
        return false;
    }
    g_ptr_array_add(series->tracks, target->track);
    target->history.unit = &target->track->info->unit;
    const CsvRow *units = series->layout->header.units;
    const char *unit = units ? csv_row_cell(units, column) : "";
    unit += *unit == '(' || *unit == '[';
    unit_parse(unit, strcspn(unit, ")]"), target->history.unit);
    return true;
}

/* A column without a name, or with another's, is told apart by its position. */
static char *distinct_name(TableSeries *series, size_t column, GHashTable *taken) {
    const char *name = column_name(series, column);
    if (!*name) {
        return g_strdup_printf("column %zu", column + 1);
    }
    if (g_hash_table_add(taken, (char *)name)) {
        return g_strdup(name);
    }
    if (!series->has_repeated_name) {
        g_autofree char *excerpt = series_name_excerpt(name);
        notices_warn(
            series->style->notices,
            "%s: several columns are named \"%s\"; a name that repeats gets a label \"column\"",
            series->style->input, excerpt);
    }
    series->has_repeated_name = true;
    g_autoptr(SeriesInfo) info = series_info_new(name);
    g_autofree char *position = g_strdup_printf("%zu", column + 1);
    return series_name_with_label(info, (Label){"column", position});
}

static bool start_wide(TableSeries *series, GError **error) {
    size_t count = series->layout->columns.value_count;
    series->targets = g_new0(ColumnTarget, count);
    for (size_t i = 0; i < count; i++) {
        if (!target_init(series, &series->targets[i], series->value_names->pdata[i],
                         series->value_columns[i], series->layout->header.names->line, error)) {
            return false;
        }
    }
    series->sheet = collection_add_sheet(series->collection, count);
    for (size_t i = 0; i < count; i++) {
        series->targets[i].track->sheet = series->sheet;
        series->targets[i].track->column = i;
    }
    return true;
}

TableSeries *table_series_new(const TableLayout *layout, NumberStyle *style, Collection *collection,
                              GError **error) {
    g_autoptr(TableSeries) series = g_new(TableSeries, 1);
    *series =
        (TableSeries){layout,
                      style,
                      collection,
                      .value_columns = g_new0(size_t, layout->columns.value_count),
                      .value_names = g_ptr_array_new_with_free_func(g_free),
                      .unit_column = NO_COLUMN,
                      .tracks = g_ptr_array_new(),
                      .buffer = g_string_new(NULL),
                      .has_units = layout->columns.has_units,
                      .groups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t column = 0, count = 0; column < layout->header.names->count; column++) {
        if (layout->columns.uses[column] == COLUMN_VALUE) {
            series->value_columns[count++] = column;
            g_ptr_array_add(series->value_names, distinct_name(series, column, taken));
        } else if (layout->columns.uses[column] == COLUMN_UNIT) {
            series->unit_column = column;
        }
    }
    return layout->columns.is_long || start_wide(series, error) ? g_steal_pointer(&series) : NULL;
}

void table_series_free(TableSeries *series) {
    if (series) {
        g_free(series->value_columns);
        g_ptr_array_unref(series->value_names);
        g_string_free(series->buffer, true);
        g_free(series->targets);
        g_ptr_array_unref(series->tracks);
        g_hash_table_unref(series->groups);
        g_free(series);
    }
}

/* Cells and headers may bring labels of their own: `parts` keeps those alive. */
typedef struct {
    GString *metric;
    GArray *labels;
    GPtrArray *parts;
} SeriesNaming;

static const char *take_labels(SeriesNaming *naming, const char *name) {
    SeriesInfo *part = series_info_new(name);
    g_ptr_array_add(naming->parts, part);
    g_array_append_vals(naming->labels, part->labels, (guint)part->label_count);
    return part->metric;
}

static void add_word(SeriesNaming *naming, const char *name, bool in_front) {
    const char *word = take_labels(naming, name);
    if (*word && naming->metric->len > 0) {
        g_string_insert_c(naming->metric, in_front ? 0 : -1, '_');
    }
    g_string_insert(naming->metric, in_front ? 0 : -1, word);
}

static char *long_name(const TableSeries *series, const CsvRow *row, const char *value_name) {
    g_autoptr(GString) metric = g_string_new(NULL);
    g_autoptr(GArray) labels = g_array_new(false, false, sizeof(Label));
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)series_info_free);
    SeriesNaming naming = {metric, labels, parts};
    for (size_t column = 0; column < series->layout->header.names->count; column++) {
        ColumnUse use = series->layout->columns.uses[column];
        const char *cell = csv_row_cell(row, column);
        Label label = {column_name(series, column), cell};
        if (use == COLUMN_METRIC || use == COLUMN_MEASUREMENT) {
            add_word(&naming, cell, use == COLUMN_MEASUREMENT);
        } else if (use == COLUMN_LABEL_SET) {
            g_autofree char *braced = g_strconcat("{", cell, "}", NULL);
            if (*take_labels(&naming, *cell == '{' ? cell : braced)) {
                g_array_append_val(labels, label);
            }
        } else if (use == COLUMN_LABEL && *cell) {
            label.key = *label.key ? label.key : "label";
            g_array_append_val(labels, label);
        }
    }
    if (metric->len == 0 ||
        !table_formats_list(series->layout->header.options, WORDS_VALUE, value_name)) {
        add_word(&naming, value_name, false);
    }
    return series_name_format(metric->str, (Label *)labels->data, labels->len);
}

static ColumnTarget *long_targets(TableSeries *series, const CsvRow *row) {
    GString *key = g_string_truncate(series->buffer, 0);
    for (size_t column = 0; column < series->layout->header.names->count; column++) {
        if (series->layout->columns.uses[column] > COLUMN_VALUE && column != series->unit_column) {
            g_string_append_c(g_string_append(key, csv_row_cell(row, column)), '\x1f');
        }
    }
    ColumnTarget *targets = g_hash_table_lookup(series->groups, key->str);
    if (!targets) {
        targets = g_new0(ColumnTarget, series->layout->columns.value_count);
        g_hash_table_insert(series->groups, g_strdup(key->str), targets);
    }
    return targets;
}

static bool read_value(TableSeries *series, const CsvRow *row, size_t column, ColumnTarget *target,
                       double *value, GError **error) {
    const char *cell = csv_row_cell(row, column);
    const char *unit = csv_row_cell(row, series->unit_column);
    if (!cell_is_missing(unit, strlen(unit)) && !cell_is_missing(cell, strlen(cell))) {
        g_string_append_c(g_string_assign(series->buffer, cell), ' ');
        cell = g_string_append(series->buffer, unit)->str;
    }
    if (!cell_read(cell, series->style, &target->history, value, error)) {
        g_autofree char *name = series_name_excerpt(column_name(series, column));
        g_prefix_error(error, "%s:%zu: in column \"%s\", ", series->style->input, row->line, name);
        return false;
    }
    series->has_units |= *target->history.suffix != '\0';
    return true;
}

/* A series begins with its first value, since many columns apply to only some of the rows. */
static bool add_long_row(TableSeries *series, TimeMs time, const CsvRow *row, GError **error) {
    ColumnTarget *targets = long_targets(series, row);
    for (size_t i = 0; i < series->layout->columns.value_count; i++) {
        size_t column = series->value_columns[i];
        const char *cell = csv_row_cell(row, column);
        if (cell_is_missing(cell, strlen(cell)) && isnan(cell_missing_value(cell, strlen(cell)))) {
            continue;
        }
        g_autofree char *name =
            targets[i].track ? NULL : long_name(series, row, series->value_names->pdata[i]);
        double value;
        if ((name && !target_init(series, &targets[i], name, column, row->line, error)) ||
            !read_value(series, row, column, &targets[i], &value, error)) {
            return false;
        }
        track_add(targets[i].track, time, value);
        series->sample_count++;
    }
    return true;
}

static bool add_wide_row(TableSeries *series, TimeMs time, const CsvRow *row, GError **error) {
    double *values = sheet_draft(series->sheet, 0);
    bool had_plain_rows = sheet_row_count(series->sheet) > series->rows_by_cell;
    for (size_t i = 0; i < series->layout->columns.value_count; i++) {
        ColumnTarget *target = &series->targets[i];
        target->history.has_bare |= had_plain_rows;
        target->history.has_whole |= had_plain_rows;
        if (!read_value(series, row, series->value_columns[i], target, &values[i], error)) {
            return false;
        }
    }
    sheet_append(series->sheet, time, values);
    series->rows_by_cell++;
    return true;
}

bool table_series_add_row(TableSeries *series, TimeMs time, const CsvRow *row, GError **error) {
    return series->sheet ? add_wide_row(series, time, row, error)
                         : add_long_row(series, time, row, error);
}

bool table_series_charge(TableSeries *series, size_t line, GError **error) {
    size_t before = series->charged;
    series->charged =
        series->sheet ? sheet_bytes(series->sheet) : series->sample_count * FOOTPRINT_OF_SAMPLE;
    if (!collection_charge(series->collection, series->charged - before, error)) {
        g_prefix_error(error, "%s:%zu: ", series->style->input, line);
        return false;
    }
    return true;
}

Sheet *table_series_plain_sheet(TableSeries *series) {
    bool is_mark_open = series->layout->columns.has_commas && series->style->mark == DECIMAL_AUTO;
    return series->has_units || is_mark_open ? NULL : series->sheet;
}

static bool only_changes_signs(const TableFormat *format) {
    for (guint i = 0; format->series && i < format->series->len; i++) {
        const SeriesRule *rule = format->series->pdata[i];
        if (rule->means || rule->has_unit || rule->reading != READING_POSITIVE) {
            return false;
        }
    }
    return true;
}

/* Spares most series of a wide table a pattern, which costs as much as reading 100 values. */
static bool starts_above_zero(const Track *track) {
    return track->sheet ? sheet_first_value(track->sheet, track->column) > 0
                        : track->samples && g_array_index(track->samples, Sample, 0).value > 0;
}

/* By the formats that hold for every plain table. */
static void describe(const TableSeries *series, Track *track, bool *is_first_mirrored) {
    g_auto(SeriesTraits) traits = {0};
    const TableFormat *format = NULL;
    for (size_t i = 0; (format = table_formats_at(series->layout->header.options, i)); i++) {
        if (!format->header && format->series &&
            !(only_changes_signs(format) && starts_above_zero(track))) {
            table_format_describe(format, track->info->name, &traits);
        }
    }
    track->info->means = name_intern(traits.rule.means);
    track->info->unit = traits.rule.has_unit ? traits.rule.unit : track->info->unit;
    track->counter_hint =
        traits.rule.reading == READING_COUNTER ? COUNTER_HINT_COUNTER : track->counter_hint;
    if (traits.rule.reading == READING_POSITIVE && track_make_positive(track) &&
        *is_first_mirrored) {
        g_autofree char *name = series_name_excerpt(track->info->name);
        notices_warn(series->style->notices,
                     "%s: \"%s\" is drawn below zero; it and its like are read as positive, also "
                     "by an SLO",
                     series->style->input, name);
        *is_first_mirrored = false;
    }
}

bool table_series_finish(TableSeries *series, const TimeColumn *times, GError **error) {
    if (series->sheet) {
        time_column_resolve(times, sheet_times(series->sheet), sheet_row_count(series->sheet),
                            sizeof(TimeMs));
        sheet_finish(series->sheet);
    }
    for (guint i = 0; i < series->tracks->len; i++) {
        Track *track = series->tracks->pdata[i];
        if (track->samples) {
            time_column_resolve(times, &g_array_index(track->samples, Sample, 0).time,
                                track->samples->len, sizeof(Sample));
        }
        track->is_zone_assumed = time_column_assumes_zone(times);
    }
    label_spellings_unify(series->tracks, false, series->collection, series->style->input,
                          series->style->notices);
    const ReadOptions *options = series->layout->header.options;
    if (!(options && options->step_ms) && !repeated_times_check(series->tracks, error)) {
        return false;
    }
    bool is_first_mirrored = true;
    for (guint i = 0; i < series->tracks->len; i++) {
        if (series->tracks->pdata[i]) {
            describe(series, series->tracks->pdata[i], &is_first_mirrored);
        }
    }
    return true;
}
