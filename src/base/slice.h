/* base/slice.h: a borrowed piece of a line, and the steps of reading one from the left. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

typedef struct {
    const char *at;
    const char *end;
} Slice;

static inline Slice slice_of(const char *text) {
    return (Slice){text, text + strlen(text)};
}

static inline size_t slice_length(Slice slice) {
    return (size_t)(slice.end - slice.at);
}

static inline bool slice_is_empty(Slice slice) {
    return slice.at == slice.end;
}

/* NUL past the end. */
static inline char slice_peek(Slice slice, size_t ahead) {
    return ahead < slice_length(slice) ? slice.at[ahead] : '\0';
}

/* NUL if it is empty. */
static inline char slice_last(Slice slice) {
    return slice_is_empty(slice) ? '\0' : slice.end[-1];
}

static inline bool slice_starts_with(Slice slice, const char *text) {
    return slice_length(slice) >= strlen(text) && memcmp(slice.at, text, strlen(text)) == 0;
}

static inline bool slice_ends_with(Slice slice, const char *text) {
    size_t length = strlen(text);
    return slice_length(slice) >= length && memcmp(slice.end - length, text, length) == 0;
}

static inline bool slice_is_same(Slice slice, Slice other) {
    return slice_length(slice) == slice_length(other) &&
           (slice_is_empty(slice) || memcmp(slice.at, other.at, slice_length(slice)) == 0);
}

/* Its first `length` bytes, or all. */
static inline Slice slice_head(Slice slice, size_t length) {
    return length < slice_length(slice) ? (Slice){slice.at, slice.at + length} : slice;
}

static inline Slice slice_trim_end(Slice slice) {
    while (slice_last(slice) == ' ' || slice_last(slice) == '\t' || slice_last(slice) == '\r') {
        slice.end--;
    }
    return slice;
}

/* The first `c`, or the end. */
static inline const char *slice_find(Slice slice, char c) {
    const char *found = slice_is_empty(slice) ? NULL : memchr(slice.at, c, slice_length(slice));
    return found ? found : slice.end;
}

static inline bool slice_has(Slice slice, char c) {
    return slice_find(slice, c) != slice.end;
}

/* Steps over `text` if the slice starts with it. */
static inline bool slice_take(Slice *slice, const char *text) {
    bool found = slice_starts_with(*slice, text);
    slice->at += found ? strlen(text) : 0;
    return found;
}

/* Steps over the bytes that are among `kinds`, such as G_ASCII_DIGIT, and returns them. */
static inline Slice slice_take_all(Slice *slice, GAsciiType kinds) {
    const char *start = slice->at;
    while (slice->at < slice->end && (g_ascii_table[(guchar)*slice->at] & kinds)) {
        slice->at++;
    }
    return (Slice){start, slice->at};
}

static inline bool slice_is_all(Slice slice, GAsciiType kinds) {
    return !slice_is_empty(slice_take_all(&slice, kinds)) && slice_is_empty(slice);
}

/* Returns what comes before the next `c`, and steps past both. */
static inline Slice slice_take_until(Slice *slice, char c) {
    Slice taken = {slice->at, slice_find(*slice, c)};
    slice->at = taken.end + (taken.end < slice->end);
    return taken;
}

/* After an opening quote: returns the text, escapes and all, and steps past the closing one. */
static inline Slice slice_take_quoted(Slice *slice) {
    Slice taken = {slice->at, slice_take_until(slice, '"').end};
    while (slice_last(taken) == '\\' && !slice_ends_with(taken, "\\\\") &&
           !slice_is_empty(*slice)) {
        taken.end = slice_take_until(slice, '"').end;
    }
    return taken;
}

/* Of digits, no more than nine. */
static inline int slice_number(Slice digits) {
    int value = 0;
    for (; digits.at < digits.end; digits.at++) {
        value = value * 10 + (*digits.at - '0');
    }
    return value;
}

/* Whether it is one of the NULL-terminated `words`, which are in lower case, in any case. */
static inline bool slice_is_among(Slice slice, const char *const *words) {
    char first = (char)(slice_peek(slice, 0) | ('a' ^ 'A'));
    for (; *words; words++) {
        if (**words == first && strlen(*words) == slice_length(slice) &&
            g_ascii_strncasecmp(slice.at, *words, slice_length(slice)) == 0) {
            return true;
        }
    }
    return false;
}

/* As much as there is room for, without a NUL. Returns how much that is. */
size_t slice_copy(Slice slice, char *to, size_t room);

/* Quickest where the first byte of `part`, which is not empty, is rare. */
bool slice_contains(Slice slice, Slice part);
