#include "engine/series/slo_mention.h"

#include <math.h>

#include "base/number.h"
#include "base/text.h"
#include "engine/series/loose_name.h"

static bool is_word_byte(char c) {
    return g_ascii_isalnum(c) || c == '_';
}

static bool follows_rate(const char *text, const char *at) {
    while (at > text && char_is_among(at[-1], " \t(")) {
        at--;
    }
    size_t length = (size_t)(at - text);
    return (length >= 4 && g_ascii_strncasecmp(at - 4, "rate", 4) == 0) ||
           (length >= 8 && g_ascii_strncasecmp(at - 8, "increase", 8) == 0);
}

static const char *after_matchers(const char *at) {
    at += strspn(at, " \t\"'`");
    return *at == '{' && strchr(at, '}') ? strchr(at, '}') + 1 : at;
}

/* `at` is past the series. */
static void read_comparison(const char *at, SloMention *mention) {
    at += strspn(at, " \t)");
    size_t relation =
        g_str_has_prefix(at, "≤") || g_str_has_prefix(at, "≥") ? strlen("≤") : strspn(at, "<>=!");
    if (relation == 0) {
        return;
    }
    at += relation + strspn(at + relation, " \t");
    double bound = NAN;
    size_t digits = number_scan(at, strlen(at), &bound);
    const char *word = at + digits + strspn(at + digits, " ");
    Unit unit = UNIT_NONE;
    unit_parse(word, strcspn(word, " )&|"), &unit);
    if (!unit.per_second) {
        mention->is_compared = true;
        mention->bound = digits > 0 && unit.dimension == DIMENSION_NONE ? bound * unit.scale : NAN;
    }
}

static void mentions_read(const char *text, const SeriesInfo *info, SloMention *mention) {
    size_t whole = strlen(info->metric);
    size_t stem = loose_name_length_without_unit(info->metric);
    for (const char *at = text; *at; at++) {
        if (*at == ' ' || (at > text && is_word_byte(at[-1]))) {
            continue;
        }
        size_t length = loose_name_match(at, info->metric, whole);
        length = length || stem == whole ? length : loose_name_match(at, info->metric, stem);
        if (length > 0 && !(is_word_byte(at[length - 1]) && is_word_byte(at[length]))) {
            const char *after = after_matchers(at + length);
            mention->is_named = true;
            mention->is_rate |= *after == '[' && follows_rate(text, at);
            read_comparison(after, mention);
        }
    }
}

SloMention slo_mention_find(const char *const *objectives, const SeriesInfo *info) {
    SloMention mention = {.bound = NAN};
    for (; objectives && *objectives; objectives++) {
        mentions_read(*objectives, info, &mention);
    }
    return mention;
}

/* False only if the text picks its buckets by `le="..."` alone, and not this one. */
static bool may_pick(const char *text, double bound) {
    bool picks_others = false;
    for (const char *at = strstr(text, "le"); at; at = strstr(at + 1, "le")) {
        if ((at > text && is_word_byte(at[-1])) || is_word_byte(at[2])) {
            continue;
        }
        const char *value = at + 2 + strspn(at + 2, " =\"'`");
        double picked = g_ascii_strtod(value, NULL);
        if (picked == bound || char_is_among(*value, "~!")) {
            return true;
        }
        picks_others |= memchr(at, '=', (size_t)(value - at)) != NULL;
    }
    return !picks_others || strcasestr(text, "histogram_quantile");
}

bool slo_mention_needs_bucket(const char *const *objectives, const SeriesInfo *info, double bound) {
    for (; objectives && *objectives; objectives++) {
        SloMention mention = {0};
        /* Without that suffix, the buckets share their name with the quantiles. */
        if (g_str_has_suffix(info->metric, "_bucket")) {
            mentions_read(*objectives, info, &mention);
        }
        if (mention.is_named && may_pick(*objectives, bound)) {
            return true;
        }
    }
    return false;
}

bool slo_mention_spells(const char *const *objectives, const char *text) {
    for (; objectives && *objectives; objectives++) {
        if (strstr(*objectives, text)) {
            return true;
        }
    }
    return false;
}
