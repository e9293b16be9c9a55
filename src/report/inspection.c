#include "report/inspection.h"

#include <math.h>

#include "base/quantity.h"
#include "base/statistics.h"
#include "base/time_text.h"
#include "report/figures.h"
#include "report/grid.h"
#include "report/json_fields.h"

typedef struct {
    size_t missing; /* epochs */
    size_t gaps;    /* runs of them */
    double median;
} GapSummary;

/* `values` is room for every epoch. */
static GapSummary presence_of(const Frame *frame, size_t series, float *values) {
    size_t count = frame_epoch_count(frame);
    frame_read_series(frame, series, 0, count, values);
    GapSummary presence = {0};
    for (size_t epoch = 0; epoch < count; epoch++) {
        presence.gaps += isnan(values[epoch]) && (epoch == 0 || !isnan(values[epoch - 1]));
    }
    presence.missing = count - statistics_drop_missing(values, count);
    presence.median = statistics_median(values, count - presence.missing);
    return presence;
}

static const char *part_of(const Meaning *meaning) {
    return meaning->role == ROLE_RESOURCE || meaning->role == ROLE_HOST ? part_name(meaning->part)
                                                                        : NULL;
}

static char *gaps_format(GapSummary presence, const Frame *frame) {
    if (presence.gaps == 0) {
        return g_strdup("-");
    }
    g_autofree char *length = duration_format((TimeMs)presence.missing * frame_step(frame));
    return g_strdup_printf("%zu (%s)", presence.gaps, length);
}

static void add_row(Grid *grid, const Observations *observations, size_t series, float *values) {
    const SeriesInfo *info = frame_series(observations->frame, series);
    const Meaning *meaning = &observations->meanings[series];
    const char *part = part_of(meaning);
    GapSummary presence = presence_of(observations->frame, series, values);
    g_autofree char *unit = unit_symbol(info->unit);
    grid_add(grid, INK_STRONG, "%s%s", meaning->component,
             meaning->component_overridden ? "*" : "");
    grid_add(grid, meaning->role == ROLE_OTHER ? INK_FAINT : INK_PLAIN, "%s%s%s%s",
             role_name(meaning->role), part ? ", " : "", part ? part : "",
             meaning->role_overridden ? "*" : "");
    grid_add(grid, INK_PLAIN, "%s", series_kind_name(info->kind));
    grid_add(grid, INK_PLAIN, "%s", *unit ? unit : "-");
    grid_take(grid, INK_PLAIN, quantity_format(presence.median, info->unit));
    grid_take(grid, INK_PLAIN, gaps_format(presence, observations->frame));
    grid_add(grid, INK_PLAIN, "%s", info->name);
}

static int compare_components(const void *a, const void *b, void *data) {
    const Meaning *meanings = data;
    return strcmp(meanings[*(const size_t *)a].component, meanings[*(const size_t *)b].component);
}

static void write_overview(Page *page, const Frame *frame, size_t component_count) {
    g_autofree char *components = count_format(component_count, "component");
    g_autofree char *epochs = count_format(frame_epoch_count(frame), "epoch");
    g_autofree char *step = duration_format(frame_step(frame));
    g_autofree char *span = page_format_range(page, frame_span(frame));
    page_write(page, INK_STRONG, "%zu series of %s", frame_series_count(frame), components);
    page_write(page, INK_PLAIN, "; %s of %s, %s", epochs, step, span);
    page_end_line(page);
    page_end_line(page);
}

static void write_calls(Page *page, const Topology *calls) {
    static const GridColumn columns[] = {{"CALLER", COLUMN_LEFT}, {"CALLEE", COLUMN_LEFT}};
    g_autoptr(Grid) grid = grid_new(columns, G_N_ELEMENTS(columns));
    for (size_t i = 0; i < topology_call_count(calls); i++) {
        grid_add(grid, INK_PLAIN, "%s", topology_call(calls, i).caller);
        grid_add(grid, INK_PLAIN, "%s", topology_call(calls, i).callee);
    }
    if (topology_call_count(calls) > 0) {
        page_end_line(page);
        grid_write(grid, page);
    }
}

static void write_advice(Page *page) {
    static const char *const lines[] = {
        "",
        "To correct a guess, say so in culprit.yaml; what it sets is marked * above.",
        "  series:",
        "    - {match: \"pg_*\", component: db, role: resource, part: disk}",
        "  counters: [jobs_done]    # also gauges: and ignore:",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        page_put(page, INK_FAINT, lines[i]);
        page_end_line(page);
    }
}

