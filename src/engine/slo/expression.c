/* By recursive descent:
 *
 *     either     = both {"or" both}
 *     both       = comparison {"and" comparison}
 *     comparison = sum [relation sum]
 *     sum        = product {("+" | "-") [matching] product}
 *     product    = primary {("*" | "/") [matching] primary}
 *     primary    = number [unit] | selector | "(" either ")" | call
 *     call       = aggregate [grouping] "(" either ")" [grouping]
 *                | function "(" selector "[" window "]" ")"
 *                | "histogram_quantile(" number "," either ")" | "vector(" number ")"
 *
 * A parenthesis may hold a condition or a value, so every rule returns an Operand that is either.
 */
#include "engine/slo/expression.h"

#include <math.h>

#include "base/array.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/number.h"
#include "base/text.h"
#include "engine/slo/assumed_unit.h"
#include "engine/slo/functions.h"
#include "engine/slo/parser.h"

static Operand *parse_either(Parser *parser);

static Operand *operand_of(const Term *term) {
    if (!term) {
        return NULL;
    }
    Operand *operand = g_ptr_array_new();
    g_ptr_array_add(operand, (Term *)term);
    return operand;
}

static const Term *first_term(const Operand *operand) {
    return operand->pdata[0];
}

static bool is_condition(Parser *parser, const Operand *operand) {
    return operand &&
           (operand->len == 0 ||
            error_set(parser->error, ERROR_INPUT,
                      "each side of and, or needs its own bound, as in a < 3 and b < 3"));
}

static size_t unit_length(const char *text) {
    size_t length = 0;
    while (g_ascii_isalpha(text[length]) || text[length] == '%' || (guchar)text[length] >= 0x80) {
        length++;
    }
    return length;
}

static Operand *parse_number(Parser *parser, double value) {
    const char *digits_end = parser->at;
    const char *word = parser_skip_spaces(parser);
    size_t length = unit_length(word);
    size_t with_period = word[length] == '/' ? length + 1 + unit_length(word + length + 1) : 0;
    Unit unit = UNIT_NONE;
    if (length == 1 && *word == 'm') {
        return parser_expected(parser,
                               "min, ms or a plain number, as m could mean several things,");
    }
    if (with_period && !selector_is_word_byte(word[with_period]) &&
        unit_parse(word, with_period, &unit)) {
        parser->at += with_period;
    } else if (unit_parse(word, length, &unit)) {
        parser->at += length;
    } else if (length > 0 && word == digits_end) {
        return parser_expected(parser, "a unit such as ms, s, %, MiB or /s");
    }
    if (*parser->at == ',') {
        return parser_expected(parser, "a number with a decimal point and no commas");
    }
    return operand_of(term_constant(&parser->expression->pool, value, unit));
}

Operand *parse_selector(Parser *parser) {
    const char *start = parser->at;
    bool is_unborn = false;
    g_autoptr(GArray) selected =
        selector_read(parser->index, &parser->at, &is_unborn, parser->error);
    if (!selected) {
        return NULL;
    }
    TermPool *pool = &parser->expression->pool;
    if (pool->memory->len + selected->len > LIMIT_SERIES) {
        error_set(parser->error, ERROR_LIMIT, "it reads more than %zu series", LIMIT_SERIES);
        return NULL;
    }
    Operand *operand = g_ptr_array_new();
    for (guint i = 0; i < selected->len; i++) {
        size_t series = g_array_index(selected, size_t, i);
        parser->reads[series] = true;
        g_ptr_array_add(operand, (Term *)(is_unborn ? term_zero_beside(pool, series)
                                                    : term_series(pool, series)));
    }
    if (is_unborn) {
        g_autofree char *shown = text_printable(start, parser->at - start);
        notices_warn(pool->notices, "no series matches %s, so there were no such failures", shown);
    }
    return operand;
}

Operand *parse_group(Parser *parser) {
    if (++parser->depth > LIMIT_NESTING) {
        error_set(parser->error, ERROR_LIMIT, "more than %d parentheses are open", LIMIT_NESTING);
        return NULL;
    }
    g_autoptr(Operand) inner = parse_either(parser);
    parser->depth--;
    return !inner || parser_accept(parser, ")") ? g_steal_pointer(&inner)
                                                : parser_expected(parser, "\")\"");
}

static Operand *parse_primary(Parser *parser) {
    const char *start = parser_skip_spaces(parser);
    size_t name = name_index_prefix_length(parser->index, start);
    double value = 0;
    size_t digits = number_scan(start, strlen(start), &value);
    if (digits > 0 && digits >= name && isfinite(value)) {
        parser->at += digits;
        return parse_number(parser, value);
    }
    size_t word = strspn(start, G_CSET_a_2_z G_CSET_A_2_Z "_");
    if (name <= word && starts_call(start + word, name == 0)) {
        parser->at += word;
        return word == 0 && parser_accept(parser, "(") ? parse_group(parser)
                                                       : parse_call(parser, start, word);
    }
    if (name == 0 && !selector_is_word_byte(*start) && (!*start || !strchr("\"'`", *start))) {
        return parser_expected(parser, "a series or a number");
    }
    return parse_selector(parser);
}

