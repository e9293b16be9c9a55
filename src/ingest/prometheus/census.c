/* Names come from the index. Series are counted for a few names at a time, so that no query
 * touches them all. A job's scrape interval is a window's length over the samples in it, of the
 * job's `up` or else of its smallest metric. */
#include "ingest/prometheus/census.h"

#include <math.h>
#include <stdlib.h>

#include "base/names.h"
#include "base/text.h"
#include "engine/series/series_query.h"
#include "ingest/prometheus/fetch.h"
#include "ingest/prometheus/matchers.h"
#include "ingest/prometheus/natives.h"

enum { NAMES_PER_COUNT = 64, ENOUGH_SAMPLES = 4 };

#define USUAL_SCRAPE_MS MINUTE_MS /* Prometheus' default */
#define NAMES_BEFORE_MS (30 * MINUTE_MS)

static const TimeMs WINDOWS[] = {MINUTE_MS, 5 * MINUTE_MS, 30 * MINUTE_MS};

typedef struct {
    Metric *metric;
    const char *job; /* interned; empty if there is none */
    size_t series_count;
} Share;

typedef struct {
    Api *api;
    Census *census;
    const char *matchers;
    Notices *gaps;
    GArray *shares; /* Share */
} Taker;

typedef struct {
    guint first;
    guint count;
} Names;

static void metric_clear(void *data) {
    Metric *metric = data;
    g_free(metric->name);
    g_free(metric->type);
}

static GArray *metrics_new(void) {
    GArray *metrics = g_array_new(false, false, sizeof(Metric));
    g_array_set_clear_func(metrics, metric_clear);
    return metrics;
}

void census_free(Census *census) {
    if (census) {
        g_array_unref(census->metrics);
        g_clear_pointer(&census->keys, g_hash_table_unref);
        g_free(census);
    }
}

static int metric_compare(const void *name, const void *metric) {
    return strcmp(name, ((const Metric *)metric)->name);
}

static Metric *metric_find(const Census *census, const char *name) {
    const GArray *metrics = census->metrics;
    return metrics->len ? bsearch(name, metrics->data, metrics->len, sizeof(Metric), metric_compare)
                        : NULL;
}

