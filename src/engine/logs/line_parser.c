/* A line can be layers deep: Docker's JSON around an access log, or syslog around logfmt. Each
 * layer is read in turn from the message of the one around it. The outermost time counts, since it
 * is the likeliest to have a zone, and the gravest level. */
#include "engine/logs/line_parser.h"

#include <stdlib.h>

#include "engine/logs/plain_line.h"
#include "engine/logs/structured_line.h"

enum { MOST_LAYERS = 3 };

typedef struct {
    PlainLayout layout;
    Fields *fields;
} Layer;

struct LineParser {
    Layer layers[MOST_LAYERS];
    JsonLines *json;
    LinePattern *pattern;
    bool pattern_used;
    bool single_lines;
    GString *uncoloured_line;
    GString *uncoloured_message;
    /* Of the record that the last line was part of. */
    bool has_record;
    bool was_headed; /* by its own program: so would a line be that began another */
    bool was_partial;
    LogLevel last_level;
    TimeMs last_time;
};

/* What the layers of a line showed, apart from the record. */
typedef struct {
    bool headed;     /* the innermost has a header, or is structured */
    bool structured; /* the message is a field of a program's own, so it starts a record */
    bool partial;
} Framing;

LineParser *line_parser_new(const LogClock *clock, LinePattern *pattern, bool single_lines) {
    LineParser *parser = g_new(LineParser, 1);
    *parser = (LineParser){.json = json_lines_new(),
                           .pattern = pattern,
                           .single_lines = single_lines,
                           .uncoloured_line = g_string_new(NULL),
                           .uncoloured_message = g_string_new(NULL)};
    for (size_t i = 0; i < MOST_LAYERS; i++) {
        parser->layers[i] = (Layer){{.clock = *clock, .is_inner = i > 0}, fields_new()};
    }
    return parser;
}

void line_parser_set_reference(LineParser *parser, TimeMs reference) {
    for (size_t i = 0; i < MOST_LAYERS; i++) {
        parser->layers[i].layout.clock.reference = reference;
    }
}

void line_parser_free(LineParser *parser) {
    for (size_t i = 0; i < MOST_LAYERS; i++) {
        fields_free(parser->layers[i].fields);
    }
    json_lines_free(parser->json);
    line_pattern_free(parser->pattern);
    g_string_free(parser->uncoloured_line, true);
    g_string_free(parser->uncoloured_message, true);
    g_free(parser);
}

ParserDoubts line_parser_doubts(const LineParser *parser) {
    ParserDoubts doubts = {.guessed_date = parser->layers[0].layout.clock.guessed,
                           .pattern_unused = parser->pattern && !parser->pattern_used};
    for (size_t i = 0; i < MOST_LAYERS; i++) {
        doubts.assumed_microseconds |= parser->layers[i].layout.assumed_microseconds;
    }
    return doubts;
}

static void skip_between(Slice *text, char first, char last) {
    while (slice_peek(*text, 0) >= first && slice_peek(*text, 0) <= last) {
        text->at++;
    }
}

/* By ECMA-48, a code is ESC [, parameters and a letter; or, as tput resets colours, ESC ( B. */
static Slice without_colours(Slice text, GString *buffer) {
    if (!slice_has(text, '\033')) {
        return text;
    }
    g_string_truncate(buffer, 0);
    while (!slice_is_empty(text)) {
        Slice plain = slice_take_until(&text, '\033');
        g_string_append_len(buffer, plain.at, (gssize)slice_length(plain));
        if (slice_take(&text, "[") || slice_take(&text, "(")) {
            skip_between(&text, '0', '?');
            text.at += g_ascii_isalpha(slice_peek(text, 0));
        }
    }
    return (Slice){buffer->str, buffer->str + buffer->len};
}

static void take_layer(LogRecord *record, const LogRecord *layer) {
    record->time = record->time != NO_TIME ? record->time : layer->time;
    record->level = MAX(record->level, layer->level);
    record->component = slice_is_empty(record->component) ? layer->component : record->component;
    record->request = record->request.status != 0 ? record->request : layer->request;
    record->message = layer->message;
}

/* Returns whether the message may be another layer. */
static bool take_fields(LineParser *parser, size_t depth, const Fields *fields, LogRecord *record,
                        Framing *framing) {
    LogRecord layer = {0};
    fields_fill(fields, &parser->layers[depth].layout.clock, &layer);
    bool has_message = fields_has(fields, FIELD_MESSAGE);
    if (!has_message && layer.request.status == 0) {
        layer.message = record->message;
    }
    /* Only Docker passes on a line with its end, and a long one in pieces. */
    bool ended = slice_last(layer.message) == '\n';
    framing->structured |= !ended;
    framing->partial |= !ended && slice_length(layer.message) == FIELD_BYTES &&
                        slice_starts_with(record->line, "{\"log\":");
    framing->headed = true;
    if (has_message) {
        layer.message.end = slice_find(layer.message, '\n');
        layer.message.end -= slice_last(layer.message) == '\r';
        layer.message = without_colours(layer.message, parser->uncoloured_message);
    }
    take_layer(record, &layer);
    return has_message;
}