static void write_formats(Page *page, const Notices *notices) {
    const InputFormat *noted = NULL;
    for (size_t i = 0; (noted = notices_input_format(notices, i)); i++) {
        page_write(page, INK_FAINT, "%s was read as %s", noted->input, noted->format);
        page_end_line(page);
    }
}

void inspection_write_text(Page *page, const Observations *observations, const Notices *notices) {
    /* Names are never cut, as they are here to be copied into an SLO or a pattern. They come last,
     * where a long one pushes nothing aside. */
    static const GridColumn columns[] = {
        {"COMPONENT", COLUMN_LEFT}, {"ROLE", COLUMN_LEFT},    {"KIND", COLUMN_LEFT},
        {"UNIT", COLUMN_LEFT},      {"MEDIAN", COLUMN_RIGHT}, {"GAPS", COLUMN_LEFT},
        {"SERIES", COLUMN_LEFT},
    };
    size_t count = frame_series_count(observations->frame);
    g_autofree size_t *order = g_new(size_t, count);
    for (size_t series = 0; series < count; series++) {
        order[series] = series;
    }
    g_qsort_with_data(order, (int)count, sizeof *order, compare_components, observations->meanings);

    g_autoptr(Grid) grid = grid_new(columns, G_N_ELEMENTS(columns));
    g_autofree float *values = g_new(float, frame_epoch_count(observations->frame));
    size_t components = 0;
    for (size_t i = 0; i < count; i++) {
        components +=
            i == 0 || compare_components(&order[i - 1], &order[i], observations->meanings);
        add_row(grid, observations, order[i], values);
    }
    write_formats(page, notices);
    write_overview(page, observations->frame, components);
    grid_write(grid, page);
    write_calls(page, observations->calls);
    if (observations->left_out > 0) {
        page_end_line(page);
        page_write(page, INK_FAINT,
                   "The exporters' profiles leave out %zu series, or only divide by them. To keep "
                   "one, give it a role.",
                   observations->left_out);
        page_end_line(page);
    }
    write_advice(page);
}

static void write_series(JsonWriter *writer, const Observations *observations, size_t series,
                         float *values) {
    const SeriesInfo *info = frame_series(observations->frame, series);
    const Meaning *meaning = &observations->meanings[series];
    GapSummary presence = presence_of(observations->frame, series, values);
    json_begin_object(writer, NULL);
    json_write_string(writer, "name", info->name);
    json_write_string(writer, "input", info->input);
    json_write_string(writer, "component", meaning->component);
    json_write_string(writer, "replica", meaning->replica);
    json_write_string(writer, "caller", meaning->caller);
    json_write_string(writer, "callee", meaning->callee);
    json_write_string(writer, "role", role_name(meaning->role));
    json_write_string(writer, "part", part_of(meaning));
    json_write_string(writer, "worse", worse_name(meaning->worse));
    json_write_string(writer, "kind", series_kind_name(info->kind));
    json_write_unit(writer, info->unit);
    json_write_float(writer, "median", (float)presence.median);
    json_write_integer(writer, "gaps", (int64_t)presence.gaps);
    json_write_integer(writer, "missing_epochs", (int64_t)presence.missing);
    json_end_object(writer);
}

char *inspection_json(const Observations *observations, const Notices *notices) {
    const Frame *frame = observations->frame;
    g_autofree float *values = g_new(float, frame_epoch_count(frame));
    JsonWriter *writer = json_writer_new();
    json_begin_object(writer, NULL);
    json_write_range(writer, frame_span(frame));
    json_write_number(writer, "step_seconds", (double)frame_step(frame) / SECOND_MS);
    json_write_integer(writer, "epochs", (int64_t)frame_epoch_count(frame));
    json_begin_array(writer, "series");
    for (size_t series = 0; series < frame_series_count(frame); series++) {
        write_series(writer, observations, series, values);
    }
    json_end_array(writer);
    json_begin_array(writer, "formats");
    const InputFormat *noted = NULL;
    for (size_t i = 0; (noted = notices_input_format(notices, i)); i++) {
        json_begin_object(writer, NULL);
        json_write_string(writer, "input", noted->input);
        json_write_string(writer, "format", noted->format);
        json_end_object(writer);
    }
    json_end_array(writer);
    json_begin_array(writer, "calls");
    for (size_t i = 0; i < topology_call_count(observations->calls); i++) {
        json_begin_object(writer, NULL);
        json_write_string(writer, "caller", topology_call(observations->calls, i).caller);
        json_write_string(writer, "callee", topology_call(observations->calls, i).callee);
        json_end_object(writer);
    }
    json_end_array(writer);
    json_write_integer(writer, "left_out", (int64_t)observations->left_out);
    json_write_warnings(writer, notices);
    json_end_object(writer);
    return json_writer_finish(writer);
}
