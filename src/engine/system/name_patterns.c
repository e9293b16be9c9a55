/* A name is tried only on the patterns that start with its first byte, or with a wildcard; and by
 * GLib's matcher only if it holds a pattern's longest literal part. */
#include "engine/system/name_patterns.h"

#include "base/array.h"

typedef struct {
    GPatternSpec *spec;
    char *literal;
} NamePattern;

struct NamePatterns {
    GArray *by_first[256]; /* NamePattern; NULL if there is none. Wildcards are under '*' */
};

NamePatterns *name_patterns_new(void) {
    return g_new0(NamePatterns, 1);
}

static void pattern_clear(void *data) {
    g_pattern_spec_free(((NamePattern *)data)->spec);
    g_free(((NamePattern *)data)->literal);
}

void name_patterns_free(NamePatterns *patterns) {
    for (size_t i = 0; i < G_N_ELEMENTS(patterns->by_first); i++) {
        g_clear_pointer(&patterns->by_first[i], g_array_unref);
    }
    g_free(patterns);
}

void name_patterns_add(NamePatterns *patterns, const char *pattern) {
    const char *longest = pattern;
    for (const char *at = pattern; *at; at += MAX(strcspn(at, "*?"), 1)) {
        longest = strcspn(at, "*?") > strcspn(longest, "*?") ? at : longest;
    }
    GArray **list = &patterns->by_first[*pattern == '?' ? '*' : (guchar)*pattern];
    if (!*list) {
        *list = array_new(sizeof(NamePattern), pattern_clear);
    }
    g_array_append_vals(
        *list,
        &(NamePattern){g_pattern_spec_new(pattern), g_strndup(longest, strcspn(longest, "*?"))}, 1);
}

static bool list_matches(const GArray *list, const char *name) {
    for (guint i = 0; list && i < list->len; i++) {
        const NamePattern *pattern = &g_array_index(list, NamePattern, i);
        if (strstr(name, pattern->literal) && g_pattern_spec_match_string(pattern->spec, name)) {
            return true;
        }
    }
    return false;
}

bool name_patterns_match(const NamePatterns *patterns, const char *name) {
    return list_matches(patterns->by_first[(guchar)*name], name) ||
           list_matches(patterns->by_first['*'], name);
}
