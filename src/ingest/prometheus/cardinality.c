/* Names come from the index. Series are counted for a few names at a time, so that no query
 * touches them all. A job's scrape interval is a window's length over the samples in it, of the
 * job's `up` or else of its smallest metric. */
#include "ingest/prometheus/cardinality.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/names.h"
#include "base/text.h"
#include "engine/series/series_query.h"
#include "ingest/prometheus/fetch.h"
#include "ingest/prometheus/matchers.h"
#include "ingest/prometheus/native_histograms.h"

enum { NAMES_PER_COUNT = 64, ENOUGH_SAMPLES = 4 };

#define USUAL_SCRAPE_MS MINUTE_MS /* Prometheus' default */
#define NAMES_BEFORE_MS (30 * MINUTE_MS)

static const TimeMs WINDOWS[] = {MINUTE_MS, 5 * MINUTE_MS, 30 * MINUTE_MS};

typedef struct {
    ServerMetric *metric;
    const char *job; /* interned; empty if there is none */
    size_t series_count;
} CountedPart;

typedef struct {
    Api *api;
    Cardinality *cardinality;
    const char *matchers;
    Notices *gaps;
    GArray *shares; /* CountedPart */
} CardinalityFetch;

typedef struct {
    guint first;
    guint count;
} MetricNames;

static void metric_clear(void *data) {
    ServerMetric *metric = data;
    g_free(metric->name);
    g_free(metric->type);
}

static GArray *metrics_new(void) {
    return array_new(sizeof(ServerMetric), metric_clear);
}

void cardinality_free(Cardinality *cardinality) {
    if (cardinality) {
        g_array_unref(cardinality->metrics);
        g_clear_pointer(&cardinality->keys, g_hash_table_unref);
        g_free(cardinality);
    }
}

static int metric_compare(const void *name, const void *metric) {
    return strcmp(name, ((const ServerMetric *)metric)->name);
}

static ServerMetric *metric_find(const Cardinality *cardinality, const char *name) {
    const GArray *metrics = cardinality->metrics;
    return metrics->len
               ? bsearch(name, metrics->data, metrics->len, sizeof(ServerMetric), metric_compare)
               : NULL;
}

const ServerMetric *cardinality_find(const Cardinality *cardinality, const char *stem,
                                     const char *suffix) {
    g_autofree char *name = g_strconcat(stem, suffix, NULL);
    return metric_find(cardinality, name);
}

static bool is_wanted(const Config *config, const char *name) {
    return !text_matches_any(config->ignore, name) &&
           !profiles_plan(config->profiles, name).left_out;
}

/* The names that a profile leaves out may be those of a histogram whose sum it reads. */
static bool may_be_wanted(const Config *config, const char *name) {
    g_autofree char *sum = g_strconcat(name, "_sum", NULL);
    return is_wanted(config, name) ||
           (profiles_rules(config->profiles, sum) && is_wanted(config, sum));
}

static bool list_names(const CardinalityFetch *counting, const Config *config, TimeRange range,
                       GError **error) {
    g_autofree char *selector =
        counting->matchers ? g_strdup_printf("{__name__!=\"\",%s}", counting->matchers) : NULL;
    g_autoptr(GPtrArray) names =
        api_label_values(counting->api, "__name__", selector, range, error);
    for (guint i = 0; names && i < names->len; i++) {
        if (may_be_wanted(config, names->pdata[i])) {
            ServerMetric metric = {g_strdup(names->pdata[i]), .type = g_strdup("")};
            g_array_append_val(counting->cardinality->metrics, metric);
        }
    }
    return names != NULL;
}

