/* A header is a few fields, parted by spaces or bars: perhaps a prefix, the time, and then either
 * syslog's host and program, a container runtime's stream, a request, or a level. Prose ends the
 * search for each, so that a date or a word such as ERROR inside a message stays in it. */
#include "engine/logs/plain_line.h"

#include "engine/logs/access_line.h"
#include "engine/logs/proxy_line.h"

enum { MOST_PREFIX_FIELDS = 6, MOST_FIELDS_TO_LEVEL = 5 };

static void skip_separators(Slice *text) {
    while (text->at < text->end && (*text->at == ' ' || *text->at == '|' || *text->at == '\t')) {
        text->at++;
    }
}

static Slice take_field(Slice *text) {
    Slice field = {text->at, text->at};
    while (field.end < text->end && *field.end != ' ' && *field.end != '|' && *field.end != '\t') {
        field.end++;
    }
    text->at = field.end;
    skip_separators(text);
    return field;
}

static bool is_prose(Slice field) {
    field.end -= slice_last(field) == ':' || slice_last(field) == ',';
    return g_ascii_islower(slice_last(field)) && slice_is_all(field, G_ASCII_ALPHA);
}

/* "INFO", "[error]", "Warning:", "[core:error]", "level=info". A bare word in lower case is prose,
 * unless `leads`. */
static LogLevel level_of_field(Slice field, bool leads) {
    bool marked =
        slice_take(&field, "[") || slice_take(&field, "<") || slice_take(&field, "level=");
    Slice word = slice_take_all(&field, G_ASCII_ALPHA);
    if (marked && slice_take(&field, ":")) {
        word = slice_take_all(&field, G_ASCII_ALPHA);
    }
    bool is_whole = slice_is_empty(field) || slice_is_all(field, G_ASCII_PUNCT);
    if (!is_whole || !(marked || leads || g_ascii_isupper(slice_last(word)))) {
        return LEVEL_UNKNOWN;
    }
    bool letter = slice_length(word) == 1 && (slice_is_empty(field) || marked);
    return letter ? level_from_letter(*word.at) : level_from_word(word);
}

/* Steps past the level, if there is one among the next `fields`. */
static LogLevel take_level(Slice *text, size_t fields) {
    Slice rest = *text;
    /* Python's default: "ERROR:root:message". */
    Slice word = slice_take_all(&rest, G_ASCII_UPPER);
    LogLevel level = slice_take(&rest, ":") ? level_from_word(word) : LEVEL_UNKNOWN;
    if (level != LEVEL_UNKNOWN) {
        skip_separators(&rest);
        *text = rest;
        return level;
    }
    rest = *text;
    bool after_prose = false;
    for (size_t i = 0; i < fields && !slice_is_empty(rest); i++) {
        Slice field = take_field(&rest);
        level = level_of_field(field, i == 0);
        if (level != LEVEL_UNKNOWN && !(slice_length(field) == 1 && (after_prose || fields == 1))) {
            /* In "Error opening file", the level is also the message's first word. */
            bool in_sentence = is_prose(field) && level != LEVEL_INFO;
            text->at = in_sentence || slice_is_empty(rest) ? text->at : rest.at;
            return level;
        }
        if (field.at[0] == '[' && !slice_has(field, ']')) {
            slice_take_until(&rest, ']');
            skip_separators(&rest);
        } else if (is_prose(field)) {
            if (after_prose) {
                break;
            }
            after_prose = true;
        }
    }
    return LEVEL_UNKNOWN;
}

/* The field's own marks: brackets, or glog's initial. */
static TimeMs take_time_field(PlainLayout *layout, Slice *text, bool again, LogLevel *level) {
    Slice rest = *text;
    bool bracketed = slice_take(&rest, "[");
    LogLevel initial =
        g_ascii_isdigit(slice_peek(rest, 1)) ? level_from_letter(*rest.at) : LEVEL_UNKNOWN;
    rest.at += initial != LEVEL_UNKNOWN;
    TimeMs time =
        again ? log_clock_take_again(&layout->clock, &rest) : log_clock_take(&layout->clock, &rest);
    if (time != NO_TIME) {
        while (bracketed && !slice_is_empty(rest) && *rest.at != ']' && *rest.at != '[') {
            rest.at++;
        }
        (void)(slice_take(&rest, "]") || slice_take(&rest, ",") || slice_take(&rest, ":"));
        *level = initial;
        *text = rest;
    }
    return time;
}

