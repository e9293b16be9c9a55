/* A symptom takes one row where all fit the page. Otherwise its name has a line to itself, since
 * a long name cut to the room beside its figures no longer says what was measured. */
#include "report/evidence_text.h"

#include "base/quantity.h"
#include "base/text.h"
#include "base/time_text.h"
#include "engine/diagnosis/diagnosis.h"
#include "report/figures.h"
#include "report/grid.h"

enum { MOST_ROWS = 6, MOST_QUERIES = 3, MOST_STACKED = 4 };

#define ATTRIBUTED_MARK "*"
#define REMEMBERED_MARK "+"

static char *trend_of(const Symptom *symptom) {
    g_autofree char *line = sparkline_format(symptom->trend, SYMPTOM_TREND_POINTS);
    const char *mark = symptom->learned_on   ? " " REMEMBERED_MARK
                       : symptom->attributed ? " " ATTRIBUTED_MARK
                                             : "";
    return g_strconcat(line, mark, NULL);
}

static Grid *rows_new(const Symptom *symptoms, size_t count) {
    static const GridColumn columns[] = {
        {NULL, COLUMN_LEFT}, {NULL, COLUMN_RIGHT}, {NULL, COLUMN_LEFT}, {NULL, COLUMN_LEFT}};
    Grid *grid = grid_new(columns, G_N_ELEMENTS(columns));
    for (const Symptom *symptom = symptoms; symptom < symptoms + count; symptom++) {
        g_autofree char *before = quantity_format(symptom->baseline, symptom->unit);
        grid_take(grid, INK_PLAIN, symptom_title(symptom));
        grid_add(grid, INK_PLAIN, "%s  ->", before);
        grid_take(grid, INK_STRONG, quantity_format(symptom->incident, symptom->unit));
        grid_take(grid, INK_PLAIN, trend_of(symptom));
    }
    return grid;
}

static void write_stacked(Page *page, const Symptom *symptom) {
    g_autofree char *title = symptom_title(symptom);
    g_autofree char *trend = trend_of(symptom);
    g_autofree char *before = quantity_format(symptom->baseline, symptom->unit);
    g_autofree char *during = quantity_format(symptom->incident, symptom->unit);
    page_label(page, "");
    /* A series' name ends in what tells it from others, and a log message starts with it. */
    g_autofree char *fitted =
        text_fit(title, page_room(page), symptom->message ? TEXT_CUT_END : TEXT_CUT_MIDDLE);
    page_put(page, INK_PLAIN, fitted);
    page_end_line(page);
    page_label(page, "");
    page_write(page, INK_PLAIN, "  %s  %s ->", trend, before);
    page_write(page, INK_STRONG, " %s", during);
    page_end_line(page);
}

static void write_notes(Page *page, const Symptom *symptoms, size_t count) {
    bool attributed = false;
    const char *learned_on = NULL;
    const Symptom *logged = NULL;
    for (const Symptom *symptom = symptoms; symptom < symptoms + count; symptom++) {
        attributed |= symptom->attributed && !symptom->learned_on;
        learned_on = learned_on ? learned_on : symptom->learned_on;
        logged = logged || !symptom->example ? logged : symptom;
    }
    if (attributed) {
        page_label(page, "");
        page_write(page, INK_FAINT, ATTRIBUTED_MARK " attributed by a model of this incident");
        page_end_line(page);
    }
    if (learned_on) {
        page_label(page, "");
        page_write(page, INK_FAINT,
                   REMEMBERED_MARK " attributed by a model of earlier incidents on %s", learned_on);
        page_end_line(page);
    }
    if (logged) {
        page_label(page, "Log line");
        g_autofree char *line =
            log_record_format(logged->example, logged->message, page_room(page));
        page_put(page, INK_PLAIN, line);
        page_end_line(page);
    }
    if (logged && logged->first_seen) {
        g_autofree char *time =
            instant_format_in(logged->first_seen, page->style.zone, "%Y-%m-%d %H:%M:%S %Z");
        page_label(page, "");
        page_write(page, INK_FAINT, "first seen %s", time);
        page_end_line(page);
    }
}

/* Never wrapped, so that they can be pasted. Markdown has its own place for them. */
static void write_queries(Page *page, const Symptom *symptoms, size_t count) {
    const char *label = "PromQL";
    for (size_t i = 0; i < count && !page->style.markdown; i++) {
        if (symptoms[i].query) {
            page_label(page, label);
            page_put(page, INK_FAINT, symptoms[i].query);
            page_end_line(page);
            label = "";
        }
    }
}

void evidence_write_text(Page *page, const GArray *symptoms) {
    const Symptom *first = &g_array_index(symptoms, Symptom, 0);
    size_t shown = MIN(symptoms->len, MOST_ROWS);
    g_autoptr(Grid) rows = rows_new(first, shown);
    if (grid_width(rows) <= page_room(page)) {
        grid_write(rows, page);
    } else {
        shown = MIN(shown, MOST_STACKED);
        for (size_t i = 0; i < shown; i++) {
            write_stacked(page, &first[i]);
        }
    }
    write_notes(page, first, shown);
    write_queries(page, first, MIN(shown, MOST_QUERIES));
}
