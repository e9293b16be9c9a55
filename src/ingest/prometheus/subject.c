#include "ingest/prometheus/subject.h"

#include "ingest/prometheus/condition.h"
#include "ingest/prometheus/matchers.h"
#include "ingest/prometheus/promql.h"

static bool is_computed(const char *metric) {
    return strpbrk(metric, "( ") != NULL;
}

static void add_fixed_labels(Track *track, const GPtrArray *selectors) {
    const GArray *matchers = ((const Selector *)selectors->pdata[0])->matchers;
    for (guint i = 0; i < matchers->len; i++) {
        const LabelMatcher *matcher = &g_array_index(matchers, LabelMatcher, i);
        const char *value = selectors_fixed_value(selectors, matcher->key);
        if (value && *value && !series_info_label(track->info, matcher->key)) {
            g_autoptr(SeriesInfo) old = track->info;
            g_autofree char *name = series_name_with_label(old, (Label){matcher->key, value});
            track->info = series_info_new(name);
            track->info->input = old->input;
        }
    }
}

static char *stem_of(const Selector *selector) {
    return metric_stem(selector->metric ? selector->metric : "");
}

static Unit unit_of_selector(const Selector *selector, bool is_quantile) {
    const char *metric = selector->metric ? selector->metric : "";
    g_autofree char *stem = stem_of(selector);
    bool counts =
        g_str_has_suffix(metric, "_count") || (g_str_has_suffix(metric, "_bucket") && !is_quantile);
    return counts ? UNIT_NONE : unit_from_metric(stem);
}

static size_t count_tokens(const GArray *tokens, const char *words) {
    size_t count = 0;
    for (guint i = 0; i < tokens->len; i++) {
        count += token_is(&g_array_index(tokens, Token, i), words);
    }
    return count;
}

/* Only where it is sure: of a metric, its rate or quantile, and of one quotient. */
static Unit unit_of(const char *expression, const GPtrArray *selectors) {
    g_autoptr(GArray) tokens = promql_tokens(expression, NULL);
    size_t divisions = tokens ? count_tokens(tokens, "/") : 0;
    if (!tokens || divisions > 1 || selectors->len != 1 + divisions ||
        count_tokens(tokens, "* ^ % count absent changes resets count_over_time time") > 0) {
        return UNIT_NONE;
    }
    bool is_quantile = count_tokens(tokens, "histogram_quantile") > 0;
    Unit unit = unit_of_selector(selectors->pdata[0], is_quantile);
    if (divisions == 0) {
        unit.per_second |= !is_quantile && count_tokens(tokens, "rate irate deriv") > 0;
        return unit;
    }
    Unit divisor = unit_of_selector(selectors->pdata[1], false);
    g_autofree char *above = stem_of(selectors->pdata[0]);
    g_autofree char *below = stem_of(selectors->pdata[1]);
    bool is_share =
        unit.dimension == divisor.dimension && unit.scale == divisor.scale &&
        (unit.dimension != DIMENSION_NONE || strstr(above, "err") || strstr(above, "fail") ||
         (g_str_equal(above, below) && !strstr(expression, "_sum")));
    return is_share                              ? (Unit){DIMENSION_RATIO, 1, false}
           : divisor.dimension == DIMENSION_NONE ? unit
                                                 : UNIT_NONE;
}

void subject_describe(const Pull *pull, const char *input, GPtrArray *tracks) {
    g_autoptr(GPtrArray) selectors = promql_selectors(pull->source);
    Unit unit =
        unit_of(pull->completed && selectors->len == 1 ? pull->completed : pull->source, selectors);
    if (selectors->len > 1 && g_str_has_suffix(pull->source, ANY_SCRAPE)) {
        g_ptr_array_remove_index(selectors, selectors->len - 1);
    }
    if (tracks->len == 0) {
        g_ptr_array_add(tracks, track_new(pull->name, input));
    }
    for (guint i = 0; i < tracks->len; i++) {
        Track *track = tracks->pdata[i];
        if (selectors->len > 0) {
            add_fixed_labels(track, selectors);
        }
        track->info->unit = unit;
    }
    pull_describe(pull, 0, tracks);
}