static bool has_method_field(Slice text) {
    for (Slice before = slice_take_until(&text, '='); !slice_is_empty(text);
         before = slice_take_until(&text, '=')) {
        if (slice_ends_with(before, "method")) {
            return true;
        }
    }
    return false;
}

static bool read_layer(LineParser *parser, size_t depth, LogRecord *record, Framing *framing) {
    Layer *layer = &parser->layers[depth];
    Slice text = record->message;
    bool matched = parser->pattern && !framing->structured &&
                   line_pattern_read(parser->pattern, text, layer->fields);
    parser->pattern_used |= matched;
    if (matched || json_line_read(parser->json, text, layer->fields) ||
        logfmt_line_read(text, layer->fields)) {
        return take_fields(parser, depth, layer->fields, record, framing) && !matched;
    }
    LogRecord plain = {0};
    PlainKind kind = plain_line_read(&layer->layout, text, &plain);
    if (kind != PLAIN_WRAPPED && has_method_field(plain.message)) {
        logfmt_pairs_read(plain.message, layer->fields);
        plain.request = fields_request(layer->fields);
    }
    take_layer(record, &plain);
    framing->headed = kind == PLAIN_HEADED;
    framing->partial |= kind == PLAIN_PARTIAL;
    /* Syslog stamps each record, where a container runtime stamps each line. */
    framing->structured |= kind == PLAIN_WRAPPED && layer->layout.is_syslog;
    return kind == PLAIN_WRAPPED || kind == PLAIN_PARTIAL;
}

/* How a runtime starts its last words, without the header of the program's log. */
static bool starts_crash(const LogRecord *record) {
    return record->level == LEVEL_ERROR || slice_starts_with(record->message, "Traceback (") ||
           slice_starts_with(record->message, "Exception in thread");
}

/* PostgreSQL gives each part of a report a header, with one of these for a level. */
static bool is_report_part(const LineParser *parser, const LogRecord *record) {
    static const char *const parts[] = {
        "DETAIL:  ", "HINT:  ", "STATEMENT:  ", "CONTEXT:  ", "QUERY:  ", "LOCATION:  "};
    if (record->level != LEVEL_UNKNOWN || parser->last_level == LEVEL_UNKNOWN ||
        record->time != parser->last_time) {
        return false;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (memmem(record->message.at, slice_length(record->message), parts[i], strlen(parts[i]))) {
            return true;
        }
    }
    return false;
}

static bool continues_record(const LineParser *parser, const LogRecord *record, Framing framing) {
    Slice text = record->message;
    if (parser->single_lines) {
        return false;
    }
    if (framing.headed && !parser->was_partial) {
        return is_report_part(parser, record);
    }
    if (!parser->has_record) {
        return slice_is_empty(text) && !framing.structured;
    }
    if (parser->was_partial || (slice_is_empty(text) && !framing.structured) ||
        slice_starts_with(text, "\t") || slice_starts_with(text, "  ") ||
        slice_starts_with(text, "Caused by: ")) {
        return true;
    }
    if (framing.structured || (starts_crash(record) && parser->last_level != LEVEL_ERROR)) {
        return false;
    }
    /* A container's streams mix the log with other output, but a trace is written at once. */
    bool is_trace =
        parser->last_level >= LEVEL_WARNING && llabs(record->time - parser->last_time) <= SECOND_MS;
    return parser->was_headed && (record->time == NO_TIME || is_trace);
}

static void read_layers(LineParser *parser, size_t depth, LogRecord *record, Framing framing) {
    while (depth < MOST_LAYERS && read_layer(parser, depth, record, &framing)) {
        depth++;
    }
    record->continues = continues_record(parser, record, framing);
    parser->was_partial = framing.partial;
    if (record->continues) {
        return;
    }
    bool crash = !framing.headed && starts_crash(record);
    if (record->request.status != 0) {
        LogLevel level = record->request.status >= 500 ? LEVEL_ERROR : LEVEL_INFO;
        record->level = MAX(record->level, level);
    } else if (crash) {
        record->level = LEVEL_ERROR;
    }
    /* java.util.logging puts the time on one line, and the level and message on the next. */
    bool second_line = record->level != LEVEL_UNKNOWN && parser->last_level == LEVEL_UNKNOWN;
    if (record->time == NO_TIME && !framing.structured && (crash || second_line)) {
        record->time = parser->last_time;
    }
    parser->has_record = true;
    parser->was_headed = framing.headed || framing.structured || crash;
    parser->last_level = record->level;
    parser->last_time = record->time;
}

void line_parser_read(LineParser *parser, Slice line, LogRecord *record) {
    line.end -= slice_last(line) == '\r';
    /* A crash leaves a run of zeros before the first line written after it. */
    while (!slice_is_empty(line) && *line.at == '\0') {
        line.at++;
    }
    line = without_colours(line, parser->uncoloured_line);
    *record = (LogRecord){.line = line, .message = line};
    read_layers(parser, 0, record, (Framing){0});
}

void line_parser_read_fields(LineParser *parser, Slice line, const Fields *fields,
                             LogRecord *record) {
    Framing framing = {0};
    *record = (LogRecord){.line = line, .message = line};
    bool nested = take_fields(parser, 0, fields, record, &framing);
    read_layers(parser, nested ? 1 : MOST_LAYERS, record, framing);
}
