#include "report/added_time_report.h"

#include "base/quantity.h"
#include "base/text.h"
#include "store/added_time_record.h"

enum { BAR_COLUMNS = 10, FIGURE_COLUMNS = 9, MOST_PARTS = 3, MOST_HOPS = 8 };

/* Of a trace's duration. */
static const double LEAST_HOP = 0.1;

static char *seconds_format(double seconds) {
    return quantity_format(seconds, (Unit){DIMENSION_TIME, 1, false});
}

/* "in cart itself (GET /cart)". */
static char *place_format(const TimePart *part) {
    const char *caller = part->caller ? part->caller : "its caller";
    const char *callee = part->callee ? part->callee : "an unnamed peer";
    if (part->kind == WAIT_OWN) {
        return g_strdup_printf("in %s itself (%s)", callee, part->operation);
    }
    return part->kind == WAIT_GAP
               ? g_strdup_printf("between %s and %s (%s)", caller, callee, part->operation)
               : g_strdup_printf("in calls from %s to %s (%s)", caller, callee, part->operation);
}

static void figure_put(Page *page, Ink ink, const char *figure) {
    page_pad_to(page, page->column + FIGURE_COLUMNS - MIN(FIGURE_COLUMNS, text_width(figure)));
    page_put(page, ink, figure);
}

static void fitted_put(Page *page, Ink ink, const char *text) {
    g_autofree char *fitted = text_fit(text, MAX(page_room(page), FIGURE_COLUMNS), TEXT_CUT_END);
    page_put(page, ink, fitted);
}

static void part_write(Page *page, const TimePart *part, double whole) {
    g_autofree char *seconds = seconds_format(part->incident - part->baseline);
    g_autofree char *place = place_format(part);
    page_label(page, "");
    if (page->style.markdown) {
        page_write(page, INK_PLAIN, "%s %s", seconds, place);
    } else {
        for (int i = 0; i < BAR_COLUMNS; i++) {
            bool is_filled = (i + 0.5) * whole < BAR_COLUMNS * (part->incident - part->baseline);
            page_put(page, INK_FAINT, is_filled ? "█" : "·");
        }
        figure_put(page, INK_PLAIN, seconds);
        page_put(page, INK_PLAIN, "  ");
        fitted_put(page, INK_PLAIN, place);
    }
    page_end_line(page);
}

static void time_write(Page *page, const AddedTime *added) {
    const TimePart *first = &g_array_index(added->parts, TimePart, 0);
    double whole = added->incident - added->baseline;
    double largest = first->incident - first->baseline;
    g_autofree char *more = seconds_format(whole);
    g_autofree char *most = seconds_format(largest);
    g_autofree char *usual = seconds_format(added->baseline);
    g_autofree char *place = place_format(first);
    page_label(page, "Added time");
    page_write(page, INK_PLAIN, "%s %s usually takes %s. Of %s more per request, ",
               added->component, added->operation, usual, more);
    if (largest >= whole || g_str_equal(most, more)) {
        page_write(page, INK_STRONG, "all is %s", place);
    } else {
        page_write(page, INK_STRONG, "%s are %s", most, place);
    }
    page_end_line(page);
    for (guint i = 0; added->parts->len > 1 && i < MIN(added->parts->len, MOST_PARTS); i++) {
        part_write(page, &g_array_index(added->parts, TimePart, i), whole);
    }
}

static void failures_write(Page *page, const AddedTime *added) {
    static const Unit ratio = {DIMENSION_RATIO, 1, false};
    g_autofree char *now = quantity_format(added->incident_failures, ratio);
    g_autofree char *before = quantity_format(added->baseline_failures, ratio);
    page_label(page, "Failing");
    page_write(page, INK_PLAIN, "%s of %s %s, and usually %s", now, added->component,
               added->operation, before);
    page_end_line(page);
}

