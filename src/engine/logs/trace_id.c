#include "engine/logs/trace_id.h"

/* After a key; in W3C's traceparent; in Google's name of a trace; in Spring's [app,trace,span]. */
static const char PATTERN[] =
    "(?:trace[ _.-]?id\\\\?[\"']?[ ]?[=:]?[ ]?\\\\?[\"'[]?|\\b00-(?=\\w{32}-)|"
    "/traces/|\\[(?:[\\w.-]*+,)?(?=\\w{16,32}+[,-]\\w{16}\\b))"
    "\\K[0-9a-f]{16}(?:[0-9a-f]{16})?\\b";

static const GRegex *trace_regex(void) {
    static GRegex *regex;
    if (g_once_init_enter(&regex)) {
        g_once_init_leave(
            &regex,
            g_regex_new(PATTERN, G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_OPTIMIZE, 0, NULL));
    }
    return regex;
}

static bool is_id(Slice text) {
    size_t length = slice_length(text);
    return (length == TRACE_ID_DIGITS || length == TRACE_ID_DIGITS / 2) &&
           slice_is_all(text, G_ASCII_XDIGIT);
}

static bool has_long_number(Slice text) {
    size_t digits = 0;
    for (; text.at < text.end && digits < TRACE_ID_DIGITS / 2; text.at++) {
        digits = g_ascii_isxdigit(*text.at) ? digits + 1 : 0;
    }
    return digits == TRACE_ID_DIGITS / 2;
}

static Slice search(Slice text) {
    g_autoptr(GMatchInfo) match = NULL;
    int start = 0;
    int end = 0;
    if (!has_long_number(text) ||
        !g_regex_match_full(trace_regex(), text.at, (gssize)slice_length(text), 0, 0, &match,
                            NULL)) {
        return (Slice){0};
    }
    g_match_info_fetch_pos(match, 0, &start, &end);
    return (Slice){text.at + start, text.at + end};
}

void trace_id_find(const LogRecord *record, char id[TRACE_ID_DIGITS + 1]) {
    Slice digits = is_id(record->trace_id) ? record->trace_id : search(record->text);
    size_t length = slice_length(digits);
    for (size_t i = 0; i < length; i++) {
        id[i] = g_ascii_tolower(digits.at[i]);
    }
    id[length] = '\0';
    id[strspn(id, "0") == length ? 0 : length] = '\0';
}