/* Returns the time and steps past it. A date is preferred to Unix time, which may be an id. */
static TimeMs find_time(PlainLayout *layout, Slice *text, LogLevel *level) {
    Slice rest = *text;
    for (size_t i = 0; i < layout->time_field; i++) {
        take_field(&rest);
    }
    TimeMs time = take_time_field(layout, &rest, true, level);
    Slice after_number = *text;
    TimeMs number = NO_TIME;
    bool prose = false;
    rest = time == NO_TIME ? *text : rest;
    for (size_t i = 0; time == NO_TIME && i <= MOST_PREFIX_FIELDS && !slice_is_empty(rest); i++) {
        if (!prose || i == 1 || *rest.at == '[') {
            time = take_time_field(layout, &rest, false, level);
            layout->time_field = time != NO_TIME ? i : layout->time_field;
        }
        if (time == NO_TIME) {
            Slice field = take_field(&rest);
            prose |= i == 0 && (is_prose(field) || slice_last(field) == ':');
            if (!prose && number == NO_TIME && (number = log_time_from_unix(field)) != NO_TIME) {
                after_number = rest;
            }
        }
    }
    *text = time != NO_TIME ? rest : after_number;
    return time != NO_TIME ? time : number;
}

/* "12:00:00.123", perhaps in brackets. */
static bool take_time_of_day(Slice *text) {
    Slice rest = *text;
    slice_take(&rest, "[");
    if (slice_peek(rest, 2) != ':' || slice_peek(rest, 5) != ':' || !g_ascii_isdigit(*rest.at)) {
        return false;
    }
    take_field(&rest);
    *text = rest;
    return true;
}

/* "<34>", which is eight times the facility plus the severity. */
static bool take_priority(Slice *text, LogRecord *record) {
    Slice rest = *text;
    Slice digits = slice_take(&rest, "<") ? slice_take_all(&rest, G_ASCII_DIGIT) : (Slice){0};
    if (slice_is_empty(digits) || slice_length(digits) > 3 || !slice_take(&rest, ">")) {
        return false;
    }
    record->level = level_from_number(slice_number(digits) % 8);
    *text = rest;
    return true;
}

/* After the version: time, host, program, process, message id, structured data. */
static void read_rfc5424(PlainLayout *layout, Slice text, LogRecord *record) {
    record->time = log_clock_read(&layout->clock, take_field(&text));
    take_field(&text);
    Slice program = take_field(&text);
    record->component = slice_is_all(program, G_ASCII_PUNCT) ? (Slice){0} : program;
    take_field(&text);
    take_field(&text);
    slice_take(&text, "-");
    while (slice_take(&text, "[")) {
        while (!slice_is_empty(text) && !slice_take(&text, "]")) {
            if (*text.at++ == '"') {
                slice_take_quoted(&text);
            }
        }
    }
    slice_take(&text, " ");
    slice_take(&text, "\ufeff");
    record->message = text;
}

static bool starts_with_level(Slice first, Slice second) {
    return level_of_field(first, true) != LEVEL_UNKNOWN ||
           level_of_field(second, true) != LEVEL_UNKNOWN;
}

/* "host program[12]: ". Without the process id it could be prose, unless the log is known to be
 * syslog. */
static bool take_syslog_program(PlainLayout *layout, Slice *text, LogRecord *record) {
    Slice rest = *text;
    Slice host = take_field(&rest);
    Slice tag = slice_take_until(&rest, ' ');
    if (slice_last(tag) != ':' || slice_last(host) == ':' || *host.at == '[' ||
        !(slice_ends_with(tag, "]:") || (layout->is_syslog && !starts_with_level(host, tag)))) {
        return false;
    }
    Slice program = {tag.at, tag.at};
    for (; *program.end != '[' && *program.end != '(' && *program.end != ':'; program.end++) {
        /* "/usr/sbin/cron" is cron, and "postfix/smtpd" is postfix. */
        if (*program.end == '/' && *tag.at != '/') {
            break;
        }
        program.at = *program.end == '/' ? program.end + 1 : program.at;
    }
    if (slice_is_empty(program)) {
        return false;
    }
    layout->is_syslog = true;
    record->component = program;
    *text = rest;
    return true;
}

/* What Compose and kubectl put before each line: "web-1  | ", "[pod/web-5d9c/app] ". */
static bool take_container_prefix(Slice *text, LogRecord *record) {
    Slice rest = *text;
    if (slice_take(&rest, "[pod/")) {
        slice_take_until(&rest, '/');
        record->component = slice_take_until(&rest, ']');
    } else {
        if (!g_ascii_islower(slice_peek(rest, 0))) {
            return false;
        }
        Slice name = slice_take_until(&rest, ' ');
        Slice replica = {name.end, name.end};
        while (replica.at > name.at && g_ascii_isdigit(replica.at[-1])) {
            replica.at--;
        }
        slice_take_all(&rest, G_ASCII_SPACE);
        if (slice_is_empty(replica) || !strchr("-_", replica.at[-1]) || !slice_take(&rest, "|")) {
            return false;
        }
        record->component = (Slice){name.at, replica.at - 1};
    }
    slice_take(&rest, " ");
    *text = rest;
    return true;
}

