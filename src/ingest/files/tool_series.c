/* A table is planned once for each header, and a row's series are looked up once, by its naming
 * cells. So the patterns cost nothing per row. */
#include "ingest/files/tool_series.h"

#include <math.h>

#include "base/error.h"
#include "base/names.h"
#include "engine/series/label_secrets.h"
#include "ingest/files/label_spellings.h"
#include "ingest/files/repeated_times.h"
#include "ingest/files/request_rows.h"
#include "ingest/files/table_header.h"

/* Of one label of requests. More are mostly URLs with ids in them. */
enum { MOST_REQUEST_KINDS = 50 };
#define OTHER_KIND "(other)"

typedef enum {
    USE_NONE,
    USE_UNDECIDED, /* until it has a cell: a number, or text */
    USE_VALUE,
    USE_METRIC,
    USE_LABEL,
} ToolColumnUse;

typedef struct {
    ToolColumnUse use;
    const char *name;
    const char *default_cell;
    Label distinction; /* from another column of its name; or zeros */
    bool is_nameless;  /* its name says only that it holds the values */
} ToolColumn;

typedef struct {
    Track *track; /* NULL until it has a value */
    char *name;
    SeriesRule rule;
    CellHistory history;
    bool holds_text;
} ToolTarget;

typedef struct {
    ToolTable public;
    ToolColumn *columns;
    bool has_types;
    GArray *metric_columns; /* size_t, in the order of the name's parts */
    GArray *labels;         /* Label */
    GHashTable *groups; /* the naming cells -> a ToolTarget or NULL per column, and the count's */
} CurrentTable;

struct ToolSeries {
    const TableFormat *format;
    const TableFormat *inherited;
    NumberStyle *style;
    Collection *collection;
    GStringChunk *texts;
    GHashTable *tables;  /* all that a header says -> CurrentTable */
    GHashTable *owners;  /* a column's name -> the first column of values in its first table */
    GHashTable *kinds;   /* a label's key -> the set of its values */
    GHashTable *by_name; /* ToolTarget */
    GPtrArray *targets;  /* owns them, in order of appearance */
    GString *key;
    GArray *first_times; /* marks: one for each run of the tool */
    bool is_running;
    bool drops_first_values;
    size_t uncharged; /* bytes */
};

static void table_free(void *data) {
    CurrentTable *table = data;
    g_free(table->columns);
    g_array_unref(table->metric_columns);
    g_array_unref(table->labels);
    g_hash_table_unref(table->groups);
    g_free(table);
}

static void target_free(void *data) {
    g_free(((ToolTarget *)data)->name);
    g_free(data);
}

ToolSeries *tool_series_new(const TableFormat *format, const TableFormat *inherited,
                            NumberStyle *style, Collection *collection) {
    ToolSeries *series = g_new(ToolSeries, 1);
    *series =
        (ToolSeries){format,
                     inherited,
                     style,
                     collection,
                     .texts = g_string_chunk_new(4096),
                     .tables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, table_free),
                     .owners = g_hash_table_new(g_str_hash, g_str_equal),
                     .kinds = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
                                                    (GDestroyNotify)g_hash_table_unref),
                     .by_name = g_hash_table_new(g_str_hash, g_str_equal),
                     .targets = g_ptr_array_new_with_free_func(target_free),
                     .key = g_string_new(NULL),
                     .first_times = g_array_new(false, false, sizeof(TimeMs))};
    return series;
}

void tool_series_free(ToolSeries *series) {
    g_hash_table_unref(series->tables);
    g_hash_table_unref(series->owners);
    g_hash_table_unref(series->kinds);
    g_hash_table_unref(series->by_name);
    g_ptr_array_unref(series->targets);
    g_string_chunk_free(series->texts);
    g_string_free(series->key, true);
    g_array_unref(series->first_times);
    g_free(series);
}

static const char *keep(const ToolSeries *series, const char *text) {
    return g_string_chunk_insert_const(series->texts, text);
}

