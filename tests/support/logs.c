#include "support/logs.h"

#include "base/time_text.h"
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
