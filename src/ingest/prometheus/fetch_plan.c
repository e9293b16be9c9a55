#include "ingest/prometheus/fetch_plan.h"

#include <stdlib.h>

#include "base/text.h"
#include "ingest/prometheus/fetch.h"

enum {
    FEW_SERIES = 200,       /* of a metric: up to here, all its labels are kept */
    FEW_REQUESTS = 2000,    /* the same for requests, whose labels tell who is affected */
    FEWEST_MERGED = 20,     /* and up to here, even when there are too many in all */
    UNCOUNTED_SERIES = 500, /* assumed where counting failed; enough for a query of its own */
    READ_PER_RETURNED = 10, /* a metric may read this many times the series that all may return */
    PROFILED_WORTH = 4,     /* times as many series, before a profiled metric is the one to go */
    PROFILED_PERCENT = 75,  /* of all series: so many are kept for profiled metrics, if they need */
    PROBE_STEPS = 120,
    MOST_PROBED_SERIES = 100000,
    NAMES_SHOWN = 4,
};

/* What tells components and outcomes apart; then what tells replicas apart, too. */
#define COMPONENT_LABELS                                                                           \
    "app", "app_kubernetes_io_name", "application", "code", "component", "container", "daemonset", \
        "deployment", "direction", "grpc_code", "http_response_status_code", "job", "mode",        \
        "namespace", "outcome", "quantile", "response_code", "result", "service", "service_name",  \
        "span_kind", "state", "statefulset", "status", "status_code", "svc", "tier", "workload",   \
        "exported_job", "exported_service", "exported_app", "exported_container",                  \
        "exported_namespace", "error_type", "classification", "http_status_code",                  \
        "rpc_grpc_status_code"
static const char *const BY_COMPONENT[] = {COMPONENT_LABELS, NULL};
static const char *const BY_REPLICA[] = {COMPONENT_LABELS,
                                         "host",
                                         "hostname",
                                         "instance",
                                         "k8s_pod_name",
                                         "node",
                                         "pod",
                                         "pod_name",
                                         "replica",

                                         "k8s_node_name",
                                         "kubernetes_pod_name",
                                         "exported_instance",
                                         "exported_pod",
                                         "exported_node",
                                         NULL};
static const char *const BY_NOTHING[] = {NULL};

void gaps_add(Notices *gaps, const GPtrArray *names, const char *why) {
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < MIN(names->len, NAMES_SHOWN); i++) {
        g_autofree char *name = text_excerpt(names->pdata[i], -1);
        g_string_append_printf(list, "%s%s", i > 0 ? ", " : "", name);
    }
    if (names->len == 1) {
        notices_warn(gaps, "%s was left out: %s", list->str, why);
    } else if (names->len > 1) {
        notices_warn(gaps, "%u metrics were left out (%s%s): %s", names->len, list->str,
                     names->len > NAMES_SHOWN ? ", ..." : "", why);
    }
}

/* The name of the histogram or summary that it is a part of, or NULL. */
static char *family_of(const Cardinality *cardinality, const char *name) {
    const char *suffix = strrchr(name, '_');
    if (!suffix || !g_strv_contains((const char *[]){"_bucket", "_sum", "_count", NULL}, suffix)) {
        return NULL;
    }
    g_autofree char *stem = g_strndup(name, (size_t)(suffix - name));
    bool is_whole = g_str_equal(suffix, "_bucket") ||
                    cardinality_find(cardinality, stem, "_bucket") ||
                    (cardinality_find(cardinality, stem, "_sum") &&
                     cardinality_find(cardinality, stem, "_count"));
    return is_whole ? g_steal_pointer(&stem) : NULL;
}

static CounterHint counter_hint_of(const Config *config, const ServerMetric *metric,
                                   CounterHint profiled, bool has_family) {
    if (text_matches_any(config->gauges, metric->name)) {
        return COUNTER_HINT_GAUGE;
    }
    if (text_matches_any(config->counters, metric->name)) {
        return COUNTER_HINT_COUNTER;
    }
    if (profiled != COUNTER_HINT_UNKNOWN) {
        return profiled;
    }
    if (g_str_equal(metric->type, "gauge") || g_str_equal(metric->type, "summary")) {
        return COUNTER_HINT_GAUGE;
    }
    bool counts = has_family || g_str_equal(metric->type, "counter") ||
                  g_str_has_suffix(metric->name, "_total");
    return counts ? COUNTER_HINT_COUNTER : COUNTER_HINT_UNKNOWN;
}