/* After the operator. */
static Operand *combine(Parser *parser, TermKind kind, const Operand *left,
                        Operand *(*parse_side)(Parser *)) {
    g_auto(Grouping) matching = {0};
    g_autoptr(Operand) right = parse_matching(parser, &matching) ? parse_side(parser) : NULL;
    g_autoptr(GArray) pairs = parser_is_value(parser, right) && parser_is_value(parser, left)
                                  ? terms_pair(left, right, &matching, parser->error)
                                  : NULL;
    if (!pairs) {
        return NULL;
    }
    g_autoptr(Operand) result = g_ptr_array_new();
    for (guint i = 0; i < pairs->len; i++) {
        TermPair pair = g_array_index(pairs, TermPair, i);
        const Term *term =
            term_combine(&parser->expression->pool, kind, pair.left, pair.right, parser->error);
        if (!term) {
            return NULL;
        }
        g_ptr_array_add(result, (Term *)term);
    }
    return g_steal_pointer(&result);
}

static Operand *parse_product(Parser *parser) {
    Operand *result = parse_primary(parser);
    while (result && (parser_accept(parser, "*") || parser_accept(parser, "/"))) {
        TermKind kind = parser->at[-1] == '*' ? TERM_MULTIPLY : TERM_DIVIDE;
        g_autoptr(Operand) left = result;
        result = combine(parser, kind, left, parse_primary);
    }
    return result;
}

static Operand *parse_sum(Parser *parser) {
    Operand *result = parse_product(parser);
    while (result && (parser_accept(parser, "+") || parser_accept(parser, "-"))) {
        TermKind kind = parser->at[-1] == '+' ? TERM_ADD : TERM_SUBTRACT;
        g_autoptr(Operand) left = result;
        result = combine(parser, kind, left, parse_product);
    }
    return result;
}

static const struct {
    const char *symbol;
    unsigned relation;
    const char *mirrored;
} RELATIONS[] = {
    {"<=", RELATION_LESS | RELATION_EQUAL, ">="},
    {">=", RELATION_GREATER | RELATION_EQUAL, "<="},
    {"≤", RELATION_LESS | RELATION_EQUAL, "≥"},
    {"≥", RELATION_GREATER | RELATION_EQUAL, "≤"},
    {"!=", RELATION_LESS | RELATION_GREATER, "!="},
    {"==", RELATION_EQUAL, "=="},
    {"=", RELATION_EQUAL, "="},
    {"<", RELATION_LESS, ">"},
    {">", RELATION_GREATER, "<"},
};

/* Its row in RELATIONS, or -1. */
static int accept_relation(Parser *parser) {
    for (int row = 0; row < (int)G_N_ELEMENTS(RELATIONS); row++) {
        if (parser_accept(parser, RELATIONS[row].symbol)) {
            return row;
        }
    }
    return -1;
}

static char *text_since(const Parser *parser, const char *start) {
    return g_strstrip(g_strndup(start, (size_t)(parser->at - start)));
}

static Operand *add_step(Parser *parser, Step step) {
    g_array_append_val(parser->expression->steps, step);
    return g_ptr_array_new();
}

/* Takes what `comparison` owns. */
static Operand *add_comparison(Parser *parser, Comparison comparison) {
    g_array_append_val(parser->expression->comparisons, comparison);
    for (guint i = 0; i < comparison.checks->len; i++) {
        Check *check = &g_array_index(comparison.checks, Check, i);
        if (check->subject->is_constant) {
            error_set(parser->error, ERROR_INPUT,
                      "name a series, as in latency < 3s; put a name that is a number in quotes");
            return NULL;
        }
        Dimension stated = check->subject->unit.dimension;
        if (check->bound && !terms_align(&parser->expression->pool, &check->subject, &check->bound,
                                         parser->error)) {
            return NULL;
        }
        if (check->subject->unit.dimension != stated &&
            !assumed_unit_check(check, comparison.relation,
                                parser->expression->pool.observations->frame, parser->error)) {
            return NULL;
        }
    }
    return add_step(parser, STEP_COMPARE);
}