static bool shares_labels(const SeriesInfo *info, const SeriesInfo *other) {
    for (size_t i = 0; i < info->label_count; i++) {
        const char *value = series_info_label(other, info->labels[i].key);
        if (value && !g_str_equal(value, info->labels[i].value) &&
            !g_str_equal(info->labels[i].key, "quantile")) {
            return false;
        }
    }
    return true;
}

static bool is_named_by(const SeriesInfo *info, const char *component) {
    size_t length = strlen(component);
    for (size_t i = 0; i < info->label_count; i++) {
        const char *value = info->labels[i].value;
        if (strncmp(value, component, length) == 0 && strchr(".:", value[length])) {
            return true;
        }
    }
    return false;
}

/* The series that best stands for the first metric in `subject`, or NULL: of a component that its
 * labels name, and a symptom if there is one. */
static const Meaning *source_of(const Observations *observations, const SeriesInfo *subject) {
    g_autoptr(GPtrArray) selectors = promql_selectors(subject->query);
    g_autofree char *stem = selectors->len > 0 ? stem_of(selectors->pdata[0]) : g_strdup("");
    const Meaning *best = NULL;
    int best_worth = -1;
    for (size_t series = 0; series < frame_series_count(observations->frame); series++) {
        const SeriesInfo *info = frame_series(observations->frame, series);
        const Meaning *meaning = &observations->meanings[series];
        bool is_named = is_named_by(subject, meaning->component);
        bool is_source = *stem && info->query && strstr(info->query, stem) &&
                         !is_computed(info->metric) && shares_labels(subject, info) &&
                         selector_agrees(selectors->pdata[0], info);
        int worth = 2 * is_named + (meaning->role == ROLE_SYMPTOM);
        if (is_source && worth > best_worth) {
            best = meaning;
            best_worth = worth;
        }
    }
    return best;
}

static void role_settle(Meaning *meaning, const SeriesInfo *info, const Meaning *source) {
    bool is_timed = info->unit.dimension == DIMENSION_TIME && !info->unit.per_second;
    bool is_quotient = strstr(info->query, ") / ") || strstr(info->query, ")/");
    Role role = source ? source->role : meaning->role;
    if (role == ROLE_RESOURCE || role == ROLE_HOST || (!is_timed && !is_quotient)) {
        if (source) {
            *meaning = (Meaning){.component = meaning->component,
                                 .replica = meaning->replica,
                                 .role = role,
                                 .part = source->part,
                                 .symptom = source->symptom,
                                 .worse = source->worse};
        }
        return;
    }
    bool counts_good = strstr(info->query, "!~") || strstr(info->query, "le=");
    meaning->role = role == ROLE_OUTBOUND ? role : ROLE_SYMPTOM;
    meaning->part = PART_CODE;
    meaning->symptom =
        is_timed || strstr(info->query, "_bucket") ? SYMPTOM_LATENCY : SYMPTOM_ERRORS;
    meaning->worse = counts_good && !is_timed ? WORSE_EITHER : WORSE_HIGHER;
}

void subjects_interpret(Observations *observations) {
    for (size_t series = 0; series < frame_series_count(observations->frame); series++) {
        const SeriesInfo *info = frame_series(observations->frame, series);
        Meaning *meaning = &observations->meanings[series];
        if (!info->query || !is_computed(info->metric)) {
            continue;
        }
        const Meaning *source = source_of(observations, info);
        if (source && !meaning->component_overridden && !is_named_by(info, meaning->component)) {
            meaning->component = source->component;
        }
        if (!meaning->role_overridden) {
            role_settle(meaning, info, source);
        }
    }
}