/* `text` follows the time. With `is_runtimes`, that is spelled as `docker logs` and `kubectl logs`
 * spell it. */
static PlainKind read_after_time(PlainLayout *layout, bool is_runtimes, Slice *text,
                                 LogRecord *record) {
    if (slice_take(text, " stdout ") || slice_take(text, " stderr ")) {
        bool partial = slice_peek(slice_take_until(text, ' '), 0) == 'P';
        return partial ? PLAIN_PARTIAL : PLAIN_WRAPPED;
    }
    if ((is_runtimes || slice_starts_with(*text, " {")) && slice_take(text, " ")) {
        return PLAIN_WRAPPED;
    }
    skip_separators(text);
    if (access_line_read(*text, &record->request, &layout->assumed_microseconds) ||
        proxy_line_read(*text, &record->request)) {
        text->at = text->end;
        return PLAIN_HEADED;
    }
    if (record->level == LEVEL_UNKNOWN || layout->is_syslog) {
        Slice rest = *text;
        LogLevel level = layout->is_syslog ? LEVEL_UNKNOWN : take_level(&rest, 1);
        if (level == LEVEL_UNKNOWN && take_syslog_program(layout, text, record)) {
            return PLAIN_WRAPPED;
        }
        level = level != LEVEL_UNKNOWN ? level : take_level(&rest, MOST_FIELDS_TO_LEVEL);
        record->level = MAX(record->level, level);
        *text = rest;
    }
    return PLAIN_HEADED;
}

static PlainKind read_header(PlainLayout *layout, Slice *text, LogRecord *record) {
    if (take_container_prefix(text, record)) {
        return PLAIN_WRAPPED;
    }
    Slice start = *text;
    LogLevel initial = LEVEL_UNKNOWN;
    record->time = find_time(layout, text, &initial);
    if (record->time == NO_TIME) {
        bool clocked = take_time_of_day(text);
        LogLevel level = take_level(text, clocked ? MOST_FIELDS_TO_LEVEL : 1);
        record->level = MAX(record->level, level);
        bool leveled = level != LEVEL_UNKNOWN && !is_prose(take_field(&start));
        return clocked || leveled ? PLAIN_HEADED : PLAIN_BARE;
    }
    Slice stamp = {start.at, text->at};
    layout->is_syslog |= slice_length(stamp) == strlen("Mar  2 12:00:00") &&
                         g_ascii_isalpha(*stamp.at) && stamp.at[3] == ' ';
    bool is_runtimes = !layout->is_syslog && slice_last(stamp) == 'Z' &&
                       slice_length(stamp) == strlen("2026-03-02T12:00:00.123456789Z");
    LogLevel leading = layout->time_field > 0 ? take_level(&start, 1) : initial;
    record->level = MAX(record->level, leading);
    if (initial != LEVEL_UNKNOWN && slice_has(*text, ']')) {
        slice_take_until(text, ']'); /* glog's thread and source line */
    }
    if (slice_is_empty(*text) && layout->time_field > 0) {
        text->at = stamp.at; /* the words before the time are the message: MySQL's "# Time:" */
        return PLAIN_HEADED;
    }
    return read_after_time(layout, is_runtimes, text, record);
}

/* Most messages inside another layer have no header, and looking for one is dear. A word of three
 * letters may start a date, and one before a dash an access log's line. */
static bool starts_with_prose(Slice text) {
    Slice word = slice_take_all(&text, G_ASCII_ALPHA);
    bool date = slice_length(word) == 3 && g_ascii_isupper(*word.at);
    bool host = slice_starts_with(text, " - ");
    return g_ascii_islower(slice_last(word)) && slice_peek(text, 0) == ' ' && !date && !host &&
           level_from_word(word) == LEVEL_UNKNOWN;
}

PlainKind plain_line_read(PlainLayout *layout, Slice text, LogRecord *record) {
    if (take_priority(&text, record)) {
        layout->is_syslog = true;
        if (slice_take(&text, "1 ")) {
            read_rfc5424(layout, text, record);
            return PLAIN_WRAPPED;
        }
    }
    bool bare =
        g_ascii_isspace(slice_peek(text, 0)) || (layout->is_inner && starts_with_prose(text));
    PlainKind kind = bare ? PLAIN_BARE : read_header(layout, &text, record);
    record->message = text;
    return kind;
}
