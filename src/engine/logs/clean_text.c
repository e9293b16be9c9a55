#include "engine/logs/clean_text.h"

#include <stdint.h>

enum { ESCAPE = 033, LANES = 16 };

typedef signed char Bytes __attribute__((vector_size(LANES)));

bool text_needs_cleaning(Slice text) {
    Bytes found = {0};
    Bytes bytes = {0};
    if (slice_length(text) < LANES) {
        slice_copy(text, (char *)&bytes, LANES);
    } else {
        for (; slice_length(text) > LANES; text.at += LANES) {
            memcpy(&bytes, text.at, LANES);
            found |= (bytes < 0) | (bytes == ESCAPE);
        }
        memcpy(&bytes, text.end - LANES, LANES);
    }
    found |= (bytes < 0) | (bytes == ESCAPE);
    uint64_t halves[2];
    memcpy(halves, &found, LANES);
    return halves[0] | halves[1];
}

/* By ECMA-48, a code is ESC [, parameters and a letter; or, as tput resets colours, ESC ( B. */
static void skip_code(Slice *text) {
    if (slice_take(text, "[") || slice_take(text, "(")) {
        while (slice_peek(*text, 0) >= '0' && slice_peek(*text, 0) <= '?') {
            text->at++;
        }
        text->at += g_ascii_isalpha(slice_peek(*text, 0));
    }
}

Slice text_clean(Slice text, GString *buffer) {
    char *out = g_string_set_size(buffer, slice_length(text))->str;
    while (!slice_is_empty(text)) {
        if (slice_take(&text, "\033")) {
            skip_code(&text);
        } else if (slice_take(&text, "\u00a0") || slice_take(&text, "\u202f")) {
            *out++ = ' ';
        } else if (!slice_take(&text, "\ufeff")) {
            *out++ = *text.at++;
        }
    }
    return (Slice){buffer->str, out};
}
