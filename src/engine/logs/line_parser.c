/* A line can be layers deep: Docker's JSON around an access log, or syslog around logfmt. Each
 * layer is read in turn from the message of the one around it, as the first of these that fits: a
 * format's pattern, named values, a format's pattern after a time, plain text.
 *
 * The outermost time counts, since it is the likeliest to have a zone. So does the gravest level,
 * unless the program has a header of its own: a collector may call all of standard error an error.
 */
#include "engine/logs/line_parser.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "engine/logs/clean_text.h"
#include "engine/logs/line_rules.h"
#include "engine/logs/plain_line.h"
#include "engine/logs/record_queue.h"
#include "engine/logs/split_lines.h"
#include "engine/logs/structured_line.h"

enum { MOST_LAYERS = 5, MOST_REPEATS_DIGITS = 7 };

static const char TEXT[] = "text";

typedef struct {
    PlainLayout layout;
    JsonLines *json;
    GString *cleaned;   /* its text, if that needed it */
    GPtrArray *columns; /* LogMember or NULL, by the last header; empty without one */
} Layer;

struct LineParser {
    Layer layers[MOST_LAYERS];
    LineRules *rules;
    Members *members;
    SplitLines *split;
    RecordQueue *queue;
    bool single_lines;
    GString *cleaned; /* the line, if it needed that */
    ParserSummary summary;
    ParsedLine line;          /* the one being read */
    const char *unknown_zone; /* of its time; or NULL */
    Fields fields;            /* of the layer being read */
};

/* What is left to do after a layer. */
typedef enum { LINE_READ, LINE_NESTED, LINE_UNFINISHED } Outcome;

LineParser *line_parser_new(const ParserOptions *options) {
    LineParser *parser = g_new(LineParser, 1);
    *parser = (LineParser){.rules = line_rules_new(options->formats),
                           .members = members_new(options->formats),
                           .split = split_lines_new(),
                           .queue = record_queue_new(options->formats, options->single_lines,
                                                     options->sink, options->data),
                           .single_lines = options->single_lines,
                           .cleaned = g_string_new(NULL),
                           .summary = {.formats = g_array_new(false, false, sizeof(FormatCount)),
                                       .warnings = g_ptr_array_new()}};
    for (size_t i = 0; i < MOST_LAYERS; i++) {
        parser->layers[i] = (Layer){{.clock = options->clock, .is_inner = i > 0},
                                    json_lines_new(),
                                    g_string_new(NULL),
                                    g_ptr_array_new()};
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
        json_lines_free(parser->layers[i].json);
        g_string_free(parser->layers[i].cleaned, true);
        g_ptr_array_unref(parser->layers[i].columns);
    }
    g_string_free(parser->cleaned, true);
    line_rules_free(parser->rules);
    members_free(parser->members);
    split_lines_free(parser->split);
    record_queue_free(parser->queue);
    g_array_unref(parser->summary.formats);
    g_ptr_array_unref(parser->summary.warnings);
    g_free(parser);
}

const ParserSummary *line_parser_summary(const LineParser *parser) {
    return &parser->summary;
}

Members *line_parser_members(LineParser *parser) {
    return parser->members;
}

/* `syntax` is a literal, and counts only without a format. */
static void count_format(LineParser *parser, const LogFormat *format, const char *syntax) {
    GArray *counts = parser->summary.formats;
    const char *name = format ? format->name : syntax;
    guint place = 0;
    while (place < counts->len && g_array_index(counts, FormatCount, place).name != name) {
        place++;
    }
    if (place == counts->len) {
        g_array_append_vals(counts, &(FormatCount){name, format, 0}, 1);
    }
    g_array_index(counts, FormatCount, place).lines++;
}

static void take_time(LineParser *parser, const LogClock *clock, TimeMs time) {
    ParserSummary *summary = &parser->summary;
    if (time != NO_TIME && parser->line.record.time == NO_TIME) {
        parser->line.record.time = time;
        parser->unknown_zone = *clock->unknown_zone ? clock->unknown_zone : NULL;
        summary->guessed_date = summary->guessed_date ? summary->guessed_date : clock->guessed;
        summary->guess_disproved |= clock->guess_disproved;
    }
}

static void take_level(ParsedLine *line, LogLevel level) {
    bool overrules = level != LEVEL_UNKNOWN && line->is_dated;
    line->record.level = overrules ? level : MAX(line->record.level, level);
}

