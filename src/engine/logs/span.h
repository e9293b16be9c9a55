/* engine/logs/span.h: a borrowed piece of a line, and the steps of reading one from the left. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

typedef struct {
    const char *at;
    const char *end;
} Span;

static inline Span span_of(const char *text) {
    return (Span){text, text + strlen(text)};
}

static inline size_t span_length(Span span) {
    return (size_t)(span.end - span.at);
}

static inline bool span_is_empty(Span span) {
    return span.at == span.end;
}

/* NUL past the end. */
static inline char span_peek(Span span, size_t ahead) {
    return ahead < span_length(span) ? span.at[ahead] : '\0';
}

/* NUL if it is empty. */
static inline char span_last(Span span) {
    return span_is_empty(span) ? '\0' : span.end[-1];
}

static inline bool span_starts_with(Span span, const char *text) {
    return span_length(span) >= strlen(text) && memcmp(span.at, text, strlen(text)) == 0;
}

static inline bool span_ends_with(Span span, const char *text) {
    size_t length = strlen(text);
    return span_length(span) >= length && memcmp(span.end - length, text, length) == 0;
}

/* The first `c`, or the end. */
static inline const char *span_find(Span span, char c) {
    const char *found = span_is_empty(span) ? NULL : memchr(span.at, c, span_length(span));
    return found ? found : span.end;
}

static inline bool span_has(Span span, char c) {
    return span_find(span, c) != span.end;
}

/* Steps over `text` if the span starts with it. */
static inline bool span_take(Span *span, const char *text) {
    bool found = span_starts_with(*span, text);
    span->at += found ? strlen(text) : 0;
    return found;
}

/* Steps over the bytes that are among `kinds`, such as G_ASCII_DIGIT, and returns them. */
static inline Span span_take_all(Span *span, GAsciiType kinds) {
    const char *start = span->at;
    while (span->at < span->end && (g_ascii_table[(guchar)*span->at] & kinds)) {
        span->at++;
    }
    return (Span){start, span->at};
}

static inline bool span_is_all(Span span, GAsciiType kinds) {
    return !span_is_empty(span_take_all(&span, kinds)) && span_is_empty(span);
}

/* Returns what comes before the next `c`, and steps past both. */
static inline Span span_take_until(Span *span, char c) {
    Span taken = {span->at, span_find(*span, c)};
    span->at = taken.end + (taken.end < span->end);
    return taken;
}

/* After an opening quote: returns the text, escapes and all, and steps past the closing one. */
static inline Span span_take_quoted(Span *span) {
    Span taken = {span->at, span_take_until(span, '"').end};
    while (span_last(taken) == '\\' && !span_ends_with(taken, "\\\\") && !span_is_empty(*span)) {
        taken.end = span_take_until(span, '"').end;
    }
    return taken;
}

/* Of digits, no more than nine. */
static inline int span_number(Span digits) {
    int value = 0;
    for (; digits.at < digits.end; digits.at++) {
        value = value * 10 + (*digits.at - '0');
    }
    return value;
}

/* Whether it is one of the NULL-terminated `words`, which are in lower case, in any case. */
static inline bool span_is_among(Span span, const char *const *words) {
    char first = (char)(span_peek(span, 0) | ('a' ^ 'A'));
    for (; *words; words++) {
        if (**words == first && strlen(*words) == span_length(span) &&
            g_ascii_strncasecmp(span.at, *words, span_length(span)) == 0) {
            return true;
        }
    }
    return false;
}

/* As much as there is room for, without a NUL. Returns how much that is. */
size_t span_copy(Span span, char *to, size_t room);
