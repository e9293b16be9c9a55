#include "ingest/prometheus/candidates.h"

#include <math.h>

#include "base/quantity.h"
#include "base/statistics.h"
#include "engine/series/series_query.h"
#include "ingest/prometheus/fetch.h"
#include "ingest/prometheus/promql.h"
#include "ingest/prometheus/schedule.h"

enum { MOST_CANDIDATES = 40, HEADROOM = 2, STEPS = 120 };

#define LEAST_ERROR_BOUND 0.01

typedef struct {
    const Component *component;
    bool is_entry;
    SymptomKind kind;
    Unit unit;
} Proposal;

/* The series with only those labels that name its component, or a quantile: so for all replicas. */
static SeriesInfo *widened(const SeriesInfo *info, const char *component) {
    g_autoptr(GArray) labels = g_array_new(false, false, sizeof(Label));
    for (size_t i = 0; i < info->label_count; i++) {
        if (g_str_equal(info->labels[i].value, component)) {
            g_array_append_val(labels, info->labels[i]);
        }
    }
    const char *quantile = series_info_label(info, "quantile");
    if (quantile && labels->len > 0) {
        g_array_append_vals(labels, &(Label){"quantile", quantile}, 1);
    }
    g_autofree char *name = series_name_format(info->metric, (Label *)labels->data, labels->len);
    SeriesInfo *wide = series_info_new(labels->len > 0 ? name : info->name);
    wide->query = info->query;
    return wide;
}

/* Of requests that are counted by their status. */
static char *error_share(const SeriesInfo *info, const SeriesInfo *wide) {
    static const char *const keys[] = {
        "code", "status", "status_code", "response_code", "http_response_status_code", NULL};
    const char *const *key = keys;
    while (*key && !(series_info_label(info, *key) && strlen(series_info_label(info, *key)) == 3)) {
        key++;
    }
    if (!*key || info->kind != SERIES_COUNTER || !strstr(info->query, info->metric) ||
        g_str_has_suffix(info->metric, "_sum") || series_info_label(wide, *key)) {
        return NULL;
    }
    g_autoptr(GString) matchers = g_string_new(NULL);
    for (size_t i = 0; i < wide->label_count; i++) {
        query_append_matcher(matchers, wide->labels[i].key, "=", wide->labels[i].value);
    }
    g_autofree char *all = query_selector(info->metric, matchers->str);
    query_append_matcher(matchers, *key, "=~", "5..");
    g_autofree char *failed = query_selector(info->metric, matchers->str);
    return g_strdup_printf("(sum(rate(%s[5m])) or vector(0)) / sum(rate(%s[5m]))", failed, all);
}

/* The PromQL of one kind of a component's symptoms, or NULL. A quantile is better than a mean. */
static char *propose(const Observations *preview, Proposal *proposal) {
    char *best = NULL;
    for (size_t i = 0; i < proposal->component->series.count; i++) {
        size_t series = proposal->component->series.items[i];
        const SeriesInfo *info = frame_series(preview->frame, series);
        const Meaning *meaning = &preview->meanings[series];
        if (!info->query || (best && (info->kind != SERIES_QUANTILE || strstr(best, "quantile")))) {
            continue;
        }
        g_autoptr(SeriesInfo) wide = widened(info, meaning->component);
        Dimension wanted = proposal->kind == SYMPTOM_LATENCY ? DIMENSION_TIME : DIMENSION_RATIO;
        bool fits = meaning->role == ROLE_SYMPTOM && meaning->symptom == proposal->kind &&
                    meaning->worse == WORSE_HIGHER && info->unit.dimension == wanted;
        char *query = fits                               ? series_query(wide)
                      : proposal->kind == SYMPTOM_ERRORS ? error_share(info, wide)
                                                         : NULL;
        if (query) {
            g_free(best);
            best = query;
            proposal->unit = fits ? info->unit : (Unit){DIMENSION_RATIO, 1, false};
        }
    }
    return best;
}

/* Of the series whose median is highest. */
static double usual_value(const GPtrArray *tracks) {
    double highest = 0;
    for (guint t = 0; t < tracks->len; t++) {
        const GArray *samples = ((const Track *)tracks->pdata[t])->samples;
        g_autofree float *values = g_new(float, samples->len);
        for (guint i = 0; i < samples->len; i++) {
            values[i] = (float)g_array_index(samples, Sample, i).value;
        }
        highest = fmax(highest, statistics_median(values, samples->len));
    }
    return highest;
}

/* Up to 1, 2 or 5 times a power of ten. */
static double round_up(double value) {
    double power = pow(10, floor(log10(value)));
    return power * (value <= power ? 1 : value <= 2 * power ? 2 : value <= 5 * power ? 5 : 10);
}

static void add_candidate(GArray *candidates, const Proposal *proposal, const Pull *pull,
                          const GPtrArray *tracks) {
    bool is_errors = proposal->kind == SYMPTOM_ERRORS;
    double usual = usual_value(tracks);
    double least = fmax(HEADROOM * usual, is_errors ? LEAST_ERROR_BOUND / proposal->unit.scale : 0);
    if (tracks->len == 0 || least == 0) {
        return;
    }
    char bound[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(bound, sizeof bound, "%g", round_up(least));
    g_autofree char *shown = quantity_format(usual, proposal->unit);
    Candidate candidate = {g_strdup_printf("%s < %s", pull->source, bound),
                           g_strdup_printf("%s of %s, usually %s", is_errors ? "Errors" : "Latency",
                                           proposal->component->name, shown),
                           proposal->is_entry};
    g_array_append_val(candidates, candidate);
}

static void candidate_clear(void *data) {
    Candidate *candidate = data;
    g_free(candidate->slo);
    g_free(candidate->comment);
}

GArray *candidates_find(Remote *remote, const Observations *preview, const CallGraph *graph,
                        TimeRange range) {
    g_autoptr(GArray) proposals = g_array_new(false, false, sizeof(Proposal));
    g_autoptr(GPtrArray) pulls = pulls_new();
    for (size_t i = graph->count; i-- > 0 && pulls->len < MOST_CANDIDATES;) {
        for (SymptomKind kind = 0; kind < SYMPTOM_KIND_COUNT; kind++) {
            Proposal proposal = {&graph->components[i], call_graph_is_entry(graph, i),
                                 .kind = kind};
            g_autofree char *query = propose(preview, &proposal);
            if (query) {
                g_array_append_val(proposals, proposal);
                g_ptr_array_add(pulls, pull_new(PULL_EXPRESSION, query, NULL));
            }
        }
    }
    TimeMs step = step_round((range.end - range.start) / STEPS);
    g_autoptr(Fetch) fetch =
        fetch_run(&remote->api, pulls, range_on_grid(range, step, range.end), step, NULL);
    GArray *candidates = g_array_new(false, false, sizeof(Candidate));
    g_array_set_clear_func(candidates, candidate_clear);
    for (guint i = 0; i < pulls->len; i++) {
        add_candidate(candidates, &g_array_index(proposals, Proposal, i), pulls->pdata[i],
                      fetch_yield(fetch, i)->tracks);
    }
    return candidates;
}
