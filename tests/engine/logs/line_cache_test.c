#include "engine/logs/line_cache.h"

#include "engine/logs/line_parser.h"
#include "engine/logs/template_text.h"
#include "ingest/files/log_file.h"
#include "support/logs.h"

typedef struct {
    GString *text;
    size_t from_cache;
} Records;

static void describe(const LogRecord *record, void *data) {
    Records *records = data;
    records->from_cache += record->skeleton != 0;
    g_string_append_printf(records->text, "%" G_GINT64_FORMAT " %d %d %u %d %" G_GUINT64_FORMAT " ",
                           record->time, record->level, record->request.status, record->repeats,
                           record->names_pod, template_text_key(record, &(LogOptions){0}));
    const Slice parts[] = {record->component, record->message, record->exception.type,
                           record->text};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_string_append_len(records->text, parts[i].at, (gssize)slice_length(parts[i]));
        g_string_append_c(records->text, '\n');
    }
}

/* A line that is given alone has no padding after it, and is always read in full. */
static Records read_log(const char *log, bool line_by_line) {
    Records records = {g_string_new(NULL), 0};
    g_autoptr(GPtrArray) formats = log_formats_in_order(&(LogOptions){0});
    g_autoptr(LineParser) parser = line_parser_new(
        &(ParserOptions){{.reference = MORNING_MS}, formats, .sink = describe, .data = &records});
    for (Slice rest = slice_of(log); !slice_is_empty(rest);) {
        line_parser_read(parser, slice_take_until(&rest, line_by_line ? '\n' : '\0'));
    }
    line_parser_flush(parser, true);
    return records;
}

/* "#" is one to three digits, "@" one digit below 3, and "%" a level's initial. */
static void append_instance(GString *log, const char *form, GRand *random) {
    for (; *form; form++) {
        if (*form == '#' || *form == '@') {
            g_string_append_printf(log, "%d", g_rand_int_range(random, 0, *form == '#' ? 700 : 3));
        } else {
            g_string_append_c(log, *form == '%' ? "IWE"[g_rand_int_range(random, 0, 3)] : *form);
        }
    }
    g_string_append_c(log, '\n');
}

#define T "2026-03-02T09:@@:@@"

TEST(a_log_reads_the_same_with_it_and_without) {
    static const char *const forms[] = {
        T ",# # WARN [pool-#] flush of blk_# took # ms  ",
        T "+0@:00 ERROR lost #",
        "2026-0@-02 09:00:00 INFO a month may not exist",
        "# node-# 177244@@@@ up",
        "<#>Mar  2 09:@@:00 h@ db@[#]: slow #",
        "Mar  2 09:@@:00 h@ /opt/v@/app[#]: ERROR lost",
        "Mar  2 09:@@:00 h@ db[#]: message repeated # times: [ slow]",
        "%0302 09:00:@@.000001 # a.go:#] no node",
        "web-@  | " T "Z ERROR failed",
        "web-@  | java.io.IOException: no #",
        "[pod/web@-#/app] " T ".123456789Z INFO up",
        T "Z stdout P INFO a piece #",
        T "Z stdout F INFO whole #",
        T "Z stderr F \tat A.b(A.java:#)",
        "10.0.0.# - - [02/Mar/2026:09:@@:00 +0000] \"GET /a\" # # \"-\" 0.#",
        T "Z INFO done method=GET status=#",
        T "Z [#] ERROR:  deadlock",
        T "Z [#] DETAIL:  process # waits",
        "2026-03-02 09:00:@@ fail: Shop.Store[#]",
        "      no order #",
        "ts=" T "Z level=@0 msg=up",
        "\033[3@m" T "Z\033[0m WARN hot",
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) log = g_string_new(NULL);
    enum { LINES = 20000 };
    for (int i = 0; i < LINES; i++) {
        append_instance(log, forms[g_rand_int_range(random, 0, G_N_ELEMENTS(forms))], random);
    }
    Records cached = read_log(log->str, false);
    Records full = read_log(log->str, true);
    assert_int_equal(full.from_cache, 0);
    assert_true(cached.from_cache > LINES / 10);
    size_t same = 0;
    while (full.text->str[same] && full.text->str[same] == cached.text->str[same]) {
        same++;
    }
    if (full.text->str[same] != cached.text->str[same]) {
        fail_msg("%.300s\nis not\n%.300s", cached.text->str + same, full.text->str + same);
    }
    g_string_free(cached.text, true);
    g_string_free(full.text, true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_log_reads_the_same_with_it_and_without),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
