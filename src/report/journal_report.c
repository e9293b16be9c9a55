#include "report/journal_report.h"

#include "base/quantity.h"
#include "base/time_text.h"
#include "ingest/prometheus/api.h"
#include "report/json_fields.h"

static size_t points_of(const JournalEntry *entry) {
    TimeMs steps = entry->step_ms ? (entry->range.end - entry->range.start) / entry->step_ms : 0;
    return entry->series_returned * (size_t)steps;
}

static void write_entry(Page *page, const JournalEntry *entry) {
    g_autofree char *range = page_format_range(page, entry->range);
    g_autofree char *step = duration_format(entry->step_ms);
    g_autofree char *points = quantity_format((double)points_of(entry), UNIT_NONE);
    g_autofree char *size =
        !entry->step_ms ? g_strdup("logs, page by page")
        : !entry->series_read
            ? g_strdup_printf("every %s: for an SLO", step)
            : g_strdup_printf("every %s: reads %zu series, returns %zu, %s samples", step,
                              entry->series_read, entry->series_returned, points);
    g_autofree char *comment = g_strdup_printf("# %s, %s", range, size);
    page_put(page, INK_FAINT, comment);
    page_end_line(page);
    page_put(page, INK_PLAIN, entry->query);
    page_end_line(page);
}

void journal_write_text(Page *page, const GArray *journal) {
    size_t planned = 0;
    size_t points = 0;
    for (guint i = 0; i < journal->len; i++) {
        const JournalEntry *entry = &g_array_index(journal, JournalEntry, i);
        if (!entry->is_sent) {
            write_entry(page, entry);
            planned++;
            points += points_of(entry);
        }
    }
    g_autofree char *total = quantity_format((double)points, UNIT_NONE);
    if (planned > 0) {
        page_end_line(page);
        page_write(page, INK_STRONG, "%zu %s would return about %s samples.", planned,
                   planned == 1 ? "query" : "queries", total);
    } else {
        page_write(page, INK_STRONG, "No SLO broke, so no evidence would be fetched.");
    }
    page_write(page, INK_PLAIN, " It took %zu requests to find that out.", journal->len - planned);
    page_end_line(page);
}

char *journal_json(const GArray *journal, const Notices *notices) {
    JsonWriter *writer = json_writer_new();
    json_begin_object(writer, NULL);
    json_begin_array(writer, "requests");
    for (guint i = 0; i < journal->len; i++) {
        const JournalEntry *entry = &g_array_index(journal, JournalEntry, i);
        json_begin_object(writer, NULL);
        json_write_bool(writer, "sent", entry->is_sent);
        json_write_string(writer, "path", entry->path);
        json_write_string(writer, "form", entry->form);
        json_write_string(writer, "query", entry->query);
        json_write_range(writer, entry->range);
        json_write_number(writer, "step_seconds", (double)entry->step_ms / SECOND_MS);
        json_write_integer(writer, "series_read", (int64_t)entry->series_read);
        json_write_integer(writer, "series_returned", (int64_t)entry->series_returned);
        json_write_integer(writer, "samples", (int64_t)points_of(entry));
        json_end_object(writer);
    }
    json_end_array(writer);
    json_write_warnings(writer, notices);
    json_end_object(writer);
    return json_writer_finish(writer);
}