static void list_keys(const CardinalityFetch *counting, TimeRange range) {
    g_autoptr(GPtrArray) keys = api_label_values(counting->api, NULL, NULL, range, NULL);
    if (keys && keys->len > 0) {
        counting->cardinality->keys =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        for (guint i = 0; i < keys->len; i++) {
            const char *key = keys->pdata[i];
            char *plain = g_strdelimit(g_strdup(key), ".", '_');
            char *dotted = strchr(key, '.') ? g_strdup(key) : NULL;
            if (!dotted && g_hash_table_contains(counting->cardinality->keys, plain)) {
                g_free(plain);
            } else {
                g_hash_table_insert(counting->cardinality->keys, plain, dotted);
            }
        }
    }
}

/* Not every server has metadata, and none has it for what it no longer scrapes. */
static void read_types(const CardinalityFetch *counting) {
    g_auto(JsonTree) tree = {0};
    const JsonNode *data = api_get(counting->api, "/api/v1/metadata", &tree, NULL);
    for (size_t i = 0; i < json_child_count(data); i++) {
        const JsonNode *entry = json_item(data, i);
        ServerMetric *metric = entry->key ? metric_find(counting->cardinality, entry->key) : NULL;
        size_t count = metric ? json_child_count(entry) : 0;
        for (size_t t = 0; t < count; t++) {
            const char *type = json_member_text(json_item(entry, t), "type");
            bool agrees = t == 0 || g_str_equal(metric->type, type);
            g_free(metric->type);
            metric->type = g_strdup(agrees ? type : "");
        }
    }
}

static Pull *count_pull(const CardinalityFetch *counting, MetricNames names) {
    const char *values[NAMES_PER_COUNT];
    for (guint i = 0; i < names.count; i++) {
        values[i] =
            g_array_index(counting->cardinality->metrics, ServerMetric, names.first + i).name;
    }
    g_autofree char *among = promql_among("__name__", values, names.count, false);
    g_autofree char *matchers = promql_both(among, counting->matchers);
    g_autofree char *query = g_strdup_printf("count by (__name__, job) ({%s})", matchers);
    return pull_new(PULL_EXPRESSION, query, NULL);
}

static const char *job_of(const Track *track) {
    const char *job = series_info_label(track->info, "job");
    return name_intern(job ? job : "");
}

/* A metric that has no series at this moment had some at another. */
static void take_counts(const CardinalityFetch *counting, MetricNames names,
                        const GPtrArray *tracks) {
    size_t counts[NAMES_PER_COUNT] = {0};
    ServerMetric *first = &g_array_index(counting->cardinality->metrics, ServerMetric, names.first);
    for (guint i = 0; i < tracks->len; i++) {
        const Track *track = tracks->pdata[i];
        ServerMetric *metric = metric_find(counting->cardinality, track->info->metric);
        if (metric && metric >= first && metric < first + names.count) {
            CountedPart share = {metric, job_of(track),
                                 (size_t)CLAMP(track_first_value(track), 1, 1e9)};
            counts[metric - first] += share.series_count;
            g_array_append_val(counting->shares, share);
        }
    }
    for (guint i = 0; i < names.count; i++) {
        first[i].series_count = MAX(first[i].series_count, MAX(counts[i], 1));
    }
}

/* Returns the lists that the server found too much, in halves. */
static GArray *count_round(const CardinalityFetch *counting, const GArray *lists, TimeMs moment) {
    g_autoptr(GPtrArray) pulls = pulls_new();
    for (guint i = 0; i < lists->len; i++) {
        g_ptr_array_add(pulls, count_pull(counting, g_array_index(lists, MetricNames, i)));
    }
    g_autoptr(Fetch) fetch =
        fetch_run(counting->api, pulls, fetch_moment(moment), SECOND_MS, counting->gaps);
    GArray *halves = g_array_new(false, false, sizeof(MetricNames));
    for (guint i = 0; i < lists->len; i++) {
        MetricNames names = g_array_index(lists, MetricNames, i);
        const PullResult *pulled = fetch_pull_result(fetch, i);
        guint half = names.count / 2;
        if (!pulled->failure) {
            take_counts(counting, names, pulled->tracks);
        } else if (half > 0 && pulled->is_too_large) {
            g_array_append_vals(
                halves,
                (MetricNames[]){{names.first, half}, {names.first + half, names.count - half}}, 2);
        }
    }
    return halves;
}

