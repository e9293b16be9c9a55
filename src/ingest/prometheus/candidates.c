#include "ingest/prometheus/candidates.h"

#include <math.h>

#include "base/array.h"
#include "base/quantity.h"
#include "base/statistics.h"
#include "base/time_text.h"
#include "engine/series/series_query.h"
#include "engine/system/identity.h"
#include "engine/system/request_series.h"
#include "ingest/prometheus/fetch.h"
#include "ingest/prometheus/promql.h"
#include "ingest/prometheus/schedule.h"

enum { MOST_QUERIES = 60, HEADROOM = 2, STEPS = 120 };

#define LEAST_ERROR_BOUND 0.01

typedef struct {
    const Component *component;
    bool is_entry;
    SymptomKind kind;
    Unit unit;
    bool is_fallback; /* for the one before it, if that has no values */
} Proposal;

/* The series with only those labels that name its component, or a quantile: so for all replicas. */
static SeriesInfo *widened(const SeriesInfo *info, const char *component) {
    g_autoptr(GArray) labels = g_array_new(false, false, sizeof(Label));
    for (size_t i = 0; i < info->label_count; i++) {
        if (g_str_equal(name_without_namespace(info->labels[i].value), component)) {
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

static int series_worth(const SeriesInfo *info) {
    bool of_requests = g_str_has_suffix(info->metric, REQUEST_LATENCY) ||
                       g_str_has_suffix(info->metric, REQUEST_ERRORS);
    return of_requests ? 3 : info->kind == SERIES_QUANTILE ? 2 : 1;
}

/* The PromQL of one kind of symptom, as the component serves; or NULL. */
static char *propose(const Observations *preview, Proposal *proposal) {
    const SeriesInfo *best = NULL;
    Dimension wanted = proposal->kind == SYMPTOM_LATENCY ? DIMENSION_TIME : DIMENSION_RATIO;
    for (size_t i = 0; i < proposal->component->series.count; i++) {
        size_t series = proposal->component->series.items[i];
        const SeriesInfo *info = frame_series(preview->frame, series);
        const Meaning *meaning = &preview->meanings[series];
        bool fits = meaning->role == ROLE_SYMPTOM && meaning->symptom == proposal->kind &&
                    meaning->worse == WORSE_HIGHER && !meaning->exclusive &&
                    info->unit.dimension == wanted && !info->unit.per_second && info->query;
        best = fits && (!best || series_worth(info) > series_worth(best)) ? info : best;
    }
    if (!best) {
        return NULL;
    }
    proposal->unit = best->unit;
    g_autoptr(SeriesInfo) wide = widened(best, proposal->component->name);
    g_autofree char *query = series_query(wide);
    const char *over = proposal->kind == SYMPTOM_ERRORS ? strstr(query, " / ") : NULL;
    /* A count of errors does not exist until the first. */
    return over ? g_strdup_printf("(%.*s or vector(0))%s", (int)(over - query), query, over)
                : g_steal_pointer(&query);
}

/* For a histogram's mean, its 95th percentile; else NULL. The caller frees it. */
static char *quantile_for(const char *query) {
    const char *over = strstr(query, " / ");
    const char *sum = strstr(query, "_sum{");
    if (!g_str_has_prefix(query, "sum(") || !over || !sum || sum > over) {
        return NULL;
    }
    const char *start = query + strlen("sum");
    const char *rest = sum + strlen("_sum");
    return g_strdup_printf("histogram_quantile(0.95, sum by (le) %.*s_bucket%.*s)",
                           (int)(sum - start), start, (int)(over - rest), rest);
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

/* The median of a short history may be an incident's. The caller frees it. */
static char *caveat_format(const GPtrArray *tracks, TimeMs step_ms) {
    guint most = 0;
    for (guint t = 0; t < tracks->len; t++) {
        most = MAX(most, ((const Track *)tracks->pdata[t])->samples->len);
    }
    g_autofree char *length = duration_format(most * step_ms);
    return 2 * most < STEPS
               ? g_strdup_printf(", but from only %s of data: check that all was well", length)
               : g_strdup("");
}

static void add_candidate(GArray *candidates, const Proposal *proposal, const Pull *pull,
                          const GPtrArray *tracks, TimeMs step_ms) {
    bool is_errors = proposal->kind == SYMPTOM_ERRORS;
    double usual = usual_value(tracks);
    double least = fmax(HEADROOM * usual, is_errors ? LEAST_ERROR_BOUND / proposal->unit.scale : 0);
    if (tracks->len == 0 || least == 0) {
        return;
    }
    char bound[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(bound, sizeof bound, "%g", round_up(least));
    g_autofree char *shown = quantity_format(usual, proposal->unit);
    g_autofree char *caveat = caveat_format(tracks, step_ms);
    SloCandidate candidate = {g_strdup_printf("%s < %s", pull->source, bound),
                              g_strdup_printf("%s of %s, usually %s%s",
                                              is_errors ? "Errors" : "Latency",
                                              proposal->component->name, shown, caveat),
                              proposal->is_entry};
    g_array_append_val(candidates, candidate);
}

static void candidate_clear(void *data) {
    SloCandidate *candidate = data;
    g_free(candidate->slo);
    g_free(candidate->comment);
}

GArray *candidates_find(Remote *remote, const Observations *preview, const CallGraph *graph,
                        TimeRange range) {
    g_autoptr(GArray) proposals = g_array_new(false, false, sizeof(Proposal));
    g_autoptr(GPtrArray) pulls = pulls_new();
    for (size_t i = graph->count; i-- > 0 && pulls->len < MOST_QUERIES;) {
        for (SymptomKind kind = 0; kind < SYMPTOM_KIND_COUNT; kind++) {
            Proposal proposal = {&graph->components[i], call_graph_is_entry(graph, i),
                                 .kind = kind};
            g_autofree char *query = propose(preview, &proposal);
            g_autofree char *quantile = query ? quantile_for(query) : NULL;
            const char *queries[] = {quantile, query};
            for (size_t q = 0; q < G_N_ELEMENTS(queries); q++) {
                if (queries[q]) {
                    proposal.is_fallback = q > 0 && quantile;
                    g_array_append_val(proposals, proposal);
                    g_ptr_array_add(pulls, pull_new(PULL_EXPRESSION, queries[q], NULL));
                }
            }
        }
    }
    TimeMs step = step_round((range.end - range.start) / STEPS);
    g_autoptr(Fetch) fetch =
        fetch_run(&remote->api, pulls, range_on_grid(range, step, range.end), step, NULL);
    GArray *candidates = array_new(sizeof(SloCandidate), candidate_clear);
    for (guint i = 0; i < pulls->len; i++) {
        const Proposal *proposal = &g_array_index(proposals, Proposal, i);
        if (!proposal->is_fallback || fetch_pull_result(fetch, i - 1)->tracks->len == 0) {
            add_candidate(candidates, proposal, pulls->pdata[i],
                          fetch_pull_result(fetch, i)->tracks, step);
        }
    }
    return candidates;
}
