#include "ingest/otlp/json_cursor.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/number.h"

enum { REPLACEMENT_CHARACTER = 0xfffd, MOST_DIGITS = 19 };

/* Where a cursor stands after a failure. Nothing writes to an empty text. */
static const char NOTHING[INPUT_PADDING];

JsonCursor json_cursor_of_text(char *text, size_t size) {
    return (JsonCursor){.at = text, .end = text + size, .line = 1};
}

JsonCursor json_cursor_of_stream(InputStream *stream) {
    JsonCursor json = json_cursor_of_text((char *)NOTHING, 0);
    json.stream = stream;
    json.buffer = g_byte_array_new();
    json_release(&json);
    return json;
}

void json_cursor_clear(JsonCursor *json) {
    g_clear_pointer(&json->buffer, g_byte_array_unref);
    g_clear_error(&json->error);
}

bool json_fail(JsonCursor *json, const char *problem) {
    if (!json->problem) {
        json->problem = problem;
        json->ran_out = json->at >= json->end;
    }
    json->at = json->end = (char *)NOTHING;
    json->is_first = false;
    return false;
}

bool json_cursor_check(JsonCursor *json, const char *name, GError **error) {
    if (json->error) {
        g_propagate_error(error, g_steal_pointer(&json->error));
        return false;
    }
    if (json->ran_out && json->stream) {
        return error_set(error, ERROR_LIMIT,
                         "%s:%zu: a span or a record is larger than the limit of %zu MiB", name,
                         json->line, LIMIT_SPAN_BYTES / MEBIBYTE);
    }
    if (json->ran_out) {
        return error_set(error, ERROR_INPUT,
                         "%s:%zu: the JSON ends too early; copy or export it again", name,
                         json->line);
    }
    return !json->problem || error_set(error, json->is_past_limit ? ERROR_LIMIT : ERROR_INPUT,
                                       "%s:%zu: %s", name, json->line, json->problem);
}

void json_release(JsonCursor *json) {
    size_t left = (size_t)(json->end - json->at);
    if (!json->stream || json->problem || left >= LIMIT_SPAN_BYTES) {
        return;
    }
    GByteArray *buffer = json->buffer;
    if (left > 0) {
        memmove(buffer->data, json->at, left);
    }
    g_byte_array_set_size(buffer, (guint)left);
    while (json->stream && buffer->len < 2 * LIMIT_SPAN_BYTES) {
        InputBlock block;
        if (!input_stream_next_block(json->stream, &block, &json->error)) {
            json_fail(json, "it cannot be read");
            return;
        }
        g_byte_array_append(buffer, (guint8 *)block.text, (guint)block.size);
        json->stream = block.size > 0 ? json->stream : NULL;
    }
    size_t size = buffer->len;
    g_byte_array_append(buffer, (const guint8 *)NOTHING, sizeof NOTHING);
    json->at = (char *)buffer->data;
    json->end = json->at + size;
}

void json_skip_space(JsonCursor *json) {
    for (; json->at < json->end && g_ascii_isspace(*json->at); json->at++) {
        json->line += *json->at == '\n';
    }
}

bool json_has_more(JsonCursor *json) {
    do {
        json_release(json);
        json_skip_space(json);
    } while (json->at == json->end && json->stream && !json->problem);
    json_release(json);
    return json->at < json->end;
}

bool json_enter_other(JsonCursor *json, char opener) {
    if (json_take(json, "null")) {
        return false;
    }
    return json_fail(json,
                     opener == '{' ? "an object was expected here" : "an array was expected here");
}

/* After "\u". -1 unless four hexadecimal digits follow. */
static int code_unit(const char *at) {
    int unit = 0;
    for (int i = 0; i < 4; i++) {
        int digit = g_ascii_xdigit_value(at[i]);
        if (digit < 0) {
            return -1;
        }
        unit = unit * 16 + digit;
    }
    return unit;
}

