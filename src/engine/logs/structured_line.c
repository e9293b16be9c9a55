#include "engine/logs/structured_line.h"

#include "base/json_reader.h"
#include "base/limits.h"

enum { PATH_BYTES = 96 }; /* longer than any name of a field */

struct JsonLines {
    JsonReader *reader; /* fed line after line; NULL after one that left it unusable */
    Members *members;
    char path[PATH_BYTES];               /* the keys that lead here, joined by dots */
    size_t path_ends[LIMIT_NESTING + 1]; /* per depth; PATH_BYTES where nothing is wanted */
    LogMember *member;                   /* of the value to come */
    GString *values;                     /* as long as the line, so that it never moves */
    size_t used;
    /* journald writes a value with control characters as a list of its bytes. */
    LogMember *listed;
    size_t list_start;
    bool complete;
};

static LogMember *take_key(JsonLines *lines, Slice key, size_t depth) {
    size_t start = depth > 1 ? lines->path_ends[depth - 1] + 1 : 0;
    size_t end = MIN(start + slice_length(key), PATH_BYTES);
    lines->path_ends[depth] = end;
    if (end == PATH_BYTES) {
        return NULL;
    }
    slice_copy(key, lines->path + start, PATH_BYTES);
    lines->path[end] = '.';
    return members_look_up(lines->members, (Slice){lines->path, lines->path + end});
}

static void append_value(JsonLines *lines, Slice value) {
    lines->used +=
        slice_copy(value, lines->values->str + lines->used, lines->values->len - lines->used);
}

static void set_from(JsonLines *lines, LogMember *member, size_t start) {
    members_set(lines->members, member,
                (Slice){lines->values->str + start, lines->values->str + lines->used});
}

static bool take_event(const JsonEvent *event, void *data, GError **error G_GNUC_UNUSED) {
    JsonLines *lines = data;
    Slice text = {event->text, event->text + event->length};
    LogMember *member = g_steal_pointer(&lines->member);
    LogMember *listed = g_steal_pointer(&lines->listed);
    if (event->kind == JSON_KEY) {
        lines->member = take_key(lines, text, event->depth);
    } else if (event->kind == JSON_ARRAY_START) {
        lines->path_ends[event->depth + 1] = PATH_BYTES;
        lines->listed = member;
        lines->list_start = lines->used;
    } else if (listed && event->kind == JSON_NUMBER && event->length <= 3) {
        char byte = (char)slice_number(text);
        append_value(lines, (Slice){&byte, &byte + 1});
        lines->listed = listed;
    } else if (listed && event->kind == JSON_ARRAY_END) {
        set_from(lines, listed, lines->list_start);
    } else if (member && (event->kind == JSON_STRING || event->kind == JSON_NUMBER)) {
        size_t start = lines->used;
        append_value(lines, text);
        set_from(lines, member, start);
    }
    lines->complete = event->depth == 0 && event->kind == JSON_OBJECT_END;
    return true;
}

JsonLines *json_lines_new(void) {
    JsonLines *lines = g_new0(JsonLines, 1);
    lines->values = g_string_new(NULL);
    return lines;
}

void json_lines_free(JsonLines *lines) {
    json_reader_free(lines->reader);
    g_string_free(lines->values, true);
    g_free(lines);
}

static void take_simple_value(Slice *text, Members *members, LogMember *member) {
    if (slice_take(text, "\"")) {
        members_set(members, member, slice_take_until(text, '"'));
    } else if (!slice_take(text, "true") && !slice_take(text, "false") &&
               !slice_take(text, "null")) {
        Slice number = {text->at, text->at};
        while (number.end < text->end && (g_ascii_isxdigit(*number.end) || *number.end == '.' ||
                                          *number.end == '-' || *number.end == '+')) {
            number.end++;
        }
        text->at = number.end;
        members_set(members, member, number);
    }
}

/* Most lines have neither escapes nor lists, and this reads those much faster than the parser.
 * False for any other. `text` follows the opening brace. */
static bool read_simple_object(JsonLines *lines, Slice text) {
    if (slice_has(text, '\\')) {
        return false;
    }
    for (size_t depth = 1; depth < LIMIT_NESTING;) {
        slice_take(&text, " ");
        Slice key = slice_take(&text, "\"") ? slice_take_until(&text, '"') : (Slice){0};
        if (!key.at || !slice_take(&text, ":")) {
            return false;
        }
        slice_take(&text, " ");
        if (slice_take(&text, "{")) {
            take_key(lines, key, depth++);
            continue;
        }
        take_simple_value(&text, lines->members,
                          depth == 1 ? members_look_up(lines->members, key)
                                     : take_key(lines, key, depth));
        while (depth > 0 && slice_take(&text, "}")) {
            depth--;
        }
        if (depth == 0 || !slice_take(&text, ",")) {
            return depth == 0 && slice_is_empty(text);
        }
    }
    return false;
}

bool json_line_read(JsonLines *lines, Slice text, Members *members) {
    lines->members = members;
    lines->used = 0;
    members_reset(members);
    if (read_simple_object(lines, (Slice){text.at + 1, text.end})) {
        return true;
    }
    members_reset(members);
    g_string_set_size(lines->values, slice_length(text));
    lines->member = lines->listed = NULL;
    lines->complete = false;
    lines->reader = lines->reader ? lines->reader : json_reader_new("", take_event, lines);
    bool valid = json_reader_feed(lines->reader, text.at, slice_length(text), NULL);
    if (!valid || !lines->complete || slice_last(text) != '}') {
        g_clear_pointer(&lines->reader, json_reader_free);
    }
    return lines->complete;
}

bool json_lines_has_copies(const JsonLines *lines) {
    return lines->used > 0;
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

void logfmt_pairs_read(Slice text, Members *members) {
    members_reset(members);
    while (!slice_is_empty(text)) {
        Slice key = take_logfmt_key(&text);
        bool has_value = slice_take(&text, "=");
        Slice value =
            slice_take(&text, "\"") ? slice_take_quoted(&text) : slice_take_until(&text, ' ');
        if (has_value) {
            members_set(members, members_look_up(members, key), value);
        }
        slice_take(&text, " ");
    }
}

bool logfmt_line_recognise(Slice text) {
    return !g_ascii_isdigit(slice_peek(text, 0)) && !slice_is_empty(take_logfmt_key(&text)) &&
           slice_peek(text, 0) == '=';
}