static void count_series(const CardinalityFetch *counting, TimeMs moment) {
    guint count = counting->cardinality->metrics->len;
    GArray *lists = g_array_new(false, false, sizeof(MetricNames));
    for (guint first = 0; first < count; first += NAMES_PER_COUNT) {
        g_array_append_vals(lists, &(MetricNames){first, MIN(count - first, NAMES_PER_COUNT)}, 1);
    }
    while (lists->len > 0) {
        g_autoptr(GArray) done = lists;
        lists = count_round(counting, done, moment);
    }
    g_array_unref(lists);
}

static size_t witness_cost(const CountedPart *share) {
    return g_str_equal(share->metric->name, "up") ? 0 : share->metric->series_count;
}

/* For each witness, a pull per window. A window is just short, since both its ends may count. */
static GPtrArray *witness_pulls(const CardinalityFetch *counting) {
    g_autoptr(GHashTable) witnesses = g_hash_table_new(NULL, NULL);
    const CountedPart *shares = (const CountedPart *)counting->shares->data;
    for (guint i = 0; i < counting->shares->len; i++) {
        const CountedPart *best = g_hash_table_lookup(witnesses, shares[i].job);
        if (!best || witness_cost(&shares[i]) < witness_cost(best)) {
            g_hash_table_insert(witnesses, (void *)shares[i].job, (void *)&shares[i]);
        }
    }
    GPtrArray *pulls = pulls_new();
    g_autoptr(GHashTable) asked = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < counting->shares->len; i++) {
        if (g_hash_table_lookup(witnesses, shares[i].job) != &shares[i] ||
            !g_hash_table_add(asked, shares[i].metric)) {
            continue;
        }
        g_autofree char *selector = query_selector(shares[i].metric->name, counting->matchers);
        for (size_t w = 0; w < G_N_ELEMENTS(WINDOWS); w++) {
            g_autofree char *query =
                g_strdup_printf("max by (job) (count_over_time(%s[%" G_GINT64_FORMAT "ms]))",
                                selector, WINDOWS[w] - 1);
            Pull *pull = pull_new(PULL_EXPRESSION, query, "samples");
            pull->series_read = shares[i].metric->series_count;
            g_ptr_array_add(pulls, pull);
        }
    }
    return pulls;
}

/* `intervals` maps a job to seconds. A window that the job only partly fills overestimates. */
static void measure_scrapes(const CardinalityFetch *counting, TimeMs moment,
                            GHashTable *intervals) {
    g_autoptr(GPtrArray) pulls = witness_pulls(counting);
    g_autoptr(Fetch) fetch =
        fetch_run(counting->api, pulls, fetch_moment(moment), SECOND_MS, counting->gaps);
    for (guint i = 0; i < pulls->len; i++) {
        const GPtrArray *tracks = fetch_pull_result(fetch, i)->tracks;
        size_t w = i % G_N_ELEMENTS(WINDOWS);
        for (guint t = 0; t < tracks->len; t++) {
            const char *job = job_of(tracks->pdata[t]);
            double samples = track_first_value(tracks->pdata[t]);
            size_t known = GPOINTER_TO_SIZE(g_hash_table_lookup(intervals, job));
            if (samples >= ENOUGH_SAMPLES) {
                size_t seconds = (size_t)MAX(round((double)WINDOWS[w] / SECOND_MS / samples), 1);
                /* A sample more or less matters less in a longer window, if it is filled. */
                bool is_better = !known || 10 * seconds <= 13 * known;
                g_hash_table_insert(intervals, (void *)job,
                                    GSIZE_TO_POINTER(is_better ? seconds : known));
            }
        }
    }
}

