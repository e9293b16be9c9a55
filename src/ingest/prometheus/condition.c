/* PromQL binds `or` loosest, then `and` and `unless`, then comparisons; all group from the left. A
 * violation becomes health by De Morgan's laws. An operand that only picks series, as the right
 * side of `unless` does, stays on the server as a filter of the values on its left. */
#include "ingest/prometheus/condition.h"

#include "base/array.h"
#include "base/error.h"
#include "engine/series/series_query.h"
#include "ingest/prometheus/matchers.h"
#include "ingest/prometheus/promql.h"

#define COMPARISONS "< <= > >= == !="
#define OR "or ||"
#define AND "and && unless"

typedef struct {
    const Token *first;
    const Token *end;
} TokenRange;

typedef struct {
    Condition *condition;
    bool is_violation;
    const Profiles *profiles;
    GString *text;
} Translation;

/* An operator with its right side, which stays on the server. */
typedef struct Filter {
    const char *text;
    const struct Filter *outer; /* applied after it; or NULL */
} Filter;

static void subject_clear(void *data) {
    Subject *subject = data;
    g_free(subject->expression);
    g_free(subject->name);
}

void condition_free(Condition *condition) {
    if (condition) {
        g_free(condition->objective);
        g_array_unref(condition->subjects);
        g_free(condition);
    }
}

/* The last of `words` outside all parentheses, or NULL. */
static const Token *find_last(TokenRange slice, const char *words) {
    const Token *found = NULL;
    for (const Token *token = slice.first; token < slice.end; token++) {
        found = token->depth == slice.first->depth && token_is(token, words) ? token : found;
    }
    return found;
}

static const Token *after_group(const Token *open) {
    const Token *token = open + 1;
    while (token->depth > open->depth) {
        token++;
    }
    return token + 1;
}

static TokenRange unwrap(TokenRange slice) {
    while (slice.first < slice.end && slice.first->kind == TOKEN_OPEN &&
           after_group(slice.first) == slice.end) {
        slice = (TokenRange){slice.first + 1, slice.end - 1};
    }
    return slice;
}

/* What follows an operator and its matching: on (a) group_left (b). */
static TokenRange right_of(const Token *sign, TokenRange slice) {
    const Token *token = sign + 1;
    while (token < slice.end && token_is(token, "on ignoring group_left group_right")) {
        token++;
        token = token < slice.end && token->kind == TOKEN_OPEN ? after_group(token) : token;
    }
    return (TokenRange){token, slice.end};
}

static const Token *find_comparison(TokenRange slice) {
    const Token *sign = find_last(slice, COMPARISONS);
    return sign && !(sign + 1 < slice.end && token_is(sign + 1, "bool")) ? sign : NULL;
}

/* The sign in "(...) * on (a) group_left (b) x_info", which only adds labels to its left; or NULL.
 * By convention, such a metric is always 1. */
static const Token *find_labelling(TokenRange slice) {
    if (slice.first == slice.end || slice.first->kind != TOKEN_OPEN) {
        return NULL;
    }
    const Token *sign = after_group(slice.first);
    if (sign == slice.end || !token_is(sign, "*")) {
        return NULL;
    }
    TokenRange right = right_of(sign, slice);
    right.end -= right.first < right.end && right.end[-1].kind == TOKEN_LABELS;
    g_autofree char *metric = promql_join(right.first, right.end);
    return right.first + 1 == right.end && g_str_has_suffix(metric, "_info") ? sign : NULL;
}

/* Whether it has a comparison that can be made here. */
static bool compares(TokenRange slice) {
    slice = unwrap(slice);
    const Token *sign = find_last(slice, OR);
    if (sign) {
        return compares((TokenRange){slice.first, sign}) || compares(right_of(sign, slice));
    }
    sign = find_last(slice, AND);
    sign = sign ? sign : find_labelling(slice);
    return sign ? compares((TokenRange){slice.first, sign}) : find_comparison(slice) != NULL;
}

