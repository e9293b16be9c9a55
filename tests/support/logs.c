#include "support/logs.h"

#include "base/time_text.h"
#include "engine/logs/line_parser.h"
#include "ingest/files/log_file.h"

void check_span(Slice slice, const char *expected, const char *file, int line) {
    g_autofree char *text = g_strndup(slice.at ? slice.at : "", slice_length(slice));
    _assert_string_equal(text, expected, file, line);
}

void log_append(GString *log, double second, const char *format, ...) {
    g_autofree char *time = instant_format(MORNING_MS + (TimeMs)(second * SECOND_MS));
    g_string_append_printf(log, "%s ", time);
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(log, format, arguments);
    va_end(arguments);
    g_string_append_c(log, '\n');
}

LogDigest *digest_of(const LogOptions *options, const char *text) {
    static const LogOptions defaults = {0};
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) streams = g_ptr_array_new();
    g_ptr_array_add(streams, input_stream_from_bytes("app.log", text, strlen(text), NULL));
    LogFileOptions file = {.digest = {options ? options : &defaults, 1 << 20, true},
                           .read = &(ReadOptions){0},
                           .reference = MORNING_MS};
    LogDigest *digest = log_files_read(streams, &file, NULL, &error);
    assert_no_error(error);
    return digest;
}

void check_grouping(const LogOptions *options, const char *text, const char *expected,
                    const char *file, int line) {
    g_autoptr(LogDigest) digest = digest_of(options, text);
    g_autoptr(GPtrArray) seen = g_ptr_array_new();
    g_autoptr(GString) letters = g_string_new(NULL);
    for (guint i = 0; i < digest->assignments->len; i++) {
        LogTemplate *template = template_final(digest->assignments->pdata[i]);
        guint place = seen->len;
        if (!g_ptr_array_find(seen, template, &place)) {
            g_ptr_array_add(seen, template);
        }
        g_string_append_c(letters, (char)('a' + place));
    }
    _assert_string_equal(letters->str, expected, file, line);
}

const char *loaded_messages(const Loaded *loaded, const char *part) {
    assert_no_error(loaded->error);
    for (size_t series = 0; series < frame_series_count(loaded->frame); series++) {
        const Occurrences *messages = observations_messages(loaded->observations, series);
        if (messages && strstr(messages->template->text, part)) {
            return frame_series(loaded->frame, series)->name;
        }
    }
    fail_msg("no template has \"%s\"", part);
    return NULL;
}

static void append_record(const LogRecord *record, void *data) {
    GString *found = data;
    g_string_append_printf(found, "%c:", "-IWE"[record->level]);
    g_string_append_len(found, record->component.at, (gssize)slice_length(record->component));
    g_string_append_c(found, ':');
    g_string_append_len(found, record->message.at, (gssize)slice_length(record->message));
    g_string_append(found, record->time == MORNING_MS ? "|" : " at another time|");
}

void check_records(const char *log, const char *expected, const char *file, int line) {
    g_autoptr(GString) found = g_string_new(NULL);
    g_autoptr(GPtrArray) formats = log_formats_in_order(&(LogOptions){0});
    g_autoptr(LineParser) parser = line_parser_new(
        &(ParserOptions){{.reference = MORNING_MS}, formats, .sink = append_record, .data = found});
    /* Each line is freed after it is read, so that nothing can borrow from it for longer. */
    for (Slice rest = slice_of(log); !slice_is_empty(rest);) {
        Slice next = slice_take_until(&rest, '\n');
        g_autofree char *copy = g_strdup_printf("%.*s\n", (int)slice_length(next), next.at);
        line_parser_read(parser, slice_of(copy));
    }
    line_parser_flush(parser, true);
    _assert_string_equal(found->str, expected, file, line);
}

void check_template(const char *log, const char *expected, const char *file, int line) {
    g_autoptr(LogDigest) digest = digest_of(NULL, log);
    _assert_string_equal(((LogTemplate *)digest->templates->pdata[0])->text, expected, file, line);
}
