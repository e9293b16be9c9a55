/* ingest/otlp/json_cursor.h: JSON that its reader pulls, value by value, straight from the text.
 * Spans come by the gigabyte, and this reads them several times as fast as base/json_reader.h.
 *
 *     Slice key;
 *     for (bool open = json_enter(json, '{'); open && json_next_member(json, &key);) {
 *         ... read or skip exactly one value ...
 *     }
 *
 * After a failure every function does nothing and every loop ends, so check `problem` once. */
#pragma once

#include "base/input_stream.h"
#include "base/slice.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef struct {
    char *at;
    char *end;           /* holds a NUL or a line end */
    bool is_first;       /* in an array or object that has just begun */
    bool snake_case;     /* set it to have keys such as trace_id turned into traceId */
    unsigned depth;      /* of values that are being skipped */
    const char *problem; /* static text; NULL while all is well */
    bool is_past_limit;
    bool ran_out; /* the problem is that the text ends too early */
    size_t line;  /* from 1 */

    InputStream *stream; /* NULL if all is in memory, or has been read */
    GByteArray *buffer;
    GError *error; /* of the stream */
} JsonCursor;

/* Escapes are undone in place. `text[size]` is a NUL or a line end, and INPUT_PADDING bytes after
 * it may be read. */
JsonCursor json_cursor_of_text(char *text, size_t size);
/* Borrows the stream. What lies between two calls of json_release may take LIMIT_SPAN_BYTES. */
JsonCursor json_cursor_of_stream(InputStream *stream);
void json_cursor_clear(JsonCursor *json);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JsonCursor, json_cursor_clear)

/* True if all is well; else sets `error` to "name:line: ...". */
bool json_cursor_check(JsonCursor *json, const char *name, GError **error);

/* Always false. `problem` is static. */
bool json_fail(JsonCursor *json, const char *problem);

/* Says that no slice is in use any longer, so that more of a stream may take its place. */
void json_release(JsonCursor *json);

/* Whether another document follows. Releases. */
bool json_has_more(JsonCursor *json);

/* The slow parts of the functions below. */
void json_skip_space(JsonCursor *json);
bool json_enter_other(JsonCursor *json, char opener);
Slice json_string_escaped(JsonCursor *json, char *start);
Slice json_key_to_camel_case(Slice key);

/* The first byte of what comes next; NUL at the end. */
static inline char json_peek(JsonCursor *json) {
    if (G_UNLIKELY((guchar)*json->at <= ' ')) {
        json_skip_space(json);
        return json->at < json->end ? *json->at : '\0';
    }
    return *json->at;
}

/* Steps over exactly these bytes, if they come next: a short cut through what senders always write.
 */
static inline bool json_take(JsonCursor *json, const char *text) {
    bool found = memcmp(json->at, text, strlen(text)) == 0;
    json->at += found ? strlen(text) : 0;
    return found;
}

/* `opener` is '{' or '['. False for null, which is no failure. */
static inline bool json_enter(JsonCursor *json, char opener) {
    if (G_UNLIKELY(json_peek(json) != opener)) {
        return json_enter_other(json, opener);
    }
    json->at++;
    json->is_first = true;
    return true;
}

static inline bool json_next(JsonCursor *json, char closer) {
    char c = json_peek(json);
    bool is_first = json->is_first;
    json->is_first = false;
    if (c == closer || (c == ',' && !is_first)) {
        json->at++;
        return c == ',';
    }
    return (is_first && c) || json_fail(json, "a comma or a closing bracket is missing");
}

static inline bool json_next_item(JsonCursor *json) {
    return json_next(json, ']');
}

/* The first quote, backslash or control character. */
static inline char *json_find_special(char *at) {
#ifdef __SSE2__
    for (;; at += sizeof(__m128i)) {
        __m128i bytes = _mm_loadu_si128((const void *)at);
        __m128i special = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')),
                                       _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')));
        __m128i control =
            _mm_cmpeq_epi8(_mm_and_si128(bytes, _mm_set1_epi8(-' ')), _mm_setzero_si128());
        unsigned found = (unsigned)_mm_movemask_epi8(_mm_or_si128(special, control));
        if (found) {
            return at + __builtin_ctz(found);
        }
    }
#else
    while (*at != '"' && *at != '\\' && (guchar)*at >= ' ') {
        at++;
    }
    return at;
#endif
}

/* After an opening quote. */
static inline Slice json_rest_of_string(JsonCursor *json) {
    char *start = json->at;
    json->at = json_find_special(start);
    if (G_UNLIKELY(*json->at != '"')) {
        return json_string_escaped(json, start);
    }
    return (Slice){start, json->at++};
}

static inline bool json_next_member(JsonCursor *json, Slice *key) {
    *key = (Slice){0};
    if (json->is_first || !json_take(json, ",\"")) {
        if (!json_next(json, '}')) {
            return false;
        }
        if (json_peek(json) != '"') {
            return json_fail(json, "a key in quotes is missing");
        }
        json->at++;
    }
    *key = json_rest_of_string(json);
    if (G_UNLIKELY(json_peek(json) != ':')) {
        return json_fail(json, "a colon is missing");
    }
    json->at++;
    if (G_UNLIKELY(json->snake_case)) {
        *key = json_key_to_camel_case(*key);
    }
    return true;
}

/* The text of a value that is not a string; see json_text. */
Slice json_bare_text(JsonCursor *json);

/* Any value. A string is unescaped, but may not be UTF-8; a number, true and false are as written;
 * null, an array and an object are empty. */
static inline Slice json_text(JsonCursor *json) {
    if (json_peek(json) != '"') {
        return json_bare_text(json);
    }
    json->at++;
    return json_rest_of_string(json);
}

static inline void json_skip(JsonCursor *json) {
    json_text(json);
}

/* Of a number, or of a string that holds one. 0 if there is none; -1 unless it lies from 0 to 2^63.
 */
int64_t json_natural(JsonCursor *json);
