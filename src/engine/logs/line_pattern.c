#include "engine/logs/line_pattern.h"

#include <pcre2.h>

#include "base/error.h"
#include "base/text.h"

enum {
    MATCH_LIMIT = 200000, /* steps of backtracking per line: a few milliseconds */
    MOST_GROUPS = 255,
};

struct LinePattern {
    pcre2_code *code;
    bool is_anchored;
    bool is_compiled;        /* to machine code, which not every system allows */
    uint32_t fields;         /* a bit per LogField */
    const FieldName **names; /* per group */
};

struct Matcher {
    pcre2_match_data *match;
    pcre2_match_context *context;
};

Matcher *matcher_new(void) {
    Matcher *matcher = g_new(Matcher, 1);
    *matcher =
        (Matcher){pcre2_match_data_create(MOST_GROUPS + 1, NULL), pcre2_match_context_create(NULL)};
    pcre2_set_match_limit(matcher->context, MATCH_LIMIT);
    return matcher;
}

void matcher_free(Matcher *matcher) {
    pcre2_match_context_free(matcher->context);
    pcre2_match_data_free(matcher->match);
    g_free(matcher);
}

void line_pattern_free(LinePattern *pattern) {
    if (pattern) {
        pcre2_code_free(pattern->code);
        g_free(pattern->names);
        g_free(pattern);
    }
}

static uint32_t pattern_number(const LinePattern *pattern, uint32_t what) {
    uint32_t number = 0;
    pcre2_pattern_info(pattern->code, what, &number);
    return number;
}

/* Each entry of PCRE2's table is a group's number, in two bytes, and its name. */
static bool name_groups(LinePattern *pattern, GError **error) {
    uint32_t groups = pattern_number(pattern, PCRE2_INFO_CAPTURECOUNT);
    if (groups > MOST_GROUPS) {
        return error_set(error, ERROR_LIMIT, "it has more than %d groups", MOST_GROUPS);
    }
    pattern->names = g_new0(const FieldName *, groups + 1);
    PCRE2_SPTR entry = NULL;
    pcre2_pattern_info(pattern->code, PCRE2_INFO_NAMETABLE, &entry);
    for (uint32_t left = pattern_number(pattern, PCRE2_INFO_NAMECOUNT); left > 0; left--) {
        const FieldName *name = field_name_find((const char *)entry + 2, error);
        if (!name) {
            return false;
        }
        pattern->names[entry[0] << 8 | entry[1]] = name;
        pattern->fields |= 1U << name->field;
        entry += pattern_number(pattern, PCRE2_INFO_NAMEENTRYSIZE);
    }
    return true;
}

LinePattern *line_pattern_new(const char *text, bool anchored, GError **error) {
    g_autoptr(LinePattern) pattern = g_new0(LinePattern, 1);
    g_autofree char *shown = text_excerpt(text, -1);
    int status = 0;
    PCRE2_SIZE offset = 0;
    uint32_t options = PCRE2_NEVER_UTF | PCRE2_DUPNAMES | (anchored ? PCRE2_ANCHORED : 0);
    pattern->code =
        pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, options, &status, &offset, NULL);
    if (!pattern->code) {
        PCRE2_UCHAR reason[128];
        pcre2_get_error_message(status, reason, sizeof reason);
        error_set(error, ERROR_INPUT, "the log pattern \"%s\" is wrong at character %zu: %s", shown,
                  offset + 1, (const char *)reason);
        return NULL;
    }
    if (!name_groups(pattern, error)) {
        g_prefix_error(error, "the log pattern \"%s\": ", shown);
        return NULL;
    }
    size_t machine_code = 0;
    pcre2_jit_compile(pattern->code, PCRE2_JIT_COMPLETE);
    pcre2_pattern_info(pattern->code, PCRE2_INFO_JITSIZE, &machine_code);
    pattern->is_compiled = machine_code > 0;
    pattern->is_anchored = pattern_number(pattern, PCRE2_INFO_ALLOPTIONS) & PCRE2_ANCHORED;
    return g_steal_pointer(&pattern);
}

bool line_pattern_has(const LinePattern *pattern, LogField field) {
    return pattern->fields >> field & 1;
}

bool line_pattern_take(const LinePattern *pattern, Matcher *matcher, Slice *text, Fields *fields) {
    int groups = (pattern->is_compiled ? pcre2_jit_match : pcre2_match)(
        pattern->code, (PCRE2_SPTR)text->at, slice_length(*text), 0, 0, matcher->match,
        matcher->context);
    if (groups <= 0) {
        return false;
    }
    const PCRE2_SIZE *offsets = pcre2_get_ovector_pointer(matcher->match);
    fields->present = 0;
    for (size_t group = 1; group < (size_t)groups; group++) {
        if (pattern->names[group] && offsets[2 * group] != PCRE2_UNSET) {
            fields_set(fields, pattern->names[group],
                       (Slice){text->at + offsets[2 * group], text->at + offsets[2 * group + 1]});
        }
    }
    text->at += offsets[1];
    return true;
}

bool line_pattern_may_match(const LinePattern *pattern, Matcher *matcher, Slice start) {
    return !pattern->is_anchored ||
           pcre2_match(pattern->code, (PCRE2_SPTR)start.at, slice_length(start), 0,
                       PCRE2_PARTIAL_HARD, matcher->match, matcher->context) != PCRE2_ERROR_NOMATCH;
}