static bool is_constant(TokenRange slice) {
    for (const Token *token = slice.first; token < slice.end; token++) {
        if (token->kind != TOKEN_NUMBER && !token_is(token, "+ - * / ( )")) {
            return false;
        }
    }
    return true;
}

/* Its metric's name, if it is a selector that the SLO's own syntax reads alike. */
static char *plain_name(const Translation *translation, const char *expression) {
    g_autoptr(GPtrArray) selectors = promql_selectors(expression);
    const Selector *selector = selectors->len == 1 ? selectors->pdata[0] : NULL;
    if (!selector || !selector->metric) {
        return NULL;
    }
    g_autofree char *matchers = selector_matchers(selector);
    g_autofree char *written = query_selector(selector->metric, matchers);
    g_autoptr(GString) typed = g_string_new(expression);
    g_string_replace(typed, "\", ", "\",", 0);
    MetricPlan plan = profiles_plan(translation->profiles, selector->metric);
    bool is_plain = g_str_equal(written, typed->str) && *written != '{' &&
                    !strpbrk(written, "~!\\") && !plan.labels && !plan.left_out;
    return is_plain ? g_strdup(selector->metric) : NULL;
}

static bool joins_sets(const char *expression) {
    g_autoptr(GArray) tokens = promql_tokens(expression, NULL);
    const Token *first = tokens ? (const Token *)tokens->data : NULL;
    return first && find_last((TokenRange){first, first + tokens->len}, OR " " AND);
}

/* Takes `expression`. A name must not look like a metric's, nor end in what looks like labels, nor
 * bind more loosely than the comparison after it. */
static void write_subject(Translation *translation, char *expression) {
    char *name = plain_name(translation, expression);
    bool is_bare =
        g_str_has_suffix(expression, "}") || !strpbrk(expression, " (") || joins_sets(expression);
    if (name) {
        g_string_append(translation->text, expression);
    } else {
        name = is_bare ? g_strdup_printf("(%s)", expression) : g_strdup(expression);
        g_string_append(translation->text, name);
    }
    Condition *condition = translation->condition;
    condition->lag_ms = MAX(condition->lag_ms, promql_longest_range(expression));
    g_array_append_vals(condition->subjects, &(Subject){expression, name}, 1);
}

/* Takes `values`. */
static char *filtered(char *values, const Filter *filter) {
    for (; filter; filter = filter->outer) {
        g_autofree char *own = values;
        values = g_strdup_printf("(%s) %s", own, filter->text);
    }
    return values;
}

static const char *relation_of(const Token *sign, bool mirrored, bool negated) {
    static const char *const relations[][4] = {
        {"<", ">", ">=", "<="}, {"<=", ">=", ">", "<"},   {">", "<", "<=", ">="},
        {">=", "<=", "<", ">"}, {"==", "==", "!=", "!="}, {"!=", "!=", "==", "=="},
    };
    size_t row = 0;
    while (!token_is(sign, relations[row][0])) {
        row++;
    }
    return relations[row][mirrored + 2 * negated];
}

static char *slice_text(TokenRange slice) {
    return promql_join(slice.first, slice.end);
}

/* Two sets of series are paired by the server, which then gives their difference. */
static char *difference(TokenRange left, const Token *sign, TokenRange right) {
    g_autofree char *minuend = slice_text(unwrap(left));
    g_autofree char *matching = promql_join(sign + 1, right.first);
    g_autofree char *subtrahend = slice_text(unwrap(right));
    return g_strdup_printf("(%s) - %s%s(%s)", minuend, matching, *matching ? " " : "", subtrahend);
}

