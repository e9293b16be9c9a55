/* Trying every pattern would take longer than all else that is done with a line. So the first two
 * bytes of a text choose the candidates, by a partial match of each pattern, once per pair of
 * bytes. Of those, one that needs a literal is tried only if the text has it. */
#include "engine/logs/line_rules.h"

enum { START_BYTES = 2, STARTS = 1 << 8 * START_BYTES, REMEMBERED_LITERALS = 64 };

typedef struct {
    const LineRule *rule;
    bool *format_seen;
    Slice literal;
    uint64_t literal_bit; /* shared by equal literals; 0 past REMEMBERED_LITERALS */
} CandidateRule;

struct LineRules {
    GArray *all; /* CandidateRule */
    bool *seen;  /* per format: a line has fitted it */
    bool has_unprefixed;
    Matcher *matcher;
    LineCache *cache;
    /* For the start of a line, and for what follows a time: per pair of bytes, its place in `lists`
     * plus one, or 0 until it is needed. */
    uint32_t *starts[2];
    GPtrArray *lists; /* runs of CandidateRule, each ended by NULL */
};

LineRules *line_rules_new(const GPtrArray *formats, LineCache *cache) {
    LineRules *rules = g_new(LineRules, 1);
    *rules = (LineRules){.all = g_array_new(false, false, sizeof(CandidateRule)),
                         .seen = g_new0(bool, formats->len),
                         .matcher = matcher_new(),
                         .cache = cache,
                         .starts = {g_new0(uint32_t, STARTS), g_new0(uint32_t, STARTS)},
                         .lists = g_ptr_array_new()};
    g_autoptr(GPtrArray) literals = g_ptr_array_new();
    for (guint f = 0; f < formats->len; f++) {
        const GPtrArray *lines = ((const LogFormat *)formats->pdata[f])->lines;
        for (guint i = 0; i < lines->len; i++) {
            const LineRule *rule = lines->pdata[i];
            CandidateRule candidate = {.rule = rule, .format_seen = &rules->seen[f]};
            guint place = literals->len;
            if (rule->contains) {
                if (!g_ptr_array_find_with_equal_func(literals, rule->contains, g_str_equal,
                                                      &place)) {
                    g_ptr_array_add(literals, rule->contains);
                }
                candidate.literal = slice_of(rule->contains);
                candidate.literal_bit = place < REMEMBERED_LITERALS ? UINT64_C(1) << place : 0;
            }
            g_array_append_val(rules->all, candidate);
        }
    }
    return rules;
}

void line_rules_free(LineRules *rules) {
    g_array_unref(rules->all);
    g_free(rules->seen);
    matcher_free(rules->matcher);
    g_free(rules->starts[0]);
    g_free(rules->starts[1]);
    g_ptr_array_unref(rules->lists);
    g_free(rules);
}

void line_rules_note_unprefixed(LineRules *rules) {
    rules->has_unprefixed = true;
}

static const CandidateRule *const *candidates_for(LineRules *rules, Slice text, bool after_time) {
    /* A shorter text has a key of its own, since no line holds a '\n'. */
    text.end = text.at + MIN(slice_length(text), START_BYTES);
    char key[START_BYTES] = {'\n', '\n'};
    for (size_t i = 0; i < slice_length(text); i++) {
        key[i] = text.at[i];
    }
    uint32_t *start = &rules->starts[after_time][(guchar)key[0] << 8 | (guchar)key[1]];
    if (*start == 0) {
        *start = rules->lists->len + 1;
        for (guint i = 0; i < rules->all->len; i++) {
            CandidateRule *candidate = &g_array_index(rules->all, CandidateRule, i);
            if (candidate->rule->after_time == after_time &&
                (slice_is_empty(text) ||
                 line_pattern_may_match(candidate->rule->pattern, rules->matcher, text))) {
                g_ptr_array_add(rules->lists, candidate);
            }
        }
        g_ptr_array_add(rules->lists, NULL);
    }
    return (const CandidateRule *const *)rules->lists->pdata + *start - 1;
}

static bool applies(const LineRules *rules, const CandidateRule *candidate,
                    const RuleContext *context) {
    const LineRule *rule = candidate->rule;
    if (!*candidate->format_seen &&
        (rule->once_seen || rule->continues || (rule->every_line && rules->has_unprefixed))) {
        return false;
    }
    return !(rule->every_line && context->is_inner) &&
           !(rule->format->fallback && context->starts_with_level);
}

static void take_rest_as_message(Slice rest, Fields *fields) {
    enum {
        SAYS_ALL = 1 << FIELD_MESSAGE | 1 << FIELD_RECORD | 1 << FIELD_LINE | 1 << FIELD_STATUS
    };
    slice_take_all(&rest, G_ASCII_SPACE);
    if (!(fields->present & SAYS_ALL)) {
        fields_set(fields, &(FieldName){.field = FIELD_MESSAGE}, rest);
    }
}

/* The cache keeps a time and a message by their places, and the other fields by their values. */
static void note_match(LineRules *rules, const CandidateRule *candidate, const Fields *fields) {
    enum {
        PLACES = 1 << FIELD_TIME | 1 << FIELD_MESSAGE | 1 << FIELD_RECORD | 1 << FIELD_LINE,
        VALUES = 1 << FIELD_LEVEL | 1 << FIELD_PRIORITY | 1 << FIELD_COMPONENT | 1 << FIELD_POD |
                 1 << FIELD_STREAM,
    };
    if (!*candidate->format_seen) {
        *candidate->format_seen = true;
        line_cache_clear(rules->cache);
    }
    if ((fields->present & ~(uint32_t)(PLACES | VALUES)) || candidate->rule->format->zone) {
        line_cache_exclude(rules->cache);
    }
    for (uint32_t left = fields->present & VALUES; left; left &= left - 1) {
        line_cache_depend_on(rules->cache, fields->values[__builtin_ctz(left)]);
    }
}

/* A proxy may log a status of -1 or 000. That line is no request, but others like it are. */
static bool fits(LineRules *rules, const LineRule *rule, Slice *text, const RuleContext *context,
                 Fields *fields) {
    if (!line_pattern_take(rule->pattern, rules->matcher, text, fields)) {
        return false;
    }
    bool is_request = fields_has(fields, FIELD_STATUS);
    if (is_request || rule->continues) {
        line_cache_exclude(rules->cache);
    }
    if (is_request && !fields_has(fields, FIELD_MESSAGE) && fields_status(fields) == 0) {
        return false;
    }
    return !rule->continues || context->open_format(context->data) == rule->format;
}

const LineRule *line_rules_match(LineRules *rules, Slice text, const RuleContext *context,
                                 Fields *fields) {
    uint64_t absent = 0;
    const char *end = text.end;
    text = slice_trim_end(text);
    for (const CandidateRule *const *next = candidates_for(rules, text, context->after_time); *next;
         next++) {
        const CandidateRule *candidate = *next;
        const LineRule *rule = candidate->rule;
        if ((absent & candidate->literal_bit) || !applies(rules, candidate, context)) {
            continue;
        }
        Slice rest = text;
        if (rule->contains && !slice_contains(text, candidate->literal)) {
            absent |= candidate->literal_bit;
        } else if (fits(rules, rule, &rest, context, fields)) {
            note_match(rules, candidate, fields);
            take_rest_as_message(rest, fields);
            /* A piece of a line may end in a space. */
            if (fields_has(fields, FIELD_PARTIAL) && fields_has(fields, FIELD_LINE)) {
                fields->values[FIELD_LINE].end = end;
            }
            return rule;
        }
    }
    return NULL;
}
