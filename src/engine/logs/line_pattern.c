#include "engine/logs/line_pattern.h"

#include <pcre2.h>

#include "base/error.h"
#include "base/text.h"

/* Steps of backtracking per line: a few milliseconds. */
enum { MATCH_LIMIT = 200000 };

struct LinePattern {
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *context;
    uint32_t group_count;
    const FieldName **names; /* per group */
};

void line_pattern_free(LinePattern *pattern) {
    if (pattern) {
        pcre2_match_context_free(pattern->context);
        pcre2_match_data_free(pattern->match);
        pcre2_code_free(pattern->code);
        g_free(pattern->names);
        g_free(pattern);
    }
}

/* Each entry of PCRE2's table is a group's number, in two bytes, and its name. */
static bool name_groups(LinePattern *pattern, const char *shown, GError **error) {
    uint32_t count = 0;
    uint32_t entry_size = 0;
    PCRE2_SPTR entry = NULL;
    pcre2_pattern_info(pattern->code, PCRE2_INFO_CAPTURECOUNT, &pattern->group_count);
    pcre2_pattern_info(pattern->code, PCRE2_INFO_NAMECOUNT, &count);
    pcre2_pattern_info(pattern->code, PCRE2_INFO_NAMEENTRYSIZE, &entry_size);
    pcre2_pattern_info(pattern->code, PCRE2_INFO_NAMETABLE, &entry);
    pattern->names = g_new0(const FieldName *, pattern->group_count + 1);
    g_autoptr(Fields) fields = fields_new();
    for (uint32_t i = 0; i < count; i++, entry += entry_size) {
        Slice name = slice_of((const char *)entry + 2);
        const FieldName *known = fields_look_up(fields, name);
        if (!known) {
            return error_set(error, ERROR_INPUT,
                             "the log pattern \"%s\" has a group named %s; use time, message, "
                             "level, component, method, path, status or duration_ms",
                             shown, name.at);
        }
        pattern->names[entry[0] << 8 | entry[1]] = known;
        fields_set(fields, known, name);
    }
    return fields_has(fields, FIELD_TIME) || fields_has(fields, FIELD_MESSAGE) ||
           error_set(error, ERROR_INPUT,
                     "the log pattern \"%s\" needs a group (?<time>...) or (?<message>...)", shown);
}

LinePattern *line_pattern_new(const char *text, GError **error) {
    g_autoptr(LinePattern) pattern = g_new0(LinePattern, 1);
    g_autofree char *shown = text_excerpt(text, -1);
    int status = 0;
    PCRE2_SIZE offset = 0;
    pattern->code = pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, PCRE2_NEVER_UTF, &status,
                                  &offset, NULL);
    if (!pattern->code) {
        PCRE2_UCHAR reason[128];
        pcre2_get_error_message(status, reason, sizeof reason);
        error_set(error, ERROR_INPUT, "the log pattern \"%s\" is wrong at character %zu: %s", shown,
                  offset + 1, (const char *)reason);
        return NULL;
    }
    pcre2_jit_compile(pattern->code, PCRE2_JIT_COMPLETE);
    pattern->match = pcre2_match_data_create_from_pattern(pattern->code, NULL);
    pattern->context = pcre2_match_context_create(NULL);
    pcre2_set_match_limit(pattern->context, MATCH_LIMIT);
    return name_groups(pattern, shown, error) ? g_steal_pointer(&pattern) : NULL;
}

bool line_pattern_read(LinePattern *pattern, Slice text, Fields *fields) {
    int groups = pcre2_match(pattern->code, (PCRE2_SPTR)text.at, slice_length(text), 0, 0,
                             pattern->match, pattern->context);
    if (groups <= 0) {
        return false;
    }
    const PCRE2_SIZE *offsets = pcre2_get_ovector_pointer(pattern->match);
    fields_reset(fields);
    for (size_t group = 1; group < (size_t)groups; group++) {
        if (offsets[2 * group] != PCRE2_UNSET) {
            fields_set(fields, pattern->names[group],
                       (Slice){text.at + offsets[2 * group], text.at + offsets[2 * group + 1]});
        }
    }
    if (!fields_has(fields, FIELD_MESSAGE) && !fields_has(fields, FIELD_STATUS)) {
        Slice rest = {text.at + offsets[1], text.end};
        slice_take_all(&rest, G_ASCII_SPACE);
        fields_set(fields, fields_look_up(fields, slice_of("message")), rest);
    }
    return true;
}