static bool write_comparison(Translation *translation, TokenRange slice, const Token *sign,
                             const Filter *filter, GError **error) {
    TokenRange left = {slice.first, sign};
    TokenRange right = right_of(sign, slice);
    if (left.first == left.end || right.first == right.end) {
        return error_set(error, ERROR_INPUT, "%.*s needs a value on each side", (int)sign->length,
                         sign->text);
    }
    bool mirrored = is_constant(left);
    bool has_bound = mirrored || is_constant(right);
    char *values =
        has_bound ? slice_text(unwrap(mirrored ? right : left)) : difference(left, sign, right);
    g_autofree char *bound = has_bound ? slice_text(mirrored ? left : right) : g_strdup("0");
    write_subject(translation, filtered(values, filter));
    g_string_append_printf(translation->text, " %s %s",
                           relation_of(sign, mirrored, translation->is_violation), bound);
    return true;
}

/* A rule without a comparison, such as absent(up), fires for as long as it has any series. */
static bool write_presence(Translation *translation, TokenRange slice, const Filter *filter,
                           GError **error) {
    if (!translation->is_violation || slice.first == slice.end) {
        return error_set(error, ERROR_INPUT,
                         "each side of `and` and `or` needs a comparison; put a value such as "
                         "(x or vector(0)) in parentheses");
    }
    g_autofree char *values = filtered(slice_text(slice), filter);
    /* A time at which the server scraped nothing is neither healthy nor one of absence. */
    write_subject(translation,
                  strstr(values, "absent")
                      ? g_strdup_printf("(count(%s) or vector(0)) and on () " ANY_SCRAPE, values)
                      : g_strdup_printf("count(%s) or 0 * " ANY_SCRAPE, values));
    g_string_append(translation->text, " == 0");
    return true;
}

static bool write_span(Translation *translation, TokenRange slice, const Filter *filter,
                       bool is_nested, GError **error) {
    slice = unwrap(slice);
    if (!compares(slice)) {
        return write_presence(translation, slice, filter, error);
    }
    const Token *sign = find_last(slice, OR);
    bool is_or = sign != NULL;
    if (!is_or && !(sign = find_last(slice, AND)) && !(sign = find_labelling(slice))) {
        sign = find_comparison(slice);
        g_assert(sign);
        return write_comparison(translation, slice, sign, filter, error);
    }
    TokenRange left = {slice.first, sign};
    TokenRange right = right_of(sign, slice);
    if (!is_or && (token_is(sign, "unless *") || right.first > sign + 1 || !compares(right))) {
        g_autofree char *own = promql_join(sign, slice.end);
        return write_span(translation, left, &(Filter){own, filter}, is_nested, error);
    }
    bool writes_or = is_or != translation->is_violation;
    g_string_append(translation->text, is_nested && writes_or ? "(" : "");
    if (!write_span(translation, left, filter, !writes_or, error)) {
        return false;
    }
    g_string_append(translation->text, writes_or ? " or " : " and ");
    bool ok = write_span(translation, right, filter, !writes_or, error);
    g_string_append(translation->text, is_nested && writes_or ? ")" : "");
    return ok;
}

Condition *condition_parse(const char *promql, ConditionSense sense, const Profiles *profiles,
                           GError **error) {
    g_autoptr(GArray) tokens = promql_tokens(promql, error);
    if (!tokens) {
        return NULL;
    }
    g_autoptr(Condition) condition = g_new0(Condition, 1);
    condition->subjects = array_new(sizeof(Subject), subject_clear);
    g_autoptr(GString) text = g_string_new(NULL);
    Translation translation = {condition, sense == STATES_VIOLATION, profiles, text};
    const Token *first = (const Token *)tokens->data;
    TokenRange slice = unwrap((TokenRange){first, tokens->len > 0 ? first + tokens->len : first});
    if (slice.first == slice.end) {
        error_set(error, ERROR_INPUT, "it is empty");
        return NULL;
    }
    if (sense == STATES_HEALTH && !compares(slice)) {
        write_subject(&translation, slice_text(slice));
    } else if (!write_span(&translation, slice, NULL, false, error)) {
        return NULL;
    }
    condition->objective = g_strdup(text->str);
    return g_steal_pointer(&condition);
}
