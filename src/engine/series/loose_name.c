#include "engine/series/loose_name.h"

#include "base/unit.h"

gunichar loose_name_next(const char **at, const char *end) {
    while (*at < end && **at) {
        gunichar c = g_utf8_get_char_validated(*at, end - *at);
        if (!g_unichar_validate(c)) {
            return (guchar) * (*at)++;
        }
        *at = g_utf8_next_char(*at);
        if (c != '_' && !g_unichar_isspace(c)) {
            return g_unichar_tolower(c);
        }
    }
    return 0;
}

char *loose_name_key(const char *name, size_t length) {
    GString *key = g_string_sized_new(length);
    const char *end = name + length;
    for (gunichar c; (c = loose_name_next(&name, end));) {
        g_string_append_unichar(key, c);
    }
    return g_string_free(key, false);
}

bool loose_name_equal(const char *a, const char *b) {
    const char *a_end = a + strlen(a);
    const char *b_end = b + strlen(b);
    for (;;) {
        gunichar c = loose_name_next(&a, a_end);
        if (c != loose_name_next(&b, b_end)) {
            return false;
        }
        if (c == 0) {
            return true;
        }
    }
}

size_t loose_name_match(const char *text, const char *name, size_t length) {
    enum { LONGEST_CHARACTER = 4 };
    const char *at = text;
    const char *end = name + length;
    for (gunichar c; (c = loose_name_next(&name, end));) {
        at += strspn(at, " _\t");
        /* Room for a space outside ASCII and a letter, without measuring all of a long text. */
        if (c != loose_name_next(&at, at + strnlen(at, 2 * LONGEST_CHARACTER))) {
            return 0;
        }
    }
    return (size_t)(at - text);
}

size_t loose_name_length_without_unit(const char *name) {
    size_t length = strlen(name);
    if (length == 0 || !strchr(")]", name[length - 1])) {
        return length;
    }
    const char *open = strrchr(name, name[length - 1] == ')' ? '(' : '[');
    Unit unit;
    return open && open > name && unit_parse(open + 1, (size_t)(name + length - open - 2), &unit)
               ? (size_t)(open - name)
               : length;
}
