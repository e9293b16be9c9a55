/* Labels are read as Prometheus writes them, and as dashboards loosen that: values with single
 * quotes or none, a colon for the equals sign, spaces, and the metric inside the braces. A
 * SeriesInfo is one allocation, since there can be a million. */
#include "engine/series/series_info.h"

#include <stdlib.h>
#include <xxhash.h>

typedef struct {
    const char *at;
    const char *end; /* the closing brace */
    char *out;       /* where the next word goes */
} Scanner;

static void skip_spaces(Scanner *scanner) {
    while (scanner->at < scanner->end && *scanner->at == ' ') {
        scanner->at++;
    }
}

static bool copy_quoted(Scanner *scanner) {
    char quote = *scanner->at++;
    for (; scanner->at < scanner->end && *scanner->at != quote; scanner->at++) {
        char c = *scanner->at;
        if (c == '\\' && scanner->at + 1 < scanner->end && strchr("\\\"'n", scanner->at[1])) {
            c = *++scanner->at == 'n' ? '\n' : *scanner->at;
        }
        *scanner->out++ = c;
    }
    return scanner->at++ < scanner->end;
}

/* A quoted word, or a bare one up to any of `stops`. NULL if its quote is not closed. */
static const char *scan_word(Scanner *scanner, const char *stops) {
    char *word = scanner->out;
    skip_spaces(scanner);
    if (*scanner->at == '"' || *scanner->at == '\'') {
        if (!copy_quoted(scanner)) {
            return NULL;
        }
        skip_spaces(scanner);
    } else {
        while (scanner->at < scanner->end && !strchr(stops, *scanner->at)) {
            *scanner->out++ = *scanner->at++;
        }
        while (scanner->out > word && scanner->out[-1] == ' ') {
            scanner->out--;
        }
    }
    *scanner->out++ = '\0';
    return word;
}

static bool scan_labels(Scanner *scanner, SeriesInfo *info, Label *labels) {
    for (skip_spaces(scanner); scanner->at < scanner->end; skip_spaces(scanner)) {
        bool quoted = *scanner->at == '"';
        const char *key = scan_word(scanner, "=:,");
        if (!key || !*key) {
            return false;
        }
        const char *value = NULL;
        if (*scanner->at == '=' || *scanner->at == ':') {
            scanner->at++;
            value = scan_word(scanner, ",");
            if (!value) {
                return false;
            }
        }
        if (!*info->metric && (value ? g_str_equal(key, "__name__") : quoted)) {
            info->metric = value ? value : key;
        } else if (value) {
            labels[info->label_count++] = (Label){key, value};
        } else {
            return false;
        }
        if (scanner->at < scanner->end && *scanner->at++ != ',') {
            return false;
        }
    }
    return true;
}

static int label_compare(const void *a, const void *b) {
    const Label *x = a;
    const Label *y = b;
    int order = strcmp(x->key, y->key);
    return order != 0 ? order : strcmp(x->value, y->value);
}

static size_t count_separators(const char *text) {
    size_t count = 0;
    for (; *text; text++) {
        count += *text == '=' || *text == ':';
    }
    return count;
}

/* The brace that opens the last group. Earlier ones are the metric's own, as in a query or a route.
 */
static const char *last_group(const char *name) {
    const char *start = NULL;
    size_t depth = 0;
    bool quoted = false;
    for (const char *at = name; *at; at++) {
        if (quoted) {
            quoted = *at != '"';
            at += *at == '\\' && at[1];
        } else if (*at == '{') {
            start = depth++ == 0 ? at : start;
        } else if (depth > 0) {
            quoted = *at == '"';
            depth -= *at == '}';
        }
    }
    return start;
}

static const char *moved(const SeriesInfo *from, const SeriesInfo *to, const char *text) {
    return (const char *)to + (text - (const char *)from);
}

static const char *later(const char *a, const char *b) {
    return a > b ? a : b;
}

/* As it is laid out: the labels, the name, then the metric and the labels' words. */
SeriesInfo *series_info_copy(const SeriesInfo *info) {
    const char *last = later(info->name, info->metric);
    for (size_t i = 0; i < info->label_count; i++) {
        last = later(last, info->labels[i].value);
    }
    size_t size = (size_t)(last - (const char *)info) + strlen(last) + 1;
    SeriesInfo *copy = memcpy(g_malloc0(size), info, offsetof(SeriesInfo, sharers));
    Label *labels = memcpy(copy + 1, info + 1, size - sizeof *info);
    copy->name = moved(info, copy, info->name);
    copy->metric = moved(info, copy, info->metric);
    copy->labels = labels;
    for (size_t i = 0; i < info->label_count; i++) {
        labels[i] = (Label){moved(info, copy, labels[i].key), moved(info, copy, labels[i].value)};
    }
    return copy;
}

uint64_t name_hash(const char *text) {
    return XXH3_64bits(text, strlen(text));
}

