/* The calls in an SLO: as much of PromQL as SLOs are written in. */
#include <math.h>

#include "base/number.h"
#include "base/time_text.h"
#include "engine/slo/functions.h"
#include "engine/slo/parser.h"

/* A word such as `by`, but only before a parenthesis: it could be a series' name. */
static bool accept_clause(Parser *parser, const char *word) {
    const char *start = parser->at;
    bool found = parser_accept(parser, word) && parser_accept(parser, "(");
    parser->at = found ? parser->at : start;
    return found;
}

/* After the opening parenthesis. */
static bool parse_keys(Parser *parser, Grouping *grouping) {
    size_t length = strcspn(parser->at, ")");
    g_autofree char *list = g_strndup(parser->at, length);
    g_auto(GStrv) keys = g_strsplit(g_strdelimit(list, "\"'", ' '), ",", -1);
    grouping_clear(grouping);
    grouping->keys = g_ptr_array_new_with_free_func(g_free);
    for (char **key = keys; *key; key++) {
        g_ptr_array_add(grouping->keys, g_strdup(g_strstrip(*key)));
    }
    parser->at += length;
    return parser_require(parser, ")");
}

static bool parse_grouping(Parser *parser, const char *only, const char *without,
                           Grouping *grouping) {
    bool is_only = accept_clause(parser, only);
    if (!is_only && !accept_clause(parser, without)) {
        return true;
    }
    grouping->only = is_only;
    return parse_keys(parser, grouping);
}

/* Either side may have several terms for one of the other's, so group_left is only passed over. */
bool parse_matching(Parser *parser, Grouping *matching) {
    g_auto(Grouping) included = {0};
    if (!parse_grouping(parser, "on", "ignoring", matching)) {
        return false;
    }
    bool is_grouped = matching->keys &&
                      (parser_accept(parser, "group_left") || parser_accept(parser, "group_right"));
    return !is_grouped || !parser_accept(parser, "(") || parse_keys(parser, &included);
}

static Operand *parse_aggregate(Parser *parser, Aggregate aggregate) {
    g_auto(Grouping) grouping = {.only = true};
    if (!parse_grouping(parser, "by", "without", &grouping) || !parser_require(parser, "(")) {
        return NULL;
    }
    g_autoptr(Operand) members = parse_group(parser);
    return parser_is_value(parser, members) && parse_grouping(parser, "by", "without", &grouping)
               ? terms_aggregate(&parser->expression->pool, aggregate, &grouping, members,
                                 parser->error)
               : NULL;
}

/* "(x[5m])" */
static Operand *parse_range(Parser *parser, TimeMs *window_ms) {
    g_autoptr(Operand) series =
        parser_require(parser, "(") && parser_skip_spaces(parser) ? parse_selector(parser) : NULL;
    if (!series) {
        return NULL;
    }
    if (!parser_accept(parser, "[")) {
        return parser_expected(parser, "a window such as [5m]");
    }
    g_autofree char *window = g_strndup(parser->at, strcspn(parser->at, "]"));
    parser->at += strlen(window);
    return duration_parse(window, window_ms, parser->error) && parser_require(parser, "]") &&
                   parser_require(parser, ")")
               ? g_steal_pointer(&series)
               : NULL;
}

static Operand *parse_over_time(Parser *parser, Aggregate aggregate) {
    TimeMs window_ms = 0;
    g_autoptr(Operand) series = parse_range(parser, &window_ms);
    return series ? terms_over_time(&parser->expression->pool, aggregate, window_ms, series,
                                    parser->error)
                  : NULL;
}

/* A counter's values are its rates between samples already. */
static Operand *parse_instant(Parser *parser, Aggregate aggregate G_GNUC_UNUSED) {
    return parse_range(parser, &(TimeMs){0});
}

static Operand *parse_increase(Parser *parser, Aggregate aggregate) {
    TermPool *pool = &parser->expression->pool;
    TimeMs window_ms = 0;
    g_autoptr(Operand) series = parse_range(parser, &window_ms);
    g_autoptr(Operand) rates =
        series ? terms_over_time(pool, aggregate, window_ms, series, parser->error) : NULL;
    return rates ? terms_increase(pool, window_ms, rates) : NULL;
}

static Operand *parse_quantile(Parser *parser, Aggregate aggregate G_GNUC_UNUSED) {
    if (!parser_require(parser, "(")) {
        return NULL;
    }
    double fraction = NAN;
    const char *start = parser_skip_spaces(parser);
    size_t digits = number_scan(start, strlen(start), &fraction);
    if (digits == 0 || fraction <= 0 || fraction > 1) {
        return parser_expected(parser, "a fraction such as 0.95");
    }
    parser->at += digits;
    g_autoptr(Operand) buckets = parser_require(parser, ",") ? parse_group(parser) : NULL;
    return parser_is_value(parser, buckets)
               ? terms_quantile(&parser->expression->pool, fraction, buckets, parser->error)
               : NULL;
}

static Operand *parse_unchanged(Parser *parser, Aggregate aggregate G_GNUC_UNUSED) {
    return parser_require(parser, "(") ? parse_group(parser) : NULL;
}

static const struct {
    const char *name;
    Operand *(*parse)(Parser *parser, Aggregate aggregate);
    Aggregate aggregate;
} FUNCTIONS[] = {
    {"sum", parse_aggregate, AGGREGATE_SUM},
    {"avg", parse_aggregate, AGGREGATE_MEAN},
    {"min", parse_aggregate, AGGREGATE_MIN},
    {"max", parse_aggregate, AGGREGATE_MAX},
    {"rate", parse_over_time, AGGREGATE_MEAN},
    {"irate", parse_instant, AGGREGATE_MEAN},
    {"increase", parse_increase, AGGREGATE_MEAN},
    {"avg_over_time", parse_over_time, AGGREGATE_MEAN},
    {"min_over_time", parse_over_time, AGGREGATE_MIN},
    {"max_over_time", parse_over_time, AGGREGATE_MAX},
    {"histogram_quantile", parse_quantile, AGGREGATE_SUM},
    {"vector", parse_unchanged, AGGREGATE_SUM},
};

bool starts_call(const char *text, bool may_be_spaced) {
    text += may_be_spaced ? strspn(text, " \t\r\n") : 0;
    return *text == '(' ||
           (may_be_spaced && g_regex_match_simple("^(by|without)\\s*\\(", text, G_REGEX_RAW, 0));
}

Operand *parse_call(Parser *parser, const char *word, size_t length) {
    for (size_t i = 0; i < G_N_ELEMENTS(FUNCTIONS); i++) {
        if (length == strlen(FUNCTIONS[i].name) &&
            g_ascii_strncasecmp(word, FUNCTIONS[i].name, length) == 0) {
            return FUNCTIONS[i].parse(parser, FUNCTIONS[i].aggregate);
        }
    }
    parser->at = word;
    if (word[length] != '(') {
        return parse_selector(parser); /* which says what name is near */
    }
    return parser_expected(parser, "a series, or sum, avg, min, max, rate, irate, increase, "
                                   "avg_, min_ or max_over_time, or histogram_quantile,");
}
