#include "engine/logs/structured_line.h"

#include "base/json_reader.h"
#include "base/limits.h"
#include "base/number.h"

enum { PATH_BYTES = 64 }; /* longer than any name of a field */

struct JsonLines {
    JsonReader *reader; /* fed line after line; NULL after one that left it unusable */
    Fields *fields;
    char path[PATH_BYTES];               /* the keys that lead here, joined by dots */
    size_t path_ends[LIMIT_NESTING + 1]; /* per depth; PATH_BYTES where nothing is wanted */
    const FieldName *name;               /* of the value to come */
    GString *bytes; /* journald writes a MESSAGE with control characters as a list of numbers */
    bool in_message;
    bool complete;
};

static void take_key(JsonLines *lines, const JsonEvent *event) {
    size_t start = event->depth > 1 ? lines->path_ends[event->depth - 1] + 1 : 0;
    size_t end = MIN(start + event->length, PATH_BYTES);
    lines->path_ends[event->depth] = end;
    lines->name = NULL;
    lines->in_message = json_event_is(event, "MESSAGE");
    if (end < PATH_BYTES) {
        memcpy(lines->path + start, event->text, event->length);
        lines->path[end] = '.';
        lines->name = fields_look_up(lines->fields, (Slice){lines->path, lines->path + end});
    }
}

static bool take_event(const JsonEvent *event, void *data, GError **error G_GNUC_UNUSED) {
    JsonLines *lines = data;
    if (event->kind == JSON_KEY) {
        take_key(lines, event);
        return true;
    }
    Slice value = {event->text, event->text + event->length};
    if (lines->in_message && event->kind == JSON_NUMBER && event->depth == 2 &&
        event->length <= 3) {
        g_string_append_c(lines->bytes, (char)slice_number(value));
    } else if (event->kind == JSON_STRING || event->kind == JSON_NUMBER) {
        fields_set(lines->fields, lines->name, value);
    } else if (event->kind == JSON_ARRAY_START) {
        lines->path_ends[event->depth + 1] = PATH_BYTES;
        g_string_truncate(lines->bytes, 0);
    } else if (event->kind == JSON_ARRAY_END && lines->in_message) {
        fields_set(lines->fields, fields_look_up(lines->fields, slice_of("message")),
                   (Slice){lines->bytes->str, lines->bytes->str + lines->bytes->len});
    }
    lines->name = NULL;
    lines->complete = event->depth == 0 && event->kind == JSON_OBJECT_END;
    return true;
}

JsonLines *json_lines_new(void) {
    JsonLines *lines = g_new0(JsonLines, 1);
    lines->bytes = g_string_new(NULL);
    return lines;
}

void json_lines_free(JsonLines *lines) {
    json_reader_free(lines->reader);
    g_string_free(lines->bytes, true);
    g_free(lines);
}

static bool is_record(const Fields *fields) {
    return fields_has(fields, FIELD_TIME) || fields_has(fields, FIELD_MESSAGE);
}

/* Most lines are flat objects without escapes, which this reads much faster than the parser.
 * False for any other. `text` follows the opening brace. */
static bool read_flat_object(Slice text, Fields *fields) {
    if (slice_has(text, '\\')) {
        return false;
    }
    do {
        slice_take(&text, " ");
        Slice key = slice_take(&text, "\"") ? slice_take_until(&text, '"') : (Slice){0};
        if (!key.at || !slice_take(&text, ":")) {
            return false;
        }
        slice_take(&text, " ");
        Slice value = {text.at, text.at};
        if (slice_take(&text, "\"")) {
            value = slice_take_until(&text, '"');
        } else if (slice_take(&text, "true") || slice_take(&text, "false") ||
                   slice_take(&text, "null")) {
            continue;
        } else {
            double number;
            value.end = text.at += number_scan(text.at, slice_length(text), &number);
        }
        fields_set(fields, fields_look_up(fields, key), value);
    } while (slice_take(&text, ","));
    return slice_take(&text, "}") && slice_is_empty(text);
}

bool json_line_read(JsonLines *lines, Slice text, Fields *fields) {
    if (slice_peek(text, 0) != '{') {
        return false;
    }
    fields_reset(fields);
    if (read_flat_object((Slice){text.at + 1, text.end}, fields)) {
        return true;
    }
    fields_reset(fields);
    lines->fields = fields;
    lines->complete = false;
    lines->reader = lines->reader ? lines->reader : json_reader_new("", take_event, lines);
    bool valid = json_reader_feed(lines->reader, text.at, slice_length(text), NULL);
    if (!valid || !lines->complete || slice_last(text) != '}') {
        g_clear_pointer(&lines->reader, json_reader_free);
    }
    return lines->complete || is_record(fields);
}

static Slice take_logfmt_key(Slice *text) {
    Slice key = {text->at, text->at};
    while (key.end < text->end &&
           (g_ascii_isalnum(*key.end) || *key.end == '_' || *key.end == '.' || *key.end == '@')) {
        key.end++;
    }
    text->at = key.end;
    return key;
}

void logfmt_pairs_read(Slice text, Fields *fields) {
    fields_reset(fields);
    while (!slice_is_empty(text)) {
        Slice key = take_logfmt_key(&text);
        bool has_value = slice_take(&text, "=");
        Slice value =
            slice_take(&text, "\"") ? slice_take_quoted(&text) : slice_take_until(&text, ' ');
        if (has_value) {
            fields_set(fields, fields_look_up(fields, key), value);
        }
        slice_take(&text, " ");
    }
}

bool logfmt_line_read(Slice text, Fields *fields) {
    Slice first = text;
    if (g_ascii_isdigit(slice_peek(text, 0)) || slice_is_empty(take_logfmt_key(&first)) ||
        slice_peek(first, 0) != '=') {
        return false;
    }
    logfmt_pairs_read(text, fields);
    return is_record(fields);
}