/* A histogram's parts are all aggregated alike, so that its sum and its count still pair. */
static Pull *pull_for(const Config *config, const Cardinality *cardinality,
                      const ServerMetric *metric, bool *is_untyped) {
    MetricPlan profile = profiles_plan(config->profiles, metric->name);
    g_autofree char *family = family_of(cardinality, metric->name);
    CounterHint counter_hint =
        counter_hint_of(config, metric, profile.counter_hint, family != NULL);
    bool is_buckets = family && g_str_has_suffix(metric->name, "_bucket");
    PullKind kind = is_buckets                             ? PULL_QUANTILE
                    : counter_hint == COUNTER_HINT_COUNTER ? PULL_RATE
                                                           : PULL_GAUGE;
    Pull *pull = pull_new(kind, metric->name, is_buckets ? family : metric->name);
    const ServerMetric *leader = family ? cardinality_find(cardinality, family, "_count") : NULL;
    size_t count = (leader ? leader : metric)->series_count;
    *is_untyped = counter_hint == COUNTER_HINT_UNKNOWN && kind == PULL_GAUGE;
    pull->native = metric->native;
    pull->is_profiled = profile.labels != NULL && profile.request != REQUEST_SUMMARY;
    pull->server_keys = cardinality->keys ? g_hash_table_ref(cardinality->keys) : NULL;
    pull->scrape_ms = metric->scrape_ms;
    pull->series_read = metric->series_count ? metric->series_count : UNCOUNTED_SERIES;
    pull->series_returned = count ? count : UNCOUNTED_SERIES;
    pull->labels = profile.request != REQUEST_NONE && pull->is_profiled
                       ? (pull->series_returned > FEW_REQUESTS ? profile.detail : NULL)
                   : pull->is_profiled                  ? profile.labels
                   : pull->series_returned > FEW_SERIES ? BY_REPLICA
                                                        : NULL;
    pull->combine = pull->is_profiled    ? profile.combine
                    : kind == PULL_GAUGE ? COMBINE_MAX
                                         : COMBINE_SUM;
    return pull;
}

/* Looks at the highest series of each: counters' highest is a running total too. */
static void settle_types(const Planner *planner, const GPtrArray *untyped, TimeMs scrape_ms) {
    g_autoptr(GPtrArray) probes = pulls_new();
    for (guint i = 0; i < untyped->len; i++) {
        Pull *probe = pull_copy(untyped->pdata[i]);
        probe->labels = BY_NOTHING;
        probe->combine = COMBINE_MAX;
        probe->series_returned = 1;
        g_ptr_array_add(probes, probe);
    }
    TimeMs length = planner->range.end - planner->range.start;
    TimeMs step = MAX(2 * length / PROBE_STEPS / scrape_ms, 1) * scrape_ms;
    TimeRange range = {planner->range.end - PROBE_STEPS * step, planner->range.end};
    g_autoptr(Fetch) fetch = fetch_run(planner->api, probes, range, step, planner->gaps);
    g_autoptr(GArray) buffer = g_array_new(false, false, sizeof(Sample));
    for (guint i = 0; i < probes->len; i++) {
        const GPtrArray *tracks = fetch_pull_result(fetch, i)->tracks;
        const Track *track = tracks->len > 0 ? tracks->pdata[0] : NULL;
        if (track && counter_recognise(track->info, COUNTER_HINT_UNKNOWN,
                                       track_gather(track, buffer, NULL))) {
            Pull *pull = untyped->pdata[i];
            pull->kind = PULL_RATE;
            pull->combine = COMBINE_SUM;
        }
    }
}