static ToolColumnUse use_of(const TableFormat *format, const char *name, const char *type,
                            bool has_value) {
    bool is_text = patterns_match(format->label_types, type);
    if (patterns_match(format->metric, name)) {
        return USE_METRIC;
    }
    if (patterns_match(format->labels, name)) {
        return USE_LABEL;
    }
    if (patterns_match(format->value, name)) {
        return is_text ? USE_NONE : USE_VALUE;
    }
    if (!*name || patterns_match(format->ignore, name) || patterns_match(format->time, name)) {
        return USE_NONE;
    }
    if (has_value || is_text) {
        return format->text_is_label ? USE_LABEL : USE_NONE;
    }
    return USE_UNDECIDED;
}

/* One name in two kinds of table is two series, as sar's retrans/s is of NFS and of TCP. */
static void tell_apart(ToolSeries *series, CurrentTable *table) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    const char *first = NULL;
    for (size_t i = 0; i < table->public.width; i++) {
        ToolColumn *column = &table->columns[i];
        if (column->use != USE_VALUE && column->use != USE_UNDECIDED) {
            continue;
        }
        first = first ? first : column->name;
        const char *owner = g_hash_table_lookup(series->owners, column->name);
        if (!g_hash_table_add(seen, (char *)column->name)) {
            g_autofree char *position = g_strdup_printf("%zu", i + 1);
            column->distinction = (Label){"column", keep(series, position)};
        } else if (!owner) {
            g_hash_table_insert(series->owners, (char *)column->name, (char *)first);
        } else if (owner != first && !series->format->metric) {
            column->distinction = (Label){"table", first};
        }
    }
}

