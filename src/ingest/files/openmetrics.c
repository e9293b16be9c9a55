/* A sample is `name{labels} value timestamp [# exemplar]`. The text before the value is looked up
 * as it is spelled, so labels are parsed once per series and not once per line. */
#include "ingest/files/openmetrics.h"

#include <math.h>

#include "base/number.h"
#include "base/timestamp.h"
#include "ingest/files/cell.h"

enum { SNIFFED_BYTES = 32 * 1024 };

typedef struct {
    const char *input;
    Collection *collection;
    GHashTable *types;  /* family -> its type, as declared */
    GHashTable *tracks; /* name as spelled -> Track, or NULL for a series that is left out */
} OpenMetricsReader;

/* After any comments comes a declaration of type, or a sample with a Unix time. */
bool openmetrics_recognise(InputBlock head) {
    static const char pattern[] =
        "^(\\s*+#(?! TYPE ).*+)*+\\s*+(# TYPE \\S+ [a-z]+|"
        "([a-z_:][\\w:.-]*+|(?=\\{))( ?\\{.*\\})?[ \\t]+([-+]?[\\d.]+(e[-+]?\\d+)?|nan|[-+]?inf)"
        "[ \\t]+\\d[\\d.e+]{5,}( #.*)?)[ \\t]*([\\r\\n]|$)";
    g_autofree char *start = g_strndup(head.text, MIN(head.size, SNIFFED_BYTES));
    return g_regex_match_simple(pattern, start, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

/* Cuts the next word off `*rest`. Spaces in braces and in quotes belong to it. */
static char *take_word(char **rest) {
    char *word = *rest + strspn(*rest, " \t");
    char *at = word;
    for (bool braced = false, quoted = false; *at; at++) {
        if (quoted) {
            quoted = *at != '"';
            at += *at == '\\' && at[1];
        } else if (*at == '"') {
            quoted = true;
        } else if (*at == '{' || *at == '}') {
            braced = *at == '{';
        } else if (!braced && (*at == ' ' || *at == '\t') && at[1] != '{') {
            break;
        }
    }
    *rest = at + (*at != '\0');
    *at = '\0';
    return word;
}

static void take_comment(OpenMetricsReader *reader, char *text) {
    if (g_str_equal(take_word(&text), "TYPE")) {
        char *family = g_strdup(g_strstrip(g_strdelimit(take_word(&text), "\"", ' ')));
        g_hash_table_insert(reader->types, family, g_strdup(take_word(&text)));
    }
}

/* The type of the family that `metric` is a part of, by its suffix, or NULL. */
static const char *family_type(const OpenMetricsReader *reader, const char *metric,
                               const char *suffix) {
    if (!g_str_has_suffix(metric, suffix)) {
        return NULL;
    }
    g_autofree char *family = g_strndup(metric, strlen(metric) - strlen(suffix));
    return g_hash_table_lookup(reader->types, family);
}

static CounterHint declared_hint(const OpenMetricsReader *reader, const char *metric) {
    const char *type = family_type(reader, metric, "");
    if (type) {
        if (g_str_equal(type, "untyped") || g_str_equal(type, "unknown")) {
            return COUNTER_HINT_UNKNOWN;
        }
        return g_str_equal(type, "counter") ? COUNTER_HINT_COUNTER : COUNTER_HINT_GAUGE;
    }
    static const char *const parts[] = {"_total", "_bucket", "_sum", "_count"};
    static const char *const cumulative[] = {"counter", "histogram", "summary", NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        type = family_type(reader, metric, parts[i]);
        if (type && g_strv_contains(cumulative, type)) {
            return COUNTER_HINT_COUNTER;
        }
    }
    return COUNTER_HINT_UNKNOWN;
}

static bool find_track(OpenMetricsReader *reader, const char *name, Track **track, GError **error) {
    void *found = NULL;
    if (g_hash_table_lookup_extended(reader->tracks, name, NULL, &found)) {
        *track = found;
        return true;
    }
    /* When a counter was created is no measurement. */
    g_autofree char *metric = g_strndup(name, strcspn(name, "{ "));
    *track = NULL;
    if (!family_type(reader, metric, "_created")) {
        *track = collection_add_track(reader->collection, name, reader->input, error);
        if (!*track) {
            return false;
        }
        (*track)->counter_hint = declared_hint(reader, (*track)->info->metric);
    }
    g_hash_table_insert(reader->tracks, g_strdup(name), *track);
    return true;
}

static bool take_line(OpenMetricsReader *reader, char *text, GError **error) {
    if (*text == '#') {
        take_comment(reader, text + 1);
        return true;
    }
    const char *name = take_word(&text);
    const char *number = take_word(&text);
    const char *stamp = take_word(&text);
    if (!*number) {
        return !*name ||
               cell_fail(name, "has no value; write: name{labels} value timestamp", error);
    }
    double value;
    bool has_value = number_parse(number, strlen(number), &value);
    if (!has_value && !cell_is_missing(number, strlen(number))) {
        return cell_fail(number, "is not a number; write: name{labels} value timestamp", error);
    }
    value = has_value ? value : cell_missing_value(number, strlen(number));
    if (!*stamp || *stamp == '#') {
        return cell_fail(name,
                         "has no timestamp, and one scrape shows no change; "
                         "add Unix time to each sample, or export a range of time",
                         error);
    }
    TimestampFields fields;
    if (!timestamp_parse(stamp, strlen(stamp), &fields) || !fields.is_number) {
        return cell_fail(stamp, "is not a Unix time; write: name{labels} value timestamp", error);
    }
    Track *track;
    if (!find_track(reader, name, &track, error)) {
        return false;
    }
    return !track || isnan(value) ||
           collection_add_sample(reader->collection, track, (Sample){fields.unix_ms, value}, error);
}

bool openmetrics_read(InputStream *stream, Collection *collection, GError **error) {
    g_autoptr(GHashTable) types = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) tracks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    OpenMetricsReader reader = {input_stream_name(stream), collection, types, tracks};
    size_t number = 0;
    for (InputBlock block; input_stream_next_lines(stream, &block, error);) {
        if (block.size == 0) {
            return true;
        }
        while (block.size > 0) {
            InputBlock line = input_block_take_line(&block);
            line.text[line.size - 1] = '\0';
            number++;
            if (!take_line(&reader, g_strstrip(line.text), error)) {
                g_prefix_error(error, "%s:%zu: ", reader.input, number);
                return false;
            }
        }
    }
    return false;
}