static Operand *parse_comparison(Parser *parser) {
    const char *start = parser->at;
    g_autoptr(Operand) left = parse_sum(parser);
    g_autofree char *left_text = text_since(parser, start);
    int row = left ? accept_relation(parser) : -1;
    if (row < 0) {
        return g_steal_pointer(&left);
    }
    g_auto(Grouping) matching = {0};
    bool is_matched = parse_matching(parser, &matching);
    start = parser->at;
    g_autoptr(Operand) right = is_matched ? parse_sum(parser) : NULL;
    if (!parser_is_value(parser, right) || !parser_is_value(parser, left)) {
        return NULL;
    }
    g_autofree char *right_text = text_since(parser, start);
    bool mirror = first_term(left)->is_constant;
    g_autoptr(GArray) pairs =
        terms_pair(mirror ? right : left, mirror ? left : right, &matching, parser->error);
    if (!pairs) {
        return NULL;
    }
    GArray *checks = g_array_new(false, false, sizeof(Check));
    for (guint i = 0; i < pairs->len; i++) {
        TermPair pair = g_array_index(pairs, TermPair, i);
        g_array_append_vals(checks, &(Check){pair.left, pair.right}, 1);
    }
    unsigned relation = RELATIONS[row].relation;
    if (mirror && !g_str_equal(RELATIONS[row].symbol, RELATIONS[row].mirrored)) {
        relation ^= RELATION_LESS | RELATION_GREATER;
    }
    char *bound = mirror ? g_strjoin(" ", RELATIONS[row].mirrored, left_text, NULL)
                         : g_strjoin(" ", RELATIONS[row].symbol, right_text, NULL);
    return add_comparison(
        parser, (Comparison){g_strdup(mirror ? right_text : left_text), bound, relation, checks});
}

static Operand *parse_joined(Parser *parser, Operand *(*parse_side)(Parser *), const char *word,
                             const char *symbol, Step step) {
    Operand *result = parse_side(parser);
    while (result && (parser_accept(parser, word) || parser_accept(parser, symbol))) {
        g_autoptr(Operand) left = result;
        g_autoptr(Operand) right = parse_side(parser);
        if (step == STEP_OR && parser->depth > 0 && right && left->len > 0 && right->len > 0) {
            result = terms_or(&parser->expression->pool, left, right, parser->error);
        } else {
            result = is_condition(parser, right) && is_condition(parser, left)
                         ? add_step(parser, step)
                         : NULL;
        }
    }
    return result;
}

static Operand *parse_both(Parser *parser) {
    return parse_joined(parser, parse_comparison, "and", "&&", STEP_AND);
}

static Operand *parse_either(Parser *parser) {
    return parse_joined(parser, parse_both, "or", "||", STEP_OR);
}

static Operand *parse_whole(Parser *parser) {
    const char *start = parser->at;
    /* A name alone is that series, even one such as "500". */
    bool is_name = *start && !start[name_index_prefix_length(parser->index, start)];
    g_autoptr(Operand) whole = is_name ? parse_selector(parser) : parse_either(parser);
    if (whole && *parser_skip_spaces(parser)) {
        return parser_expected(parser, whole->len ? "a comparison such as < or >="
                                                  : "and, or or nothing more");
    }
    if (!whole || whole->len == 0) {
        return g_steal_pointer(&whole);
    }
    GArray *checks = g_array_new(false, false, sizeof(Check));
    for (guint i = 0; i < whole->len; i++) {
        Check check = {.subject = whole->pdata[i]};
        g_array_append_val(checks, check);
    }
    return add_comparison(parser, (Comparison){text_since(parser, start), .checks = checks});
}

static void comparison_clear(void *data) {
    Comparison *comparison = data;
    g_free(comparison->subject_text);
    g_free(comparison->bound_text);
    g_array_unref(comparison->checks);
}

Expression *expression_parse(const char *text, const Observations *observations, Notices *notices,
                             GError **error) {
    if (strlen(text) > LIMIT_OBJECTIVE_BYTES) {
        error_set(error, ERROR_LIMIT, "it is longer than %zu bytes", LIMIT_OBJECTIVE_BYTES);
        return NULL;
    }
    Expression *expression = g_new(Expression, 1);
    *expression = (Expression){
        .pool = term_pool_make(observations, notices),
        .comparisons = array_new(sizeof(Comparison), comparison_clear),
        .steps = g_array_new(false, false, sizeof(Step)),
        .series = g_array_new(false, false, sizeof(size_t)),
    };
    size_t series_count = frame_series_count(observations->frame);
    g_autoptr(NameIndex) index = name_index_new(observations->frame);
    g_autofree bool *reads = g_new0(bool, series_count);
    Parser parser = {text, 0, index, reads, expression, error};
    g_autoptr(Operand) whole = parse_whole(&parser);
    if (!whole) {
        expression_free(expression);
        return NULL;
    }
    for (size_t series = 0; series < series_count; series++) {
        if (reads[series]) {
            g_array_append_val(expression->series, series);
        }
    }
    return expression;
}

void expression_free(Expression *expression) {
    term_pool_clear(&expression->pool);
    g_array_unref(expression->comparisons);
    g_array_unref(expression->steps);
    g_array_unref(expression->series);
    g_free(expression);
}