static CurrentTable *table_new(ToolSeries *series, ToolHeader header) {
    const TableFormat *format = series->format;
    size_t width = header.names->count;
    CurrentTable *table = g_new(CurrentTable, 1);
    *table = (CurrentTable){{width, NO_COLUMN, {0}, false},
                            g_new0(ToolColumn, width),
                            false,
                            g_array_new(false, false, sizeof(size_t)),
                            g_array_new(false, false, sizeof(Label)),
                            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    bool has_value = false;
    for (size_t i = width; i-- > 0;) {
        table->columns[i].is_nameless = patterns_match(format->value, header.names->cells[i]);
        has_value |= table->columns[i].is_nameless;
        if (patterns_match(format->time, header.names->cells[i])) {
            table->public.time_column = i;
        }
    }
    for (size_t i = 0; i < width; i++) {
        ToolColumn *column = &table->columns[i];
        column->name = keep(series, header.names->cells[i]);
        column->use = use_of(format, column->name,
                             header.types ? csv_row_cell(header.types, i) : "", has_value);
        column->default_cell =
            keep(series, header.defaults && *column->name ? csv_row_cell(header.defaults, i) : "");
    }
    for (guint part = 0; format->metric && part < format->metric->len; part++) {
        for (size_t i = 0; i < width; i++) {
            if (g_regex_match(format->metric->pdata[part], table->columns[i].name, 0, NULL)) {
                g_array_append_val(table->metric_columns, i);
            }
        }
    }
    for (guint i = 0; i < header.labels->len; i += 2) {
        Label label = {keep(series, header.labels->pdata[i]),
                       keep(series, header.labels->pdata[i + 1])};
        g_array_append_val(table->labels, label);
    }
    table->public.ends_in_label = table->columns[width - 1].use == USE_LABEL;
    table->has_types = header.types != NULL;
    tell_apart(series, table);
    series->uncharged += width * sizeof(ToolColumn) + 2 * series->key->len;
    return table;
}

static void key_add(GString *key, const char *const *cells, size_t count) {
    for (size_t i = 0; i < count; i++) {
        g_string_append_c(g_string_append(key, cells[i]), '\x1f');
    }
    g_string_append_c(key, '\n');
}

/* The column of times is left out, as it may be named after its zone or its first time. */
ToolTable *tool_series_table(ToolSeries *series, ToolHeader header) {
    GString *key = g_string_truncate(series->key, 0);
    for (size_t i = 0; i < header.names->count; i++) {
        key_add(key, header.names->cells + i,
                !patterns_match(series->format->time, header.names->cells[i]));
    }
    key_add(key, header.types ? header.types->cells : NULL, header.types ? header.types->count : 0);
    key_add(key, header.defaults ? header.defaults->cells : NULL,
            header.defaults ? header.defaults->count : 0);
    key_add(key, (const char *const *)header.labels->pdata, header.labels->len);
    CurrentTable *table = g_hash_table_lookup(series->tables, key->str);
    if (!table) {
        table = table_new(series, header);
        g_hash_table_insert(series->tables, g_strdup(key->str), table);
    }
    return &table->public;
}

static const char *cell_of(const CurrentTable *table, const CsvRow *row, size_t column) {
    const char *cell = csv_row_cell(row, column);
    return *cell ? cell : table->columns[column].default_cell;
}

static const char *label_of(ToolSeries *series, const CurrentTable *table, const CsvRow *row,
                            size_t column) {
    const char *cell = cell_of(table, row, column);
    if (!series->format->per_request || !*cell) {
        return cell;
    }
    const char *key = table->columns[column].name;
    GHashTable *known = g_hash_table_lookup(series->kinds, key);
    if (!known) {
        known = g_hash_table_new(g_str_hash, g_str_equal);
        g_hash_table_insert(series->kinds, (char *)key, known);
    }
    if (g_hash_table_contains(known, cell)) {
        return cell;
    }
    if (g_hash_table_size(known) < MOST_REQUEST_KINDS) {
        g_hash_table_add(known, (char *)keep(series, cell));
        return cell;
    }
    if (g_hash_table_add(known, OTHER_KIND)) {
        notices_warn(
            series->style->notices,
            "%s: requests have more than %d values of \"%s\"; the rest count as " OTHER_KIND,
            series->style->input, MOST_REQUEST_KINDS, key);
    }
    return OTHER_KIND;
}

/* `column` is NULL for the count of rows. */
static char *metric_of(const ToolSeries *series, const CurrentTable *table, const CsvRow *row,
                       const ToolColumn *column) {
    GString *metric = g_string_new(NULL);
    for (guint i = 0; i < table->metric_columns->len; i++) {
        const char *part = cell_of(table, row, g_array_index(table->metric_columns, size_t, i));
        g_string_append(g_string_append(metric, metric->len > 0 && *part ? "_" : ""), part);
    }
    if (metric->len == 0 || !column || !column->is_nameless) {
        g_string_append(g_string_append(metric, metric->len > 0 ? "_" : ""),
                        column ? column->name : series->format->count);
    }
    return g_string_free(metric, false);
}

static ToolTarget *target_find(ToolSeries *series, const CurrentTable *table, const CsvRow *row,
                               const ToolColumn *column) {
    g_autofree char *metric = metric_of(series, table, row, column);
    g_auto(SeriesTraits) traits = {0};
    table_format_describe(series->format, metric, &traits);
    table_format_describe(series->inherited, metric, &traits);
    g_autoptr(GArray) labels = g_array_copy(table->labels);
    for (size_t i = 0; i < table->public.width; i++) {
        const char *cell =
            table->columns[i].use == USE_LABEL ? label_of(series, table, row, i) : "";
        g_autofree char *folded = *cell ? spelling_key(cell) : NULL;
        if (folded && !patterns_match(series->format->totals, folded)) {
            g_array_append_vals(labels, &(Label){table->columns[i].name, cell}, 1);
        }
    }
    for (guint i = 0; traits.labels && i < traits.labels->len; i += 2) {
        g_array_append_vals(labels, &(Label){traits.labels->pdata[i], traits.labels->pdata[i + 1]},
                            1);
    }
    if (column && column->distinction.key) {
        g_array_append_val(labels, column->distinction);
    }
    g_autofree char *name = series_name_format(traits.rule.name ? traits.rule.name : metric,
                                               (const Label *)labels->data, labels->len);
    ToolTarget *target = g_hash_table_lookup(series->by_name, name);
    if (!target) {
        target = g_new(ToolTarget, 1);
        *target = (ToolTarget){.name = g_steal_pointer(&name), .rule = traits.rule};
        target->rule.name = NULL;
        target->rule.means = (char *)name_intern(traits.rule.means);
        target->rule.reading = column ? traits.rule.reading : READING_RATE;
        g_ptr_array_add(series->targets, target);
        g_hash_table_insert(series->by_name, target->name, target);
        series->uncharged += sizeof *target + strlen(target->name);
    }
    return target;
}

static bool target_open(ToolSeries *series, ToolTarget *target, GError **error) {
    target->track =
        collection_add_track(series->collection, target->name, series->style->input, error);
    if (target->track) {
        SeriesInfo *info = target->track->info;
        info->means = target->rule.means;
        info->unit = target->rule.has_unit ? target->rule.unit : info->unit;
        target->history.unit = &info->unit;
        target->track->counter_hint = target->rule.reading == READING_COUNTER ? COUNTER_HINT_COUNTER
                                      : target->rule.has_unit                 ? COUNTER_HINT_GAUGE
                                                              : COUNTER_HINT_UNKNOWN;
    }
    return target->track != NULL;
}

/* A series begins with its first value. One since the machine's start says nothing of its time. */
static bool target_add(ToolSeries *series, ToolTarget *target, TimeMs time, const char *cell,
                       GError **error) {
    if (target->rule.since_boot &&
        time == g_array_index(series->first_times, TimeMs, series->first_times->len - 1)) {
        series->drops_first_values = true;
        return true;
    }
    double value = NAN;
    return (target->track || target_open(series, target, error)) &&
           cell_read(cell, series->style, &target->history, &value, error) &&
           ((value == 0 && target->rule.zero_is_missing) ||
            (value < 0 && target->rule.reading == READING_NONNEGATIVE) ||
            collection_add_sample(series->collection, target->track, (Sample){time, value}, error));
}

static bool has_digit(const char *cell) {
    g_autofree char *folded = spelling_key(cell);
    return strpbrk(folded, G_CSET_DIGITS) != NULL;
}

/* Without the row of types, only a metric's first value says whether it holds text. */
static bool is_text_metric(const ToolSeries *series, const CurrentTable *table, ToolTarget *target,
                           const char *cell) {
    if (series->format->label_types && !table->has_types && !target->track && !target->holds_text &&
        cell_classify(cell, NULL) == CELL_TEXT) {
        g_autofree char *name = series_name_excerpt(target->name);
        notices_warn(series->style->notices, "%s: \"%s\" is skipped, since it holds text",
                     series->style->input, name);
        target->holds_text = true;
    }
    return target->holds_text;
}

/* Text with a digit in it is more likely a mistyped number, for the reader to point at. */
static ToolColumnUse use_by_cell(const ToolSeries *series, const ToolColumn *column,
                                 const char *cell) {
    CellKind kind = cell_classify(cell, NULL);
    if (kind == CELL_MISSING && isnan(cell_missing_value(cell, strlen(cell)))) {
        return USE_UNDECIDED;
    }
    if (kind == CELL_TEXT && series->format->text_is_label) {
        return USE_LABEL;
    }
    if (kind != CELL_TEXT || has_digit(cell)) {
        return USE_VALUE;
    }
    g_autofree char *name = series_name_excerpt(column->name);
    notices_warn(series->style->notices, "%s: column \"%s\" is skipped, since it holds text",
                 series->style->input, name);
    return USE_NONE;
}

static ToolTarget **row_targets(ToolSeries *series, CurrentTable *table, const CsvRow *row) {
    GString *key = g_string_truncate(series->key, 0);
    for (size_t i = 0; i < table->public.width; i++) {
        ToolColumn *column = &table->columns[i];
        if (column->use == USE_UNDECIDED) {
            column->use = use_by_cell(series, column, cell_of(table, row, i));
        }
        if (column->use == USE_LABEL || column->use == USE_METRIC) {
            g_string_append(key, column->use == USE_LABEL ? label_of(series, table, row, i)
                                                          : cell_of(table, row, i));
            g_string_append_c(key, '\x1f');
        }
    }
    ToolTarget **targets = g_hash_table_lookup(table->groups, key->str);
    if (!targets) {
        targets = g_new0(ToolTarget *, table->public.width + 1);
        g_hash_table_insert(table->groups, g_strdup(key->str), targets);
        series->uncharged += key->len + table->public.width * sizeof(void *);
    }
    return targets;
}

static bool row_add(ToolSeries *series, CurrentTable *table, TimeMs time, const CsvRow *row,
                    GError **error) {
    size_t width = table->public.width;
    for (size_t i = width; i < row->count && table->columns[width - 1].use != USE_NONE; i++) {
        if (*row->cells[i]) {
            return cell_fail(row->cells[i], "is past the last column that the header names", error);
        }
    }
    ToolTarget **targets = row_targets(series, table, row);
    if (series->format->count) {
        targets[width] = targets[width] ? targets[width] : target_find(series, table, row, NULL);
        if (!target_add(series, targets[width], time, "1", error)) {
            return false;
        }
    }
    for (size_t i = 0; i < width; i++) {
        const ToolColumn *column = &table->columns[i];
        const char *cell = cell_of(table, row, i);
        if (column->use != USE_VALUE || (cell_is_missing(cell, strlen(cell)) &&
                                         isnan(cell_missing_value(cell, strlen(cell))))) {
            continue;
        }
        targets[i] = targets[i] ? targets[i] : target_find(series, table, row, column);
        if (!is_text_metric(series, table, targets[i], cell) &&
            !target_add(series, targets[i], time, cell, error)) {
            g_autofree char *name = series_name_excerpt(column->name);
            g_prefix_error(error, "in column \"%s\", ", name);
            return false;
        }
    }
    size_t bytes = series->uncharged;
    series->uncharged = 0;
    return collection_charge(series->collection, bytes, error);
}

void tool_series_restart(ToolSeries *series) {
    series->is_running = false;
}

bool tool_series_add_row(ToolSeries *series, ToolTable *table, TimeMs time, const CsvRow *row,
                         GError **error) {
    g_array_append_vals(series->first_times, &time, !series->is_running);
    series->is_running = true;
    bool ok = row_add(series, (CurrentTable *)table, time, row, error);
    if (!ok) {
        g_prefix_error(error, "%s:%zu: ", series->style->input, row->line);
    }
    return ok;
}

/* Returns the track of each target, or NULL. */
static GPtrArray *tracks_settle(ToolSeries *series, const TimeColumn *times) {
    GPtrArray *tracks = g_ptr_array_new();
    for (guint i = 0; i < series->targets->len; i++) {
        Track *track = ((const ToolTarget *)series->targets->pdata[i])->track;
        g_ptr_array_add(tracks, track && track->samples ? track : NULL);
        if (track && track->samples) {
            time_column_resolve(times, &g_array_index(track->samples, Sample, 0).time,
                                track->samples->len, sizeof(Sample));
            track->is_zone_assumed = time_column_assumes_zone(times);
        }
    }
    label_spellings_unify(tracks, series->format->per_request, series->collection,
                          series->style->input, series->style->notices);
    return tracks;
}

bool tool_series_finish(ToolSeries *series, const TimeColumn *times, TimeMs step_ms,
                        GError **error) {
    for (guint i = 0; series->drops_first_values && i < series->first_times->len; i++) {
        TimeMs *first = &g_array_index(series->first_times, TimeMs, i);
        time_column_resolve(times, first, 1, sizeof *first);
        collection_add_empty_time(series->collection, *first);
    }
    g_autoptr(GPtrArray) tracks = tracks_settle(series, times);
    g_autoptr(GArray) requests = g_array_new(false, false, sizeof(RequestSeries));
    for (guint i = 0; i < tracks->len; i++) {
        RequestSeries read = {tracks->pdata[i],
                              ((const ToolTarget *)series->targets->pdata[i])->rule.reading};
        if (read.track && read.reading == READING_POSITIVE) {
            track_make_positive(read.track);
        }
        g_array_append_vals(requests, &read, read.track != NULL);
    }
    return series->format->per_request
               ? request_rows_summarise(requests, step_ms, series->collection, error)
               : step_ms || repeated_times_check(tracks, error);
}