const Metric *census_find(const Census *census, const char *stem, const char *suffix) {
    g_autofree char *name = g_strconcat(stem, suffix, NULL);
    return metric_find(census, name);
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

static bool list_names(const Taker *taker, const Config *config, TimeRange range, GError **error) {
    g_autofree char *selector =
        taker->matchers ? g_strdup_printf("{__name__!=\"\",%s}", taker->matchers) : NULL;
    g_autoptr(GPtrArray) names = api_label_values(taker->api, "__name__", selector, range, error);
    for (guint i = 0; names && i < names->len; i++) {
        if (may_be_wanted(config, names->pdata[i])) {
            Metric metric = {g_strdup(names->pdata[i]), .type = g_strdup("")};
            g_array_append_val(taker->census->metrics, metric);
        }
    }
    return names != NULL;
}

static void list_keys(const Taker *taker, TimeRange range) {
    g_autoptr(GPtrArray) keys = api_label_values(taker->api, NULL, NULL, range, NULL);
    if (keys && keys->len > 0) {
        taker->census->keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        for (guint i = 0; i < keys->len; i++) {
            const char *key = keys->pdata[i];
            char *plain = g_strdelimit(g_strdup(key), ".", '_');
            char *dotted = strchr(key, '.') ? g_strdup(key) : NULL;
            if (!dotted && g_hash_table_contains(taker->census->keys, plain)) {
                g_free(plain);
            } else {
                g_hash_table_insert(taker->census->keys, plain, dotted);
            }
        }
    }
}

/* Not every server has metadata, and none has it for what it no longer scrapes. */
static void read_types(const Taker *taker) {
    g_auto(JsonTree) tree = {0};
    const JsonNode *data = api_get(taker->api, "/api/v1/metadata", &tree, NULL);
    for (size_t i = 0; i < json_child_count(data); i++) {
        const JsonNode *entry = json_item(data, i);
        Metric *metric = entry->key ? metric_find(taker->census, entry->key) : NULL;
        size_t count = metric ? json_child_count(entry) : 0;
        for (size_t t = 0; t < count; t++) {
            const char *type = json_member_text(json_item(entry, t), "type");
            bool agrees = t == 0 || g_str_equal(metric->type, type);
            g_free(metric->type);
            metric->type = g_strdup(agrees ? type : "");
        }
    }
}

static Pull *count_pull(const Taker *taker, Names names) {
    const char *values[NAMES_PER_COUNT];
    for (guint i = 0; i < names.count; i++) {
        values[i] = g_array_index(taker->census->metrics, Metric, names.first + i).name;
    }
    g_autofree char *among = promql_among("__name__", values, names.count, false);
    g_autofree char *matchers = promql_both(among, taker->matchers);
    g_autofree char *query = g_strdup_printf("count by (__name__, job) ({%s})", matchers);
    return pull_new(PULL_EXPRESSION, query, NULL);
}

static const char *job_of(const Track *track) {
    const char *job = series_info_label(track->info, "job");
    return name_intern(job ? job : "");
}

/* A metric that has no series at this moment had some at another. */
static void take_counts(const Taker *taker, Names names, const GPtrArray *tracks) {
    size_t counts[NAMES_PER_COUNT] = {0};
    Metric *first = &g_array_index(taker->census->metrics, Metric, names.first);
    for (guint i = 0; i < tracks->len; i++) {
        const Track *track = tracks->pdata[i];
        Metric *metric = metric_find(taker->census, track->info->metric);
        if (metric && metric >= first && metric < first + names.count) {
            Share share = {metric, job_of(track), (size_t)CLAMP(track_first_value(track), 1, 1e9)};
            counts[metric - first] += share.series_count;
            g_array_append_val(taker->shares, share);
        }
    }
    for (guint i = 0; i < names.count; i++) {
        first[i].series_count = MAX(first[i].series_count, MAX(counts[i], 1));
    }
}

/* Returns the lists that the server found too much, in halves. */
static GArray *count_round(const Taker *taker, const GArray *lists, TimeMs moment) {
    g_autoptr(GPtrArray) pulls = pulls_new();
    for (guint i = 0; i < lists->len; i++) {
        g_ptr_array_add(pulls, count_pull(taker, g_array_index(lists, Names, i)));
    }
    g_autoptr(Fetch) fetch =
        fetch_run(taker->api, pulls, fetch_moment(moment), SECOND_MS, taker->gaps);
    GArray *halves = g_array_new(false, false, sizeof(Names));
    for (guint i = 0; i < lists->len; i++) {
        Names names = g_array_index(lists, Names, i);
        const Yield *yield = fetch_yield(fetch, i);
        guint half = names.count / 2;
        if (!yield->failure) {
            take_counts(taker, names, yield->tracks);
        } else if (half > 0 && yield->is_too_large) {
            g_array_append_vals(
                halves, (Names[]){{names.first, half}, {names.first + half, names.count - half}},
                2);
        }
    }
    return halves;
}

static void count_series(const Taker *taker, TimeMs moment) {
    guint count = taker->census->metrics->len;
    GArray *lists = g_array_new(false, false, sizeof(Names));
    for (guint first = 0; first < count; first += NAMES_PER_COUNT) {
        g_array_append_vals(lists, &(Names){first, MIN(count - first, NAMES_PER_COUNT)}, 1);
    }
    while (lists->len > 0) {
        g_autoptr(GArray) done = lists;
        lists = count_round(taker, done, moment);
    }
    g_array_unref(lists);
}

static size_t witness_cost(const Share *share) {
    return g_str_equal(share->metric->name, "up") ? 0 : share->metric->series_count;
}

/* For each witness, a pull per window. A window is just short, since both its ends may count. */
static GPtrArray *witness_pulls(const Taker *taker) {
    g_autoptr(GHashTable) witnesses = g_hash_table_new(NULL, NULL);
    const Share *shares = (const Share *)taker->shares->data;
    for (guint i = 0; i < taker->shares->len; i++) {
        const Share *best = g_hash_table_lookup(witnesses, shares[i].job);
        if (!best || witness_cost(&shares[i]) < witness_cost(best)) {
            g_hash_table_insert(witnesses, (void *)shares[i].job, (void *)&shares[i]);
        }
    }
    GPtrArray *pulls = pulls_new();
    g_autoptr(GHashTable) asked = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < taker->shares->len; i++) {
        if (g_hash_table_lookup(witnesses, shares[i].job) != &shares[i] ||
            !g_hash_table_add(asked, shares[i].metric)) {
            continue;
        }
        g_autofree char *selector = query_selector(shares[i].metric->name, taker->matchers);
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
static void measure_scrapes(const Taker *taker, TimeMs moment, GHashTable *intervals) {
    g_autoptr(GPtrArray) pulls = witness_pulls(taker);
    g_autoptr(Fetch) fetch =
        fetch_run(taker->api, pulls, fetch_moment(moment), SECOND_MS, taker->gaps);
    for (guint i = 0; i < pulls->len; i++) {
        const GPtrArray *tracks = fetch_yield(fetch, i)->tracks;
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

static void settle_scrapes(const Taker *taker, GHashTable *intervals) {
    g_autoptr(GHashTable) weights = g_hash_table_new(NULL, NULL);
    Census *census = taker->census;
    size_t most = 0;
    for (guint i = 0; i < taker->shares->len; i++) {
        const Share *share = &g_array_index(taker->shares, Share, i);
        void *seconds = g_hash_table_lookup(intervals, share->job);
        TimeMs scrape_ms = (TimeMs)GPOINTER_TO_SIZE(seconds) * SECOND_MS;
        size_t weight =
            GPOINTER_TO_SIZE(g_hash_table_lookup(weights, seconds)) + share->series_count;
        g_hash_table_insert(weights, seconds, GSIZE_TO_POINTER(weight));
        share->metric->scrape_ms = MAX(share->metric->scrape_ms, scrape_ms);
        if (seconds && weight > most) {
            most = weight;
            census->scrape_ms = scrape_ms;
        }
    }
    for (guint i = 0; i < census->metrics->len; i++) {
        Metric *metric = &g_array_index(census->metrics, Metric, i);
        metric->scrape_ms = metric->scrape_ms ? metric->scrape_ms : census->scrape_ms;
    }
}

static int metric_order(const void *a, const void *b) {
    return metric_compare(((const Metric *)a)->name, b);
}

/* A part that is also scraped in the classic way is read that way. */
static void part_natives(Census *census, const Config *config) {
    static const char *const suffixes[] = {"_bucket", "_count", "_sum"};
    GArray *metrics = metrics_new();
    for (guint i = 0; i < census->metrics->len; i++) {
        const Metric *metric = &g_array_index(census->metrics, Metric, i);
        bool is_native =
            g_str_equal(metric->type, "histogram") &&
            !g_regex_match_simple("_(bucket|count|sum)$", metric->name, G_REGEX_RAW, 0);
        for (size_t s = 0; s < (is_native ? G_N_ELEMENTS(suffixes) : 1); s++) {
            g_autofree char *name = g_strconcat(metric->name, is_native ? suffixes[s] : "", NULL);
            if (is_wanted(config, name) && !(is_native && metric_find(census, name))) {
                Metric kept = {g_steal_pointer(&name), g_strdup(metric->type),
                               is_native ? name_intern(metric->name) : NULL, metric->series_count,
                               metric->scrape_ms};
                g_array_append_val(metrics, kept);
            }
        }
    }
    g_array_sort(metrics, metric_order);
    g_array_unref(census->metrics);
    census->metrics = metrics;
}

Census *census_take(Api *api, const Config *config, const char *matchers, TimeRange range,
                    Notices *gaps, GError **error) {
    g_autoptr(Census) census = g_new(Census, 1);
    *census = (Census){metrics_new(), .scrape_ms = USUAL_SCRAPE_MS};
    g_autoptr(GArray) shares = g_array_new(false, false, sizeof(Share));
    Taker taker = {api, census, matchers, gaps, shares};
    TimeRange listed = {range.start - NAMES_BEFORE_MS, range.end};
    if (!list_names(&taker, config, listed, error)) {
        return NULL;
    }
    list_keys(&taker, listed);
    read_types(&taker);
    g_autoptr(GHashTable) intervals = g_hash_table_new(NULL, NULL);
    const TimeMs moments[] = {range.end, range.start};
    for (size_t i = 0; i < G_N_ELEMENTS(moments); i++) {
        TimeMs moment = time_floor(moments[i], SECOND_MS);
        count_series(&taker, moment);
        measure_scrapes(&taker, moment, intervals);
    }
    settle_scrapes(&taker, intervals);
    natives_find(api, census->metrics, config->profiles, matchers,
                 time_floor(range.end, SECOND_MS));
    part_natives(census, config);
    return g_steal_pointer(&census);
}
