/* A header is a few fields, parted by spaces or bars: perhaps a prefix, the time, and a level.
 * Prose ends the search for each, so that a date or a word such as ERROR inside a message stays in
 * it. */
#include "engine/logs/plain_line.h"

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
            bool in_sentence = is_prose(field) && level != LEVEL_INFO &&
                               slice_peek((Slice){field.end, rest.end}, 0) != '\t';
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

static TimeMs take_time_field(PlainLayout *layout, Slice *text, bool again) {
    Slice rest = *text;
    bool bracketed = slice_take(&rest, "[");
    const char *start = rest.at;
    TimeMs time =
        again ? log_clock_take_again(&layout->clock, &rest) : log_clock_take(&layout->clock, &rest);
    if (time != NO_TIME) {
        layout->time_text = (Slice){start, rest.at};
        while (bracketed && !slice_is_empty(rest) && *rest.at != ']' && *rest.at != '[') {
            rest.at++;
        }
        (void)(slice_take(&rest, "]") || slice_take(&rest, ",") || slice_take(&rest, ":"));
        *text = rest;
    }
    return time;
}

/* Returns the time and steps past it. A date is preferred to Unix time, which may be an id. */
static TimeMs find_time(PlainLayout *layout, Slice *text) {
    Slice rest = *text;
    for (size_t i = 0; i < layout->time_field; i++) {
        take_field(&rest);
    }
    TimeMs time = take_time_field(layout, &rest, true);
    Slice after_number = *text;
    TimeMs number = NO_TIME;
    bool prose = false;
    rest = time == NO_TIME ? *text : rest;
    for (size_t i = 0; time == NO_TIME && i <= MOST_PREFIX_FIELDS && !slice_is_empty(rest); i++) {
        if (!prose || i == 1 || *rest.at == '[') {
            time = take_time_field(layout, &rest, false);
            layout->time_field = time != NO_TIME ? i : layout->time_field;
        }
        if (time == NO_TIME) {
            Slice field = take_field(&rest);
            prose |= i == 0 && (is_prose(field) || slice_last(field) == ':');
            if (!prose && number == NO_TIME && (number = log_time_from_unix(field)) != NO_TIME) {
                after_number = rest;
                layout->time_text = field;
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

/* Most messages inside another layer have no header, and looking for one is dear. A word of three
 * letters may start a date, and one before a dash an access log's line. */
static bool starts_with_prose(Slice text) {
    Slice word = slice_take_all(&text, G_ASCII_ALPHA);
    bool date = slice_length(word) == 3 && g_ascii_isupper(*word.at);
    bool host = slice_starts_with(text, " - ");
    return g_ascii_islower(slice_last(word)) && slice_peek(text, 0) == ' ' && !date && !host &&
           level_from_word(word) == LEVEL_UNKNOWN;
}

PlainHeader plain_header_start(PlainLayout *layout, Slice text) {
    PlainHeader header = {.line = text, .rest = text};
    header.is_bare =
        g_ascii_isspace(slice_peek(text, 0)) || (layout->is_inner && starts_with_prose(text));
    header.time = header.is_bare ? NO_TIME : find_time(layout, &header.rest);
    if (header.time == NO_TIME) {
        return header;
    }
    header.time_text = layout->time_text;
    slice_take_all(&header.rest, G_ASCII_SPACE);
    header.message = header.rest;
    skip_separators(&header.message);
    header.level = take_level(&header.message, 1);
    return header;
}

void plain_header_finish(const PlainLayout *layout, PlainHeader *header) {
    Slice start = header->line;
    if (header->is_bare) {
        header->message = start;
    } else if (header->time == NO_TIME) {
        header->message = start;
        bool clocked = take_time_of_day(&header->message);
        header->level = take_level(&header->message, clocked ? MOST_FIELDS_TO_LEVEL : 1);
        bool leveled = header->level != LEVEL_UNKNOWN && !is_prose(take_field(&start));
        header->is_bare = !clocked && !leveled;
    } else if (layout->time_field > 0 && slice_is_empty(header->rest)) {
        header->message = start; /* the words before the time are all there is */
        header->level = take_level(&start, 1);
    } else if (header->level == LEVEL_UNKNOWN) {
        header->level = layout->time_field > 0 ? take_level(&start, 1) : LEVEL_UNKNOWN;
        if (header->level == LEVEL_UNKNOWN) {
            header->level = take_level(&header->message, MOST_FIELDS_TO_LEVEL);
        }
    }
}