static void take_names(ParsedLine *line, const Fields *fields, bool wraps) {
    LogRecord *record = &line->record;
    LogField naming = fields_has(fields, FIELD_COMPONENT) ? FIELD_COMPONENT : FIELD_POD;
    Slice name = fields_get(fields, naming);
    if (slice_is_empty(record->component) && !slice_is_empty(name)) {
        record->component = name;
        record->component.end -= slice_ends_with(name, ".service") ? strlen(".service") : 0;
        record->names_pod = naming == FIELD_POD;
    }
    /* The lines of a trace have the names of the outermost layer, and no others. */
    Slice stream = fields_get(fields, FIELD_STREAM);
    if (wraps && !slice_is_empty(name) && (line->depth == 1 || !line->is_object)) {
        line->source = XXH3_64bits_withSeed(name.at, slice_length(name), line->source);
    }
    if (wraps && !slice_is_empty(stream)) {
        line->source = XXH3_64bits_withSeed(stream.at, slice_length(stream), line->source);
    }
}

static void take_rare_fields(ParsedLine *line, const Fields *fields) {
    LogRecord *record = &line->record;
    Slice repeats = fields_get(fields, FIELD_REPEATS);
    if (slice_length(repeats) <= MOST_REPEATS_DIGITS && slice_is_all(repeats, G_ASCII_DIGIT)) {
        record->repeats = (unsigned)MAX(slice_number(repeats) - 1, 0);
    }
    if (fields_has(fields, FIELD_EXCEPTION_TYPE) || fields_has(fields, FIELD_EXCEPTION_MESSAGE)) {
        Slice message = fields_get(fields, FIELD_EXCEPTION_MESSAGE);
        record->exception =
            (Exception){fields_get(fields, FIELD_EXCEPTION_TYPE), slice_take_until(&message, '\n')};
    }
    line->stack = fields_has(fields, FIELD_STACK) ? fields->values[FIELD_STACK] : line->stack;
    if (fields_has(fields, FIELD_TRACE_ID)) {
        record->trace_id = fields->values[FIELD_TRACE_ID];
    }
}

/* All but the message and the request. `format` may be NULL. */
static void take_fields(LineParser *parser, Layer *layer, const LogFormat *format, bool wraps) {
    enum {
        RARE = 1 << FIELD_REPEATS | 1 << FIELD_EXCEPTION_TYPE | 1 << FIELD_EXCEPTION_MESSAGE |
               1 << FIELD_STACK | 1 << FIELD_TRACE_ID
    };
    const Fields *fields = &parser->fields;
    ParsedLine *line = &parser->line;
    line->is_headed = true;
    line->is_dated |= fields_has(fields, FIELD_TIME);
    if (line->record.time == NO_TIME) {
        LogClock *clock = &layer->layout.clock;
        GTimeZone *usual = clock->zone;
        clock->zone = format && format->zone ? format->zone : usual;
        take_time(parser, clock, fields_time(fields, clock));
        clock->zone = usual;
    }
    if (fields_has(fields, FIELD_LEVEL) || fields_has(fields, FIELD_PRIORITY)) {
        take_level(line, format ? log_format_level(format, fields) : fields_level(fields));
    }
    take_names(line, fields, wraps);
    if (fields->present & RARE) {
        take_rare_fields(line, fields);
    }
}