SeriesInfo *series_info_new_in(const char *name, Unit unit) {
    size_t size = strlen(name) + 1;
    const char *brace = size > 1 && name[size - 2] == '}' ? last_group(name) : NULL;
    size_t most_labels = brace ? count_separators(brace) : 0;
    SeriesInfo *info =
        g_malloc0(sizeof *info + most_labels * sizeof(Label) + (brace ? 2 * size + 1 : size));
    Label *labels = (Label *)(info + 1);
    char *text = (char *)(labels + most_labels);
    info->name = info->metric = memcpy(text, name, size);
    info->labels = labels;
    if (brace) {
        size_t metric_length = (size_t)(brace - name);
        char *metric = text + size;
        info->metric = g_strchomp(memcpy(metric, name, metric_length));
        Scanner scanner = {brace + 1, name + size - 2, metric + metric_length + 1};
        if (scan_labels(&scanner, info, labels)) {
            qsort(labels, info->label_count, sizeof *labels, label_compare);
        } else {
            info->metric = info->name;
            info->label_count = 0;
        }
    }
    info->unit = unit;
    info->metric_hash = name_hash(info->metric);
    info->name_hash = (uint32_t)name_hash(name);
    info->name_length = (uint32_t)(size - 1);
    info->is_histogram_part = series_info_label(info, "le") ||
                              g_str_has_suffix(info->metric, "_sum") ||
                              g_str_has_suffix(info->metric, "_count");
    return info;
}

SeriesInfo *series_info_new(const char *name) {
    SeriesInfo *info = series_info_new_in(name, UNIT_NONE);
    info->unit = unit_from_metric(info->metric);
    return info;
}

SeriesInfo *series_info_renamed(const SeriesInfo *info, const char *name) {
    SeriesInfo *renamed = series_info_new_in(name, info->unit);
    renamed->kind = info->kind;
    renamed->step_ms = info->step_ms;
    renamed->input = info->input;
    renamed->query = info->query;
    renamed->means = info->means;
    return renamed;
}

SeriesInfo *series_info_ref(const SeriesInfo *info) {
    SeriesInfo *shared = (SeriesInfo *)info;
    g_atomic_int_inc(&shared->sharers);
    return shared;
}

void series_info_free(SeriesInfo *info) {
    if (info && g_atomic_int_add(&info->sharers, -1) == 0) {
        g_free(info);
    }
}

const char *series_info_label(const SeriesInfo *info, const char *key) {
    for (size_t i = 0; i < info->label_count; i++) {
        if (*info->labels[i].key == *key && g_str_equal(info->labels[i].key, key)) {
            return info->labels[i].value;
        }
    }
    return NULL;
}

bool series_info_matches(const SeriesInfo *info, const char *pattern) {
    g_autoptr(GPatternSpec) spec = g_pattern_spec_new(pattern);
    return g_pattern_spec_match_string(spec, info->name) ||
           g_pattern_spec_match_string(spec, info->metric);
}

static void append_quoted(GString *name, const char *text) {
    g_string_append_c(name, '"');
    while (*text) {
        size_t plain = strcspn(text, "\"\\\n");
        g_string_append_len(name, text, (gssize)plain);
        text += plain;
        if (*text) {
            g_string_append_c(name, '\\');
            g_string_append_c(name, *text == '\n' ? 'n' : *text);
            text++;
        }
    }
    g_string_append_c(name, '"');
}

char *metric_stem(const char *metric) {
    const char *suffix = strrchr(metric, '_');
    static const char *const parts[] = {"_bucket", "_sum", "_count", "_total", NULL};
    return suffix && suffix > metric && g_strv_contains(parts, suffix)
               ? g_strndup(metric, (size_t)(suffix - metric))
               : g_strdup(metric);
}

char *series_name_format(const char *metric, const Label *labels, size_t label_count) {
    if (label_count == 0) {
        return g_strdup(metric);
    }
    g_autofree Label *sorted = g_memdup2(labels, label_count * sizeof *labels);
    qsort(sorted, label_count, sizeof *sorted, label_compare);
    GString *name = g_string_new(metric);
    for (size_t i = 0; i < label_count; i++) {
        g_string_append_c(name, i == 0 ? '{' : ',');
        if (strpbrk(sorted[i].key, "=:,\"'")) {
            append_quoted(name, sorted[i].key);
        } else {
            g_string_append(name, sorted[i].key);
        }
        g_string_append_c(name, '=');
        append_quoted(name, sorted[i].value);
    }
    g_string_append_c(name, '}');
    return g_string_free(name, false);
}

char *series_name_with_label(const SeriesInfo *info, Label label) {
    g_autofree Label *labels = g_new(Label, info->label_count + 1);
    memcpy(labels, info->labels, info->label_count * sizeof *labels);
    labels[info->label_count] = label;
    return series_name_format(info->metric, labels, info->label_count + 1);
}

const char *series_kind_name(SeriesKind kind) {
    static const char *const names[] = {
        [SERIES_GAUGE] = "gauge",
        [SERIES_COUNTER] = "counter",
        [SERIES_QUANTILE] = "quantile",
        [SERIES_MESSAGES] = "messages",
    };
    return names[kind];
}

bool series_info_matches_any(const SeriesInfo *info, const char *const *patterns) {
    while (patterns && *patterns && !series_info_matches(info, *patterns)) {
        patterns++;
    }
    return patterns && *patterns;
}