/* Asks how many series the aggregation of each of `pulls` leaves. */
static void count_results(const Planner *planner, const GPtrArray *pulls) {
    g_autoptr(GPtrArray) counts = pulls_new();
    for (guint i = 0; i < pulls->len; i++) {
        g_autofree char *query = pull_count_expression(pulls->pdata[i]);
        Pull *count = pull_new(PULL_EXPRESSION, query, "series");
        count->series_read = ((const Pull *)pulls->pdata[i])->series_read;
        g_ptr_array_add(counts, count);
    }
    g_autoptr(Fetch) fetch =
        fetch_run(planner->api, counts, fetch_moment(planner->range.end), SECOND_MS, planner->gaps);
    for (guint i = 0; i < pulls->len; i++) {
        const GPtrArray *tracks = fetch_pull_result(fetch, i)->tracks;
        if (tracks->len > 0) {
            ((Pull *)pulls->pdata[i])->series_returned =
                (size_t)CLAMP(track_first_value(tracks->pdata[0]), 1, 1e9);
        }
    }
}

/* Of requests, the sum and the count do for the buckets, which are ten times as many. */
static bool is_stood_in_for(const Config *config, const Cardinality *cardinality,
                            const char *metric) {
    g_autofree char *family = request_family_name(metric);
    g_autoptr(SeriesInfo) whole = series_info_new(family);
    return profiles_plan(config->profiles, metric).request == REQUEST_SUMMARY &&
           !profiles_keeps(config->profiles, whole, true) &&
           cardinality_find(cardinality, family, "_sum") &&
           cardinality_find(cardinality, family, "_count");
}

GPtrArray *plan_pulls(const Planner *planner, const Cardinality *cardinality,
                      const char *matchers) {
    GPtrArray *pulls = pulls_new();
    g_autoptr(GPtrArray) untyped = g_ptr_array_new();
    g_autofree const char **calls = profiles_call_metrics(planner->config->profiles);
    for (guint i = 0; i < cardinality->metrics->len; i++) {
        if (is_stood_in_for(planner->config, cardinality,
                            g_array_index(cardinality->metrics, ServerMetric, i).name)) {
            continue;
        }
        bool is_untyped = false;
        Pull *pull = pull_for(planner->config, cardinality,
                              &g_array_index(cardinality->metrics, ServerMetric, i), &is_untyped);
        pull->matchers = g_strdup(matchers);
        pull->tells_calls = g_strv_contains(calls, pull->source);
        g_ptr_array_add(pulls, pull);
        if (is_untyped && pull->series_read <= MOST_PROBED_SERIES) {
            g_ptr_array_add(untyped, pull);
        }
    }
    settle_types(planner, untyped, cardinality->scrape_ms);
    return pulls;
}

static size_t cost_of(const Pull *pull) {
    return pull->series_returned * (pull->is_profiled ? 1 : PROFILED_WORTH);
}

static int cost_compare(const void *a, const void *b) {
    const Pull *x = *(const Pull *const *)a;
    const Pull *y = *(const Pull *const *)b;
    int order = (cost_of(x) > cost_of(y)) - (cost_of(x) < cost_of(y));
    return order != 0 ? order : strcmp(x->source, y->source);
}

/* The call graph first, and what else profiles know; then the cheap before the dear, and those
 * that can share together. */
static int urgency_compare(const void *a, const void *b) {
    const Pull *x = *(const Pull *const *)a;
    const Pull *y = *(const Pull *const *)b;
    if (x->tells_calls != y->tells_calls) {
        return y->tells_calls - x->tells_calls;
    }
    if (x->is_profiled != y->is_profiled) {
        return y->is_profiled - x->is_profiled;
    }
    if (x->scrape_ms != y->scrape_ms) {
        return x->scrape_ms > y->scrape_ms ? 1 : -1;
    }
    return (x->series_read > y->series_read) - (x->series_read < y->series_read);
}

static int priority_compare(const void *a, const void *b) {
    int order = (*(const Pull *const *)b)->is_profiled - (*(const Pull *const *)a)->is_profiled;
    return order != 0 ? order : cost_compare(a, b);
}

static size_t returned_at(const GPtrArray *pulls, guint index) {
    return ((const Pull *)pulls->pdata[index])->series_returned;
}

/* Sorts them, and returns how many of the first fit. A thousand small metrics that nothing is known
 * of must not crowd out the call graph, so the lightest profiled ones come first. */