/* An id and a link stay whole, to be copied. */
static void trace_write(Page *page, const char *label, const ShownTrace *trace, bool with_log) {
    page_label(page, label);
    page_put(page, INK_PLAIN, trace->url && strstr(trace->url, trace->id) ? trace->url : trace->id);
    page_end_line(page);
    if (trace->log_line && with_log) {
        page_label(page, "");
        size_t width = MAX(page_room(page), FIGURE_COLUMNS);
        g_autoptr(GString) brief = g_string_new(trace->log_line);
        g_string_replace(brief, trace->id, "…", 0);
        g_autofree char *line = text_fit(brief->str, width, TEXT_CUT_MIDDLE);
        page_put(page, INK_FAINT, line);
        page_end_line(page);
    }
}

/* The healthy trace's first hop like it that is not yet taken; or NULL. */
static const ShownHop *counterpart_take(const ShownTrace *healthy, const ShownHop *hop,
                                        bool *taken) {
    for (guint i = 0; i < healthy->hops->len; i++) {
        const ShownHop *other = &g_array_index(healthy->hops, ShownHop, i);
        bool is_unanswered = isnan(hop->served_seconds) != isnan(other->served_seconds);
        if (!taken[i] && other->depth == hop->depth &&
            g_strcmp0(other->component, hop->component) == 0 &&
            (is_unanswered || g_str_equal(other->operation, hop->operation))) {
            taken[i] = true;
            return other;
        }
    }
    return NULL;
}

static void hop_write(Page *page, const ShownHop *hop, const ShownHop *other, bool has_healthy) {
    g_autofree char *seconds = seconds_format(hop->seconds);
    g_autofree char *usual =
        other ? seconds_format(other->seconds) : g_strdup(has_healthy ? "-" : "");
    g_autofree char *name = g_strdup_printf("%s %s%s", hop->component ? hop->component : "?",
                                            hop->operation, hop->failed ? ", failed" : "");
    page_label(page, "");
    if (page->style.markdown) {
        page_write(page, INK_PLAIN, "%s: %s%s%s", name, seconds, other ? "; healthy, " : "",
                   other ? usual : "");
    } else {
        figure_put(page, INK_PLAIN, seconds);
        figure_put(page, INK_FAINT, usual);
        page_pad_to(page, page->column + 2 + MIN(hop->depth, MOST_HOPS));
        fitted_put(page, hop->failed ? INK_ALARM : INK_PLAIN, name);
    }
    page_end_line(page);
}

static void hops_write(Page *page, const ShownTrace *bad, const ShownTrace *healthy,
                       const char *title) {
    if (!page->style.markdown) {
        page_label(page, "");
        figure_put(page, INK_FAINT, title);
        figure_put(page, INK_FAINT, healthy->id ? "healthy" : "");
        page_end_line(page);
    }
    bool taken[EXAMPLE_HOPS] = {0};
    double least = LEAST_HOP * g_array_index(bad->hops, ShownHop, 0).seconds;
    size_t shown = 0;
    for (guint i = 0; i < bad->hops->len && shown < MOST_HOPS; i++) {
        const ShownHop *hop = &g_array_index(bad->hops, ShownHop, i);
        const ShownHop *other = counterpart_take(healthy, hop, taken);
        if (hop->failed || hop->seconds >= least) {
            hop_write(page, hop, other, healthy->id != NULL);
            shown++;
        }
    }
}

void added_time_write_text(Page *page, const AddedTime *added) {
    if (!added) {
        return;
    }
    bool has_failed = added->bad.id && g_array_index(added->bad.hops, ShownHop, 0).failed;
    if (added->parts->len > 0) {
        time_write(page, added);
    }
    if (added->parts->len == 0 || has_failed) {
        failures_write(page, added);
    }
    if (added->bad.id) {
        trace_write(page, has_failed ? "Failed trace" : "Slow trace", &added->bad, true);
        if (added->healthy.id) {
            trace_write(page, "Healthy trace", &added->healthy, false);
        }
        hops_write(page, &added->bad, &added->healthy, has_failed ? "failed" : "slow");
    }
}

void added_time_write_json(JsonWriter *writer, const AddedTime *added) {
    if (added) {
        codec_write(writer, "added_time", added_time_describe, added);
    } else {
        json_write_string(writer, "added_time", NULL);
    }
}
