#include "ingest/prometheus/matchers.h"

#include "base/array.h"
#include "base/error.h"
#include "base/text.h"
#include "engine/series/series_query.h"
#include "ingest/prometheus/promql.h"

void selector_free(Selector *selector) {
    if (selector) {
        g_free(selector->metric);
        g_array_unref(selector->matchers);
        g_free(selector);
    }
}

/* A matcher, or the metric's name. */
static bool item_read(const char **text, Selector *selector) {
    const char *after = *text;
    g_autofree char *word = promql_word_read(&after, "=!,}", NULL);
    after += strspn(after, PROMQL_SPACES);
    if (word && *word && !selector->metric && (!*after || char_is_among(*after, ",}"))) {
        selector->metric = g_steal_pointer(&word);
        *text = after;
        return true;
    }
    g_auto(LabelMatcher) matcher = {0};
    if (!label_matcher_read(text, &matcher, NULL)) {
        return false;
    }
    if (!selector->metric && g_str_equal(matcher.key, "__name__") &&
        g_str_equal(matcher.relation, "=")) {
        selector->metric = g_steal_pointer(&matcher.value);
    } else {
        g_array_append_val(selector->matchers, matcher);
        matcher = (LabelMatcher){0};
    }
    return true;
}

Selector *selector_parse(const char *text, GError **error) {
    g_autoptr(Selector) selector = g_new0(Selector, 1);
    selector->matchers = array_new(sizeof(LabelMatcher), label_matcher_clear);
    const char *at = text + strcspn(text, "{=!" PROMQL_QUOTES);
    bool has_braces = *at == '{';
    if (has_braces && at > text + strspn(text, PROMQL_SPACES)) {
        selector->metric = g_strstrip(g_strndup(text, (size_t)(at - text)));
    }
    bool ok = true;
    for (at = has_braces ? at + 1 : text; ok; at += *at == ',') {
        at += strspn(at, PROMQL_SPACES);
        if (!*at || *at == '}') {
            break;
        }
        ok = item_read(&at, selector) && (!*at || char_is_among(*at, ",}"));
    }
    if (!ok || (*at == '}') != has_braces ||
        at[strspn(at + has_braces, PROMQL_SPACES) + has_braces]) {
        g_autofree char *shown = text_excerpt(text, -1);
        error_set(error, ERROR_INPUT, "%s is not a selector, such as {namespace=\"shop\"}", shown);
        return NULL;
    }
    return g_steal_pointer(&selector);
}

bool selector_agrees(const Selector *selector, const SeriesInfo *info) {
    for (guint i = 0; i < selector->matchers->len; i++) {
        const LabelMatcher *matcher = &g_array_index(selector->matchers, LabelMatcher, i);
        const char *value = series_info_label(info, matcher->key);
        if (value && !label_matcher_accepts(matcher, value)) {
            return false;
        }
    }
    return true;
}

GPtrArray *promql_selectors(const char *expression) {
    static const char groupings[] = "by without on ignoring group_left group_right";
    GPtrArray *selectors = g_ptr_array_new_with_free_func((GDestroyNotify)selector_free);
    g_autoptr(GArray) tokens = promql_tokens(expression, NULL);
    const Token *token = tokens ? (const Token *)tokens->data : NULL;
    for (const Token *end = token ? token + tokens->len : NULL; token < end; token++) {
        const Token *next = token + 1 < end ? token + 1 : token;
        if (token_is(token, groupings)) {
            while (next->kind == TOKEN_OPEN && token->kind != TOKEN_CLOSE) {
                token++;
            }
            continue;
        }
        bool is_metric = token->kind == TOKEN_WORD && !token_is(next, "by without") &&
                         next->kind != TOKEN_OPEN &&
                         !token_is(token, "and or unless bool offset atan2 inf nan");
        if (is_metric || token->kind == TOKEN_LABELS) {
            const Token *last = next->kind == TOKEN_LABELS ? next : token;
            g_autofree char *text = promql_join(token, last + 1);
            Selector *selector = selector_parse(text, NULL);
            if (selector) {
                g_ptr_array_add(selectors, selector);
            }
            token = last;
        }
    }
    return selectors;
}

static const char *value_fixed(const Selector *selector, const char *key) {
    for (guint i = 0; i < selector->matchers->len; i++) {
        const LabelMatcher *matcher = &g_array_index(selector->matchers, LabelMatcher, i);
        if (g_str_equal(matcher->key, key) && g_str_equal(matcher->relation, "=")) {
            return matcher->value;
        }
    }
    return NULL;
}

const char *selectors_fixed_value(const GPtrArray *selectors, const char *key) {
    const char *value = selectors->len > 0 ? value_fixed(selectors->pdata[0], key) : NULL;
    for (guint i = 1; value && i < selectors->len; i++) {
        value = g_strcmp0(value_fixed(selectors->pdata[i], key), value) == 0 ? value : NULL;
    }
    return value;
}

char *selector_matchers(const Selector *selector) {
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < selector->matchers->len; i++) {
        const LabelMatcher *matcher = &g_array_index(selector->matchers, LabelMatcher, i);
        query_append_matcher(text, matcher->key, matcher->relation, matcher->value);
    }
    return g_string_free(text, text->len == 0);
}

char *promql_read_matchers(const char *text, GError **error) {
    g_autoptr(Selector) selector = selector_parse(text, error);
    if (selector && (selector->metric || selector->matchers->len == 0)) {
        error_set(error, ERROR_INPUT, "give labels and their values, such as namespace=\"shop\"");
        return NULL;
    }
    return selector ? selector_matchers(selector) : NULL;
}

char *promql_both(const char *matchers, const char *others) {
    return matchers && others ? g_strjoin(",", matchers, others, NULL)
                              : g_strdup(matchers ? matchers : others);
}

char *promql_among(const char *key, const char *const *values, size_t count, bool negated) {
    g_autoptr(GString) pattern = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *literal = g_regex_escape_string(values[i], -1);
        g_string_append_printf(pattern, "%s%s", i > 0 ? "|" : "", literal);
    }
    GString *text = g_string_new(NULL);
    if (count == 1) {
        query_append_matcher(text, key, negated ? "!=" : "=", values[0]);
    } else {
        query_append_matcher(text, key, negated ? "!~" : "=~", pattern->str);
    }
    return g_string_free(text, false);
}
