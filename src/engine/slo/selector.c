#include "engine/slo/selector.h"

#include "base/error.h"
#include "base/text.h"

struct NameIndex {
    const Frame *frame;
    GHashTable *by_metric; /* metric -> GArray of size_t */
    size_t longest_name;
};

typedef struct {
    char *key;
    char *value;
    GRegex *pattern; /* NULL to compare the value as it is */
    bool negated;
} Matcher;

static void matcher_clear(Matcher *matcher) {
    g_free(matcher->key);
    g_free(matcher->value);
    g_clear_pointer(&matcher->pattern, g_regex_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Matcher, matcher_clear)

NameIndex *name_index_new(const Frame *frame) {
    NameIndex *index = g_new0(NameIndex, 1);
    index->frame = frame;
    index->by_metric =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    for (size_t series = 0; series < frame_series_count(frame); series++) {
        const SeriesInfo *info = frame_series(frame, series);
        GArray *members = g_hash_table_lookup(index->by_metric, info->metric);
        if (!members) {
            members = g_array_new(false, false, sizeof(size_t));
            g_hash_table_insert(index->by_metric, (char *)info->metric, members);
        }
        g_array_append_val(members, series);
        index->longest_name = MAX(index->longest_name, strlen(info->name));
    }
    return index;
}

void name_index_free(NameIndex *index) {
    if (index) {
        g_hash_table_unref(index->by_metric);
        g_free(index);
    }
}

bool selector_is_word_byte(char c) {
    return g_ascii_isalnum(c) || c == '_' || c == '.' || c == ':' || (guchar)c >= 0x80;
}

size_t name_index_prefix_length(const NameIndex *index, const char *text) {
    g_autofree char *name = g_strndup(text, index->longest_name);
    for (size_t length = strlen(name); length > 0; length--) {
        size_t series;
        name[length] = '\0';
        if (!(selector_is_word_byte(text[length - 1]) && selector_is_word_byte(text[length])) &&
            (g_hash_table_contains(index->by_metric, name) ||
             frame_find_series(index->frame, name, &series))) {
            return length;
        }
    }
    return 0;
}

static const char *after_spaces(const char *text) {
    return text + strspn(text, " \t\r\n");
}

/* A quoted text, or a bare one up to any of `stops`. */
static char *read_word(const char **text, const char *stops, GError **error) {
    const char *at = after_spaces(*text);
    if (!*at || !strchr("\"'`", *at)) {
        *text = at + strcspn(at, stops);
        return g_strchomp(g_strndup(at, (size_t)(*text - at)));
    }
    char quote = *at++;
    g_autoptr(GString) word = g_string_new(NULL);
    for (; *at && *at != quote; at++) {
        at += at[0] == '\\' && (at[1] == quote || at[1] == '\\');
        g_string_append_c(word, *at);
    }
    if (!*at) {
        error_set(error, ERROR_INPUT, "a quote is not closed: add %c", quote);
        return NULL;
    }
    *text = at + 1;
    return g_strdup(word->str);
}

static bool read_matcher(const char **text, Matcher *matcher, GError **error) {
    if (!(matcher->key = read_word(text, "=!,}", error))) {
        return false;
    }
    const char *at = after_spaces(*text);
    matcher->negated = at[0] == '!';
    if (at[0] != '=' && !(matcher->negated && (at[1] == '=' || at[1] == '~'))) {
        error_set(error, ERROR_INPUT,
                  "expected a matcher such as {service=\"web\"}, with =, !=, =~ or !~");
        return false;
    }
    bool is_pattern = at[1] == '~';
    *text = at + (is_pattern || at[1] == '=' ? 2 : 1);
    if (!(matcher->value = read_word(text, ",}", error))) {
        return false;
    }
    if (!is_pattern) {
        return true;
    }
    g_autofree char *whole = g_strdup_printf("^(?:%s)$", matcher->value);
    g_autofree char *shown = text_excerpt(matcher->value, -1);
    matcher->pattern = g_regex_new(whole, G_REGEX_RAW, 0, NULL);
    return matcher->pattern ||
           error_set(error, ERROR_INPUT, "\"%s\" is not a regular expression", shown);
}

static bool matcher_accepts(const Matcher *matcher, const char *value) {
    bool matches = matcher->pattern ? g_regex_match(matcher->pattern, value, 0, NULL)
                                    : g_str_equal(matcher->value, value);
    return matches != matcher->negated;
}

static bool refuse_matcher(const Frame *frame, const GArray *candidates, const Matcher *matcher,
                           GError **error) {
    NearestWord nearest = {.typed = matcher->value};
    for (guint i = 0; i < candidates->len; i++) {
        const SeriesInfo *info = frame_series(frame, g_array_index(candidates, size_t, i));
        const char *value = series_info_label(info, matcher->key);
        if (value) {
            nearest_word_offer(&nearest, value);
        }
    }
    g_autofree char *key = text_excerpt(matcher->key, -1);
    g_autofree char *value = text_excerpt(matcher->value, -1);
    g_autofree char *other =
        text_excerpt(nearest.word ? nearest.word
                                  : frame_series(frame, g_array_index(candidates, size_t, 0))->name,
                     -1);
    if (!nearest.word) {
        return error_set(error, ERROR_INPUT, "there is no label \"%s\" on series such as %s", key,
                         other);
    }
    return error_set(error, ERROR_INPUT,
                     "no series matches \"%s\" in label %s; the nearest is \"%s\"", value, key,
                     other);
}

/* Keeps the series that pass. As in Prometheus, a missing label is an empty one. */
static bool apply_matcher(const Frame *frame, const Matcher *matcher, GArray *selected,
                          GError **error) {
    guint kept = 0;
    for (guint i = 0; i < selected->len; i++) {
        size_t series = g_array_index(selected, size_t, i);
        const char *value = series_info_label(frame_series(frame, series), matcher->key);
        if (matcher_accepts(matcher, value ? value : "")) {
            g_array_index(selected, size_t, kept++) = series;
        }
    }
    if (kept == 0) {
        return refuse_matcher(frame, selected, matcher, error);
    }
    g_array_set_size(selected, kept);
    return true;
}

/* `*text` is at the opening brace. */
static bool apply_matchers(const Frame *frame, const char **text, GArray *selected,
                           GError **error) {
    do {
        *text = after_spaces(*text + 1);
        if (**text == '}') {
            break;
        }
        g_auto(Matcher) matcher = {0};
        if (!read_matcher(text, &matcher, error) ||
            !apply_matcher(frame, &matcher, selected, error)) {
            return false;
        }
        *text = after_spaces(*text);
    } while (**text == ',');
    if (**text != '}') {
        return error_set(error, ERROR_INPUT, "a list of labels is not closed: add }");
    }
    ++*text;
    return true;
}

static void refuse_name(const Frame *frame, const char *name, GError **error) {
    NearestWord nearest = {.typed = name};
    const char *containing = NULL;
    for (size_t series = 0; series < frame_series_count(frame); series++) {
        const char *metric = frame_series(frame, series)->metric;
        nearest_word_offer(&nearest, metric);
        if (!containing && strcasestr(metric, name)) {
            containing = metric;
        }
    }
    const char *meant = nearest_word_is_close(&nearest) ? nearest.word : containing;
    g_autofree char *typed = text_excerpt(name, -1);
    if (meant) {
        g_autofree char *shown = text_printable(meant, -1);
        error_set(error, ERROR_INPUT, "no series is named \"%s\"; did you mean \"%s\"?", typed,
                  shown);
    } else {
        error_set(error, ERROR_INPUT, "no series is named \"%s\"; `culprit inspect` lists them",
                  typed);
    }
}

static char *read_name(const NameIndex *index, const char **text, GError **error) {
    size_t length = name_index_prefix_length(index, *text);
    if (length == 0) {
        return read_word(text, " \t\r\n<>=!{)/*+&|", error);
    }
    *text += length;
    return g_strndup(*text - length, length);
}

GArray *selector_read(const NameIndex *index, const char **text, GError **error) {
    g_autofree char *name = read_name(index, text, error);
    if (!name) {
        return NULL;
    }
    bool has_matchers = *after_spaces(*text) == '{';
    size_t series;
    if (!has_matchers && frame_find_series(index->frame, name, &series)) {
        return g_array_append_val(g_array_new(false, false, sizeof(size_t)), series);
    }
    GArray *members = g_hash_table_lookup(index->by_metric, name);
    if (!members) {
        refuse_name(index->frame, name, error);
        return NULL;
    }
    g_autoptr(GArray) selected = g_array_copy(members);
    if (has_matchers) {
        *text = after_spaces(*text);
        if (!apply_matchers(index->frame, text, selected, error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&selected);
}