static guint count_fitting(GPtrArray *pulls, size_t most) {
    g_ptr_array_sort(pulls, priority_compare);
    guint count = 0;
    size_t total = 0;
    while (count < pulls->len && ((const Pull *)pulls->pdata[count])->is_profiled &&
           total + returned_at(pulls, count) <= most * PROFILED_PERCENT / 100) {
        total += returned_at(pulls, count++);
    }
    if (count < pulls->len) {
        qsort(pulls->pdata + count, pulls->len - count, sizeof *pulls->pdata, cost_compare);
    }
    while (count < pulls->len && total + returned_at(pulls, count) <= most) {
        total += returned_at(pulls, count++);
    }
    return count;
}

/* Those from `first` on; all of them, or those that read more than `most_read` series. */
static void leave_out(const Planner *planner, GPtrArray *pulls, guint first, size_t most_read,
                      const char *why) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = pulls->len; i-- > first;) {
        const Pull *pull = pulls->pdata[i];
        if (pull->series_read > most_read) {
            g_ptr_array_add(names, g_strdup(pull->source));
            g_ptr_array_remove_index(pulls, i);
        }
    }
    gaps_add(planner->gaps, names, why);
}

/* Of the metrics without a profile that return more than `least` series. Returns how many. */
static guint merge_replicas(const Planner *planner, GPtrArray *pulls, size_t least) {
    g_autoptr(GPtrArray) merged = g_ptr_array_new();
    for (guint i = 0; i < pulls->len; i++) {
        Pull *pull = pulls->pdata[i];
        if (!pull->is_profiled && pull->labels != BY_COMPONENT && pull->series_returned > least) {
            pull->labels = BY_COMPONENT;
            g_ptr_array_add(merged, pull);
        }
    }
    count_results(planner, merged);
    return merged->len;
}

/* Requests give up the labels that tell who asked for what. */
static void merge_requests(const Planner *planner, GPtrArray *pulls) {
    g_autoptr(GPtrArray) merged = g_ptr_array_new();
    for (guint i = 0; i < pulls->len; i++) {
        Pull *pull = pulls->pdata[i];
        MetricPlan plan = profiles_plan(planner->config->profiles, pull->source);
        if (pull->is_profiled && plan.request != REQUEST_NONE &&
            pull->series_returned > FEW_SERIES) {
            pull->labels = plan.labels;
            g_ptr_array_add(merged, pull);
        }
    }
    count_results(planner, merged);
    if (merged->len > 0) {
        notices_warn(
            planner->gaps,
            "requests were summed over their routes and clients to keep within max_series, "
            "so who is affected may not show; narrow the search with --service or --match");
    }
}

static void merge_to_fit(const Planner *planner, GPtrArray *pulls, size_t most) {
    static const size_t sizes[] = {FEW_SERIES, FEWEST_MERGED};
    guint count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(sizes) && count_fitting(pulls, most) < pulls->len; i++) {
        count += merge_replicas(planner, pulls, sizes[i]);
    }
    if (count_fitting(pulls, most) < pulls->len) {
        merge_requests(planner, pulls);
    }
    if (count > 0) {
        notices_warn(planner->gaps,
                     "the replicas of the %u largest metrics were merged to keep within "
                     "max_series; narrow the search with --service or --match",
                     count);
    }
}

void plan_fit(const Planner *planner, GPtrArray *pulls, size_t most) {
    static const char why[] = "too many series; narrow the search with --service or --match, or "
                              "raise max_series";
    leave_out(planner, pulls, 0, READ_PER_RETURNED * most, why);
    g_autoptr(GPtrArray) large = g_ptr_array_new();
    for (guint i = 0; i < pulls->len; i++) {
        Pull *pull = pulls->pdata[i];
        if (pull->labels && pull->series_returned > FEW_SERIES) {
            g_ptr_array_add(large, pull);
        }
    }
    count_results(planner, large);
    merge_to_fit(planner, pulls, most);
    leave_out(planner, pulls, count_fitting(pulls, most), 0, why);
    g_ptr_array_sort(pulls, urgency_compare);
}