/* After a backslash. Returns the end of what it wrote, or NULL. */
static char *unescape(JsonCursor *json, char *out) {
    static const char letters[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = memchr(letters, *json->at, sizeof letters - 1);
    if (letter) {
        json->at++;
        *out = meanings[letter - letters];
        return out + 1;
    }
    int unit = *json->at == 'u' ? code_unit(json->at + 1) : -1;
    if (unit < 0) {
        return NULL;
    }
    json->at += 5;
    int low = unit >> 10 == 0x36 && memcmp(json->at, "\\u", 2) == 0 ? code_unit(json->at + 2) : 0;
    if (low >> 10 == 0x37) {
        json->at += 6;
        unit = 0x10000 + ((unit & 0x3ff) << 10) + (low & 0x3ff);
    }
    gunichar character = (gunichar)unit;
    return out + g_unichar_to_utf8(
                     g_unichar_validate(character) ? character : REPLACEMENT_CHARACTER, out);
}

Slice json_string_escaped(JsonCursor *json, char *start) {
    char *out = json->at;
    while (*json->at == '\\') {
        json->at++;
        if (!(out = unescape(json, out))) {
            json_fail(json, "a backslash in a string starts no escape");
            return (Slice){NOTHING, NOTHING};
        }
        size_t length = (size_t)(json_find_special(json->at) - json->at);
        memmove(out, json->at, length);
        out += length;
        json->at += length;
    }
    if (*json->at != '"') {
        json_fail(json, "a string has no closing quote, or holds a control character");
        return (Slice){NOTHING, NOTHING};
    }
    json->at++;
    return (Slice){start, out};
}

Slice json_key_to_camel_case(Slice key) {
    char *out = (char *)key.at;
    for (const char *at = key.at; at < key.end; at++) {
        *out++ = *at == '_' && at + 1 < key.end ? g_ascii_toupper(*++at) : *at;
    }
    return (Slice){key.at, out};
}

static void container_skip(JsonCursor *json, char opener) {
    if (++json->depth > LIMIT_NESTING) {
        json->is_past_limit = true;
        json_fail(json, "arrays and objects are nested deeper than the limit of " G_STRINGIFY(
                            LIMIT_NESTING));
    }
    Slice key;
    for (bool open = json_enter(json, opener);
         open && (opener == '{' ? json_next_member(json, &key) : json_next_item(json));) {
        json_skip(json);
    }
    json->depth--;
}

Slice json_bare_text(JsonCursor *json) {
    char *start = json->at;
    if (*start == '{' || *start == '[') {
        if (!json_take(json, "[]") && !json_take(json, "{}")) {
            container_skip(json, *start);
        }
        return (Slice){NOTHING, NOTHING};
    }
    char *at = start;
    while (g_ascii_isalnum(*at) || *at == '.' || *at == '-' || *at == '+') {
        at++;
    }
    json->at = at;
    if (g_ascii_isdigit(*start) || *start == '-') {
        return (Slice){start, at};
    }
    /* Python writes the last two. */
    static const char *const words[] = {"true", "false", "nan", "infinity", NULL};
    if (slice_is_among((Slice){start, at}, words)) {
        return (Slice){start, at};
    }
    if (at - start != 4 || memcmp(start, "null", 4) != 0) {
        json_fail(json, "a value was expected here");
    }
    return (Slice){NOTHING, NOTHING};
}

/* False unless all are digits. Pairs, then fours, then all eight are joined by multiplication. */
static bool eight_digits(const char *at, uint64_t *value) {
    uint64_t word = 0;
    memcpy(&word, at, sizeof word);
    word = GUINT64_FROM_LE(word) ^ UINT64_C(0x3030303030303030);
    if ((word | (word + UINT64_C(0x0606060606060606))) & UINT64_C(0xf0f0f0f0f0f0f0f0)) {
        return false;
    }
    word = (word * 10 + (word >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
    word = (word * 100 + (word >> 16)) & UINT64_C(0x0000ffff0000ffff);
    *value = *value * 100000000 + (uint32_t)(word * 10000 + (word >> 32));
    return true;
}

int64_t json_natural(JsonCursor *json) {
    Slice text = json_text(json);
    uint64_t value = 0;
    const char *at = text.at;
    if (slice_length(text) <= MOST_DIGITS) {
        while (text.end - at >= 8 && eight_digits(at, &value)) {
            at += 8;
        }
        for (; at < text.end && g_ascii_isdigit(*at); at++) {
            value = value * 10 + (uint64_t)(*at - '0');
        }
    }
    if (at == text.end) {
        return value <= INT64_MAX ? (int64_t)value : -1;
    }
    double number = 0; /* as jq and JavaScript write a large one: 1.7e+18 */
    bool fits =
        number_parse(text.at, slice_length(text), &number) && number >= 0 && number < 0x1p63;
    return fits ? (int64_t)number : -1;
}