static void take_request(LineParser *parser, bool needs_method) {
    Request *request = &parser->line.record.request;
    if (request->status == 0 && fields_has(&parser->fields, FIELD_STATUS)) {
        *request = fields_request(&parser->fields);
        if (needs_method && !slice_is_all(request->method, G_ASCII_UPPER)) {
            *request = (Request){0};
        }
    }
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

/* In a message, as `key=value`. */
static void find_request(LineParser *parser) {
    if (has_method_field(parser->line.record.message)) {
        logfmt_pairs_read(parser->line.record.message, parser->members);
        members_resolve(parser->members, &parser->fields);
        take_request(parser, true);
    }
}

/* The message is another program's line, or a piece of one. */
static Outcome nest(LineParser *parser, bool is_piece) {
    ParsedLine *line = &parser->line;
    is_piece |= fields_has(&parser->fields, FIELD_PARTIAL) &&
                slice_is_among(parser->fields.values[FIELD_PARTIAL],
                               (const char *const[]){"p", "true", NULL});
    if (is_piece && !parser->single_lines && split_lines_add(parser->split, line)) {
        return LINE_UNFINISHED;
    }
    split_lines_complete(parser->split, line);
    return LINE_NESTED;
}

static void take_columns(LineParser *parser, Layer *layer, Slice names) {
    char separator = slice_has(names, '\t') ? '\t' : ' ';
    g_ptr_array_set_size(layer->columns, 0);
    while (!slice_is_empty(names)) {
        Slice name = slice_take_until(&names, separator);
        g_ptr_array_add(layer->columns, members_look_up(parser->members, name));
    }
}

static Outcome take_rule(LineParser *parser, Layer *layer, const LineRule *rule) {
    const Fields *fields = &parser->fields;
    ParsedLine *line = &parser->line;
    LogField inner = fields_has(fields, FIELD_LINE) ? FIELD_LINE : FIELD_RECORD;
    bool wraps = fields_has(fields, inner);
    count_format(parser, rule->format, NULL);
    if (rule->warning && !g_ptr_array_find(parser->summary.warnings, rule->warning, NULL)) {
        g_ptr_array_add(parser->summary.warnings, rule->warning);
    }
    if (fields_has(fields, FIELD_COLUMNS)) {
        take_columns(parser, layer, fields->values[FIELD_COLUMNS]);
    }
    take_fields(parser, layer, rule->format, wraps);
    take_level(line, rule->level);
    take_request(parser, false);
    line->record.message = fields_get(fields, wraps ? inner : FIELD_MESSAGE);
    if (wraps) {
        line->is_structured |= inner == FIELD_RECORD;
        return nest(parser, false);
    }
    line->rule = rule;
    find_request(parser);
    return LINE_READ;
}

/* A message's further lines may be a stack trace. */
static void keep_first_line(ParsedLine *line) {
    Slice rest = line->record.message;
    line->record.message = slice_take_until(&rest, '\n');
    line->record.message.end -= slice_last(line->record.message) == '\r';
    line->stack = slice_is_empty(line->stack) ? rest : line->stack;
}

/* The members have been resolved. `rule` may be NULL. */
static Outcome take_object(LineParser *parser, Layer *layer, const ObjectRule *rule,
                           const char *syntax) {
    const Fields *fields = &parser->fields;
    ParsedLine *line = &parser->line;
    LogField inner = fields_has(fields, FIELD_LINE)     ? FIELD_LINE
                     : fields_has(fields, FIELD_RECORD) ? FIELD_RECORD
                                                        : FIELD_MESSAGE;
    Slice message = fields_get(fields, inner);
    bool is_ended = slice_last(message) == '\n';
    line->is_object = inner != FIELD_LINE && !is_ended;
    line->is_structured |= line->is_object;
    line->is_dated = true;
    line->is_borrowed = false;
    count_format(parser, rule ? rule->format : NULL, syntax);
    take_fields(parser, layer, rule ? rule->format : NULL, true);
    take_request(parser, !rule || !(rule->fields >> FIELD_STATUS & 1));
    if (!fields_has(fields, inner)) {
        bool is_request = line->record.request.status != 0;
        line->record.message = is_request ? message : line->record.message;
        parser->summary.has_words |= is_request || fields_has(fields, FIELD_LEVEL);
        return LINE_READ;
    }
    line->record.message = message;
    return nest(parser,
                rule && rule->split_at > 0 && !is_ended && slice_length(message) >= rule->split_at);
}

/* Parted by tabs, or else by spaces. False if there are not as many as the header had names. */
static bool read_columns(LineParser *parser, const Layer *layer, Slice text) {
    char separator = slice_has(text, '\t') ? '\t' : ' ';
    text = slice_trim_end(text);
    members_reset(parser->members);
    guint column = 0;
    for (; column < layer->columns->len && !slice_is_empty(text); column++) {
        members_set(parser->members, layer->columns->pdata[column],
                    slice_take_until(&text, separator));
    }
    return column == layer->columns->len && slice_is_empty(text);
}

/* The name of the syntax, or NULL if the text has no named values. */
static const char *read_members(LineParser *parser, const Layer *layer, Slice text,
                                const ObjectRule **rule) {
    enum { SAYS_SOMETHING = 1 << FIELD_TIME | 1 << FIELD_MESSAGE | 1 << FIELD_LINE };
    const char *syntax = NULL;
    bool is_whole = false;
    if (slice_peek(text, 0) == '{') {
        is_whole = json_line_read(layer->json, text, parser->members);
        syntax = "JSON";
    } else if (logfmt_line_recognise(text)) {
        logfmt_pairs_read(text, parser->members);
        syntax = "logfmt";
    } else if (layer->columns->len > 0 && read_columns(parser, layer, text)) {
        syntax = "columns";
    } else {
        return NULL;
    }
    *rule = members_resolve(parser->members, &parser->fields);
    return is_whole || *rule || (parser->fields.present & SAYS_SOMETHING) ? syntax : NULL;
}

static const LogFormat *open_format(const void *data) {
    const LineParser *parser = data;
    return record_queue_open_format(parser->queue, parser->line.source);
}

static Outcome read_text(LineParser *parser, Layer *layer, RuleContext *context) {
    ParsedLine *line = &parser->line;
    PlainHeader header = plain_header_start(&layer->layout, line->inner);
    line->is_dated = header.time != NO_TIME;
    if (line->is_dated) {
        take_time(parser, &layer->layout.clock, header.time);
        context->after_time = true;
        context->starts_with_level = header.level != LEVEL_UNKNOWN;
        const LineRule *rule =
            line_rules_match(parser->rules, header.rest, context, &parser->fields);
        if (rule) {
            return take_rule(parser, layer, rule);
        }
        if (slice_peek(header.rest, 0) == '{' ||
            (logfmt_line_recognise(header.rest) && slice_contains(header.rest, slice_of("msg=")))) {
            line->record.message = header.rest;
            return LINE_NESTED;
        }
    }
    plain_header_finish(&layer->layout, &header);
    line->is_headed = !header.is_bare;
    if (line->is_headed) {
        count_format(parser, NULL, TEXT);
    }
    take_level(line, header.level);
    line->record.message = header.message;
    find_request(parser);
    return LINE_READ;
}

static Outcome read_layer(LineParser *parser) {
    ParsedLine *line = &parser->line;
    Layer *layer = &parser->layers[line->depth++];
    /* Only what was unescaped or joined can have these anew. */
    if (!line->is_borrowed) {
        keep_first_line(line);
        if (text_needs_cleaning(line->record.message)) {
            line->record.message = text_clean(line->record.message, layer->cleaned);
        }
    }
    line->inner = line->record.message;
    line->is_dated = false;
    RuleContext context = {.is_inner = line->depth > 1, .open_format = open_format, .data = parser};
    const LineRule *rule = line_rules_match(parser->rules, line->inner, &context, &parser->fields);
    if (rule) {
        return take_rule(parser, layer, rule);
    }
    const ObjectRule *object = NULL;
    const char *syntax = read_members(parser, layer, line->inner, &object);
    return syntax ? take_object(parser, layer, object, syntax) : read_text(parser, layer, &context);
}

static void read_layers(LineParser *parser, Outcome outcome) {
    ParsedLine *line = &parser->line;
    ParserSummary *summary = &parser->summary;
    while (outcome == LINE_NESTED && line->depth < MOST_LAYERS) {
        outcome = read_layer(parser);
        if (line->depth == 1 && line->record.time != NO_TIME) {
            line_rules_note_unprefixed(parser->rules);
        }
    }
    if (outcome == LINE_UNFINISHED) {
        return;
    }
    if (parser->unknown_zone) {
        g_strlcpy(summary->unknown_zone, g_steal_pointer(&parser->unknown_zone), ZONE_NAME_BYTES);
        line->record.time = NO_TIME;
    }
    summary->has_times |= line->record.time != NO_TIME;
    summary->has_words |= line->depth > 1 || (line->is_headed && !line->is_object);
    record_queue_add(parser->queue, line);
}

static void start_line(LineParser *parser, Slice text) {
    static const ParsedLine blank;
    parser->line = blank;
    parser->line.record.text = parser->line.record.message = text;
    parser->unknown_zone = NULL;
    parser->summary.lines++;
}

void line_parser_read(LineParser *parser, Slice lines) {
    while (!slice_is_empty(lines)) {
        Slice text = slice_take_until(&lines, '\n');
        text.end -= slice_last(text) == '\r';
        /* A crash leaves a run of zeros before the first line written after it. */
        while (!slice_is_empty(text) && *text.at == '\0') {
            text.at++;
        }
        bool is_clean = !text_needs_cleaning(text);
        start_line(parser, is_clean ? text : text_clean(text, parser->cleaned));
        parser->line.is_borrowed = is_clean;
        read_layers(parser, LINE_NESTED);
    }
    record_queue_detach(parser->queue);
}

void line_parser_read_row(LineParser *parser, Slice text) {
    start_line(parser, text);
    parser->line.depth = 1;
    const ObjectRule *rule = members_resolve(parser->members, &parser->fields);
    read_layers(parser, take_object(parser, parser->layers, rule, "CSV"));
}

void line_parser_flush(LineParser *parser, bool at_end) {
    while (at_end && split_lines_take_any(parser->split, &parser->line)) {
        read_layers(parser, LINE_NESTED);
    }
    record_queue_flush(parser->queue);
}
