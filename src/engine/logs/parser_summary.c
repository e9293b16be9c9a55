#include "engine/logs/parser_summary.h"

ParserSummary parser_summary_make(void) {
    return (ParserSummary){.formats = g_array_new(false, false, sizeof(FormatCount)),
                           .warnings = g_ptr_array_new()};
}

void parser_summary_clear(ParserSummary *summary) {
    g_array_unref(summary->formats);
    g_ptr_array_unref(summary->warnings);
}

unsigned parser_summary_count(ParserSummary *summary, const LogFormat *format, const char *syntax) {
    GArray *counts = summary->formats;
    const char *name = format ? format->name : syntax;
    guint place = 0;
    while (place < counts->len && g_array_index(counts, FormatCount, place).name != name) {
        place++;
    }
    if (place == counts->len) {
        g_array_append_vals(counts, &(FormatCount){name, format, 0}, 1);
    }
    g_array_index(counts, FormatCount, place).lines++;
    return place;
}