static void settle_scrapes(const CardinalityFetch *counting, GHashTable *intervals) {
    g_autoptr(GHashTable) weights = g_hash_table_new(NULL, NULL);
    Cardinality *cardinality = counting->cardinality;
    size_t most = 0;
    for (guint i = 0; i < counting->shares->len; i++) {
        const CountedPart *share = &g_array_index(counting->shares, CountedPart, i);
        void *seconds = g_hash_table_lookup(intervals, share->job);
        TimeMs scrape_ms = (TimeMs)GPOINTER_TO_SIZE(seconds) * SECOND_MS;
        size_t weight =
            GPOINTER_TO_SIZE(g_hash_table_lookup(weights, seconds)) + share->series_count;
        g_hash_table_insert(weights, seconds, GSIZE_TO_POINTER(weight));
        share->metric->scrape_ms = MAX(share->metric->scrape_ms, scrape_ms);
        if (seconds && weight > most) {
            most = weight;
            cardinality->scrape_ms = scrape_ms;
        }
    }
    for (guint i = 0; i < cardinality->metrics->len; i++) {
        ServerMetric *metric = &g_array_index(cardinality->metrics, ServerMetric, i);
        metric->scrape_ms = metric->scrape_ms ? metric->scrape_ms : cardinality->scrape_ms;
    }
}

static int metric_order(const void *a, const void *b) {
    return metric_compare(((const ServerMetric *)a)->name, b);
}

/* A part that is also scraped in the classic way is read that way. */
static void part_native_histograms(Cardinality *cardinality, const Config *config) {
    static const char *const suffixes[] = {"_bucket", "_count", "_sum"};
    GArray *metrics = metrics_new();
    for (guint i = 0; i < cardinality->metrics->len; i++) {
        const ServerMetric *metric = &g_array_index(cardinality->metrics, ServerMetric, i);
        bool is_native =
            g_str_equal(metric->type, "histogram") &&
            !g_regex_match_simple("_(bucket|count|sum)$", metric->name, G_REGEX_RAW, 0);
        for (size_t s = 0; s < (is_native ? G_N_ELEMENTS(suffixes) : 1); s++) {
            g_autofree char *name = g_strconcat(metric->name, is_native ? suffixes[s] : "", NULL);
            if (is_wanted(config, name) && !(is_native && metric_find(cardinality, name))) {
                ServerMetric kept = {g_steal_pointer(&name), g_strdup(metric->type),
                                     is_native ? name_intern(metric->name) : NULL,
                                     metric->series_count, metric->scrape_ms};
                g_array_append_val(metrics, kept);
            }
        }
    }
    g_array_sort(metrics, metric_order);
    g_array_unref(cardinality->metrics);
    cardinality->metrics = metrics;
}

Cardinality *cardinality_fetch(Api *api, const Config *config, const char *matchers,
                               TimeRange range, Notices *gaps, GError **error) {
    g_autoptr(Cardinality) cardinality = g_new(Cardinality, 1);
    *cardinality = (Cardinality){metrics_new(), .scrape_ms = USUAL_SCRAPE_MS};
    g_autoptr(GArray) shares = g_array_new(false, false, sizeof(CountedPart));
    CardinalityFetch counting = {api, cardinality, matchers, gaps, shares};
    TimeRange listed = {range.start - NAMES_BEFORE_MS, range.end};
    if (!list_names(&counting, config, listed, error)) {
        return NULL;
    }
    list_keys(&counting, listed);
    read_types(&counting);
    g_autoptr(GHashTable) intervals = g_hash_table_new(NULL, NULL);
    const TimeMs moments[] = {range.end, range.start};
    for (size_t i = 0; i < G_N_ELEMENTS(moments); i++) {
        TimeMs moment = time_floor(moments[i], SECOND_MS);
        count_series(&counting, moment);
        measure_scrapes(&counting, moment, intervals);
    }
    settle_scrapes(&counting, intervals);
    native_histograms_find(api, cardinality->metrics, config->profiles, matchers,
                           time_floor(range.end, SECOND_MS));
    part_native_histograms(cardinality, config);
    return g_steal_pointer(&cardinality);
}
