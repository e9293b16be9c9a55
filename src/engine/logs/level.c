#include "engine/logs/level.h"

#include <stdint.h>

/* Words are compared as numbers, by their first eight bytes, since this runs for every line. */
LogLevel level_from_word(Slice word) {
    static const struct {
        char text[sizeof(uint64_t)];
        LogLevel level;
    } words[] = {
        {"info", LEVEL_INFO},    {"debug", LEVEL_INFO},      {"warn", LEVEL_WARNING},
        {"error", LEVEL_ERROR},  {"warning", LEVEL_WARNING}, {"notice", LEVEL_INFO},
        {"trace", LEVEL_INFO},   {"fatal", LEVEL_ERROR},     {"log", LEVEL_INFO},
        {"inf", LEVEL_INFO},     {"dbg", LEVEL_INFO},        {"wrn", LEVEL_WARNING},
        {"err", LEVEL_ERROR},    {"crit", LEVEL_ERROR},      {"critical", LEVEL_ERROR},
        {"severe", LEVEL_ERROR}, {"alert", LEVEL_ERROR},     {"emerg", LEVEL_ERROR},
        {"panic", LEVEL_ERROR},  {"note", LEVEL_INFO},       {"fine", LEVEL_INFO},
        {"verbose", LEVEL_INFO}, {"ftl", LEVEL_ERROR},       {"vrb", LEVEL_INFO},
    };
    if (slice_length(word) > sizeof(uint64_t)) {
        return slice_is_among(word, (const char *const[]){"information", NULL}) ? LEVEL_INFO
               : slice_is_among(word, (const char *const[]){"emergency", NULL}) ? LEVEL_ERROR
                                                                                : LEVEL_UNKNOWN;
    }
    uint64_t packed = 0;
    for (size_t i = 0; i < slice_length(word); i++) {
        packed |= (uint64_t)(guchar)(word.at[i] | ('a' ^ 'A')) << 8 * i;
    }
    packed = GUINT64_TO_LE(packed);
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (memcmp(words[i].text, &packed, sizeof packed) == 0) {
            return words[i].level;
        }
    }
    return LEVEL_UNKNOWN;
}

LogLevel level_from_letter(char letter) {
    switch (letter) {
    case 'V':
    case 'D':
    case 'I':
        return LEVEL_INFO;
    case 'W':
        return LEVEL_WARNING;
    case 'E':
    case 'F':
        return LEVEL_ERROR;
    default:
        return LEVEL_UNKNOWN;
    }
}

LogLevel level_from_number(int number) {
    if (number <= 3 || number >= 50) {
        return LEVEL_ERROR;
    }
    return number == 4 || number >= 40 ? LEVEL_WARNING : LEVEL_INFO;
}

const char *level_name(LogLevel level) {
    static const char *const names[] = {
        [LEVEL_INFO] = "info", [LEVEL_WARNING] = "warning", [LEVEL_ERROR] = "error"};
    return names[level];
}
