/* A request's duration is the sum of its waits along the critical path, so the mean of each wait,
 * in the incident less in the baseline, adds up to the mean's increase. Medians would not. A mean
 * is at the mercy of a stall, so the baseline goes without its far slowest epochs. O(the digest).
 */
#include "engine/diagnosis/added_time.h"

#include "base/array.h"
#include "base/statistics.h"
#include "engine/diagnosis/harm.h"
#include "engine/system/span_meanings.h"

/* These say what is worth a line in a report. They weigh no cause. */
static const double LEAST_ADDED_SECONDS = 0.001;
static const double LEAST_DEVIATIONS = 4;
static const double LEAST_PART = 0.03; /* of the added time */
static const double STALL_RATIO = 3;   /* of a baseline epoch's mean to the median of those */
enum { LEAST_REQUESTS = 3, MOST_PARTS = 6 };

/* One operation's requests in some epochs. */
typedef struct {
    GPtrArray *epochs; /* RootEpoch */
    double count;
    double failures;
    double mean;
} OperationPeriod;

typedef struct {
    OperationPeriod baseline;
    OperationPeriod incident;
    double damage[SYMPTOM_KIND_COUNT]; /* added seconds, and failures, in all; 0 if within chance */
} PeriodComparison;

static void part_clear(void *data) {
    TimePart *part = data;
    g_free(part->caller);
    g_free(part->callee);
    g_free(part->operation);
}

static void hop_clear(void *data) {
    g_free(((ShownHop *)data)->component);
    g_free(((ShownHop *)data)->operation);
}

AddedTime *added_time_new(void) {
    AddedTime *added = g_new0(AddedTime, 1);
    added->parts = array_new(sizeof(TimePart), part_clear);
    added->bad.hops = array_new(sizeof(ShownHop), hop_clear);
    added->healthy.hops = array_new(sizeof(ShownHop), hop_clear);
    return added;
}

static void trace_clear(ShownTrace *trace) {
    g_free(trace->id);
    g_array_unref(trace->hops);
    g_free(trace->url);
    g_free(trace->log_line);
}

void added_time_free(AddedTime *added) {
    if (added) {
        g_free(added->component);
        g_free(added->operation);
        g_array_unref(added->parts);
        trace_clear(&added->bad);
        trace_clear(&added->healthy);
        g_free(added);
    }
}

static void comparison_clear(void *data) {
    g_ptr_array_unref(((PeriodComparison *)data)->baseline.epochs);
    g_ptr_array_unref(((PeriodComparison *)data)->incident.epochs);
}

static double epoch_mean(const RootEpoch *epoch) {
    return (double)epoch->nanoseconds / (double)SECOND_NS / epoch->count;
}

static void stalls_drop(GPtrArray *epochs) {
    g_autofree float *means = g_new(float, epochs->len + 1);
    for (guint i = 0; i < epochs->len; i++) {
        means[i] = (float)epoch_mean(epochs->pdata[i]);
    }
    double most = STALL_RATIO * statistics_median(means, epochs->len);
    guint kept = 0;
    for (guint i = 0; i < epochs->len; i++) {
        epochs->pdata[kept] = epochs->pdata[i];
        kept += epoch_mean(epochs->pdata[i]) <= most;
    }
    g_ptr_array_set_size(epochs, (gint)kept);
}

static void period_sum(OperationPeriod *period) {
    double seconds = 0;
    for (guint i = 0; i < period->epochs->len; i++) {
        const RootEpoch *epoch = period->epochs->pdata[i];
        period->count += epoch->count;
        period->failures += epoch->failures;
        seconds += (double)epoch->nanoseconds / (double)SECOND_NS;
    }
    period->mean = seconds / period->count;
}

/* Of one request's duration, as the epochs' means imply it. */
static double period_variance(const OperationPeriod *period) {
    double squares = 0;
    for (guint i = 0; i < period->epochs->len; i++) {
        const RootEpoch *epoch = period->epochs->pdata[i];
        squares += epoch->count * pow(epoch_mean(epoch) - period->mean, 2);
    }
    return squares / MAX(1, period->epochs->len - 1);
}

static void damage_measure(PeriodComparison *comparison) {
    OperationPeriod *before = &comparison->baseline;
    OperationPeriod *now = &comparison->incident;
    stalls_drop(before->epochs);
    period_sum(before);
    period_sum(now);
    if (before->count < LEAST_REQUESTS || now->count < LEAST_REQUESTS) {
        return;
    }
    double spread = LEAST_DEVIATIONS * sqrt(1 / before->count + 1 / now->count);
    double added = now->mean - before->mean;
    if (added >= MAX(LEAST_SLOWING * before->mean, LEAST_ADDED_SECONDS) &&
        added >= spread * sqrt(period_variance(before))) {
        comparison->damage[SYMPTOM_LATENCY] = added * now->count;
    }
    double pooled = (before->failures + now->failures) / (before->count + now->count);
    double failing = now->failures / now->count - before->failures / before->count;
    if (failing >= LEAST_FAILING && failing >= spread * sqrt(pooled * (1 - pooled))) {
        comparison->damage[SYMPTOM_ERRORS] = failing * now->count;
    }
}

static GArray *operations_compare(const Observations *observations, const EpochSet *baseline,
                                  const EpochSet *incident) {
    enum { OUTSIDE, BEFORE, DURING };
    const Frame *frame = observations->frame;
    g_autofree char *membership = g_new0(char, frame_epoch_count(frame) + 1);
    for (size_t i = 0; i < baseline->count; i++) {
        membership[baseline->epochs[i]] = BEFORE;
    }
    for (size_t i = 0; i < incident->count; i++) {
        membership[incident->epochs[i]] = DURING;
    }
    GArray *comparisons = array_new(sizeof(PeriodComparison), comparison_clear);
    g_autoptr(GPtrArray) all = trace_digest_epochs(observations->spans);
    const RootEpoch *previous = NULL;
    for (guint i = 0; i < all->len; previous = all->pdata[i++]) {
        RootEpoch *epoch = all->pdata[i];
        if (!previous || previous->service != epoch->service ||
            previous->operation != epoch->operation) {
            PeriodComparison next = {.baseline.epochs = g_ptr_array_new(),
                                     .incident.epochs = g_ptr_array_new()};
            g_array_append_val(comparisons, next);
        }
        PeriodComparison *comparison =
            &g_array_index(comparisons, PeriodComparison, comparisons->len - 1);
        size_t index = frame_epoch_from(frame, epoch->time - frame_step(frame) / 2 + 1);
        if (membership[index] != OUTSIDE &&
            frame_epoch_start(frame, index) < epoch->time + frame_step(frame)) {
            g_ptr_array_add(membership[index] == BEFORE ? comparison->baseline.epochs
                                                        : comparison->incident.epochs,
                            epoch);
        }
    }
    for (guint i = 0; i < comparisons->len; i++) {
        damage_measure(&g_array_index(comparisons, PeriodComparison, i));
    }
    return comparisons;
}

/* `component` may be NULL, for any. */
static const PeriodComparison *most_damaged(const Observations *observations,
                                            const GArray *comparisons, SymptomKind kind,
                                            const char *component) {
    const PeriodComparison *best = NULL;
    for (guint i = 0; i < comparisons->len; i++) {
        const PeriodComparison *comparison = &g_array_index(comparisons, PeriodComparison, i);
        if (comparison->damage[kind] > (best ? best->damage[kind] : 0)) {
            const RootEpoch *epoch = comparison->incident.epochs->pdata[0];
            bool is_wanted =
                !component || span_component(observations, NULL, epoch->service) == component;
            best = is_wanted ? comparison : best;
        }
    }
    return best;
}

/* One place's seconds per request, in one of the two periods. */
typedef struct {
    WaitPlace place;
    double baseline;
    double incident;
} TimeShare;

static int part_order(const WaitPlace *x, const WaitPlace *y) {
    int order = x->kind != y->kind ? (int)x->kind - (int)y->kind : g_strcmp0(x->caller, y->caller);
    return order ? order : g_strcmp0(x->callee, y->callee);
}

static int share_compare(const void *a, const void *b) {
    const WaitPlace *x = &((const TimeShare *)a)->place;
    const WaitPlace *y = &((const TimeShare *)b)->place;
    int order = part_order(x, y);
    return order ? order : strcmp(x->operation, y->operation);
}

static void shares_append(GArray *shares, const OperationPeriod *period, bool is_baseline) {
    for (guint e = 0; e < period->epochs->len; e++) {
        const GArray *waits = ((const RootEpoch *)period->epochs->pdata[e])->waits;
        for (guint i = 0; i < waits->len; i++) {
            const WaitTotal *wait = &g_array_index(waits, WaitTotal, i);
            double seconds = (double)wait->nanoseconds / (double)SECOND_NS / period->count;
            TimeShare share = {wait->place, is_baseline ? seconds : 0, is_baseline ? 0 : seconds};
            g_array_append_val(shares, share);
        }
    }
}

/* Of shares that differ only in their operation, which are sorted by it. */
static TimePart part_of(const Observations *observations, const TimeShare *shares, size_t count) {
    const WaitPlace *place = &shares[0].place;
    TimePart part = {place->kind, g_strdup(span_component(observations, NULL, place->caller)),
                     .callee =
                         g_strdup(span_component(observations, place->caller, place->callee))};
    const char *operation = NULL;
    double most = -INFINITY;
    double added = 0;
    for (size_t i = 0; i < count; i++) {
        part.baseline += shares[i].baseline;
        part.incident += shares[i].incident;
        added += shares[i].incident - shares[i].baseline;
        if (i + 1 == count || shares[i + 1].place.operation != shares[i].place.operation) {
            operation = added > most ? shares[i].place.operation : operation;
            most = MAX(most, added);
            added = 0;
        }
    }
    part.operation = g_strdup(operation);
    return part;
}

static int largest_increase_first(const void *a, const void *b) {
    double x = ((const TimePart *)a)->incident - ((const TimePart *)a)->baseline;
    double y = ((const TimePart *)b)->incident - ((const TimePart *)b)->baseline;
    return (x < y) - (x > y);
}

static void parts_find(const Observations *observations, const PeriodComparison *comparison,
                       GArray *parts) {
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(TimeShare));
    shares_append(all, &comparison->baseline, true);
    shares_append(all, &comparison->incident, false);
    g_array_sort(all, share_compare);
    const TimeShare *shares = (const void *)all->data;
    double least = LEAST_PART * (comparison->incident.mean - comparison->baseline.mean);
    for (size_t first = 0, end = 0; first < all->len; first = end) {
        while (end < all->len && part_order(&shares[first].place, &shares[end].place) == 0) {
            end++;
        }
        TimePart part = part_of(observations, shares + first, end - first);
        g_array_append_val(parts, part);
    }
    g_array_sort(parts, largest_increase_first);
    guint kept = MIN(1, parts->len);
    while (kept < MIN(parts->len, MOST_PARTS) &&
           g_array_index(parts, TimePart, kept).incident -
                   g_array_index(parts, TimePart, kept).baseline >=
               least) {
        kept++;
    }
    g_array_set_size(parts, kept);
}

static int shortest_first(const void *a, const void *b) {
    float x = (*(ExampleTrace *const *)a)->hops[0].served_seconds;
    float y = (*(ExampleTrace *const *)b)->hops[0].served_seconds;
    return (x > y) - (x < y);
}

/* The median of the examples of that kind that took at least so long; or NULL. */
static const ExampleTrace *typical_of(const OperationPeriod *period, ExampleKind kind,
                                      double least_seconds) {
    g_autoptr(GPtrArray) examples = g_ptr_array_new();
    for (guint i = 0; i < period->epochs->len; i++) {
        ExampleTrace *example = ((const RootEpoch *)period->epochs->pdata[i])->examples[kind];
        if (example && example->hops[0].served_seconds >= least_seconds) {
            g_ptr_array_add(examples, example);
        }
    }
    g_ptr_array_sort(examples, shortest_first);
    return examples->len > 0 ? examples->pdata[(examples->len - 1) / 2] : NULL;
}

static void trace_show(const Observations *observations, const ExampleTrace *example,
                       ShownTrace *shown) {
    if (!example) {
        return;
    }
    shown->id = trace_id_format(example->id);
    shown->time = example->time;
    shown->log_line = g_strdup(example->log_line);
    shown->left_out = example->left_out;
    const char *path[EXAMPLE_HOPS + 1] = {NULL}; /* the caller at each depth */
    for (const ExampleHop *hop = example->hops; hop < example->hops + example->count; hop++) {
        path[hop->depth + 1] = hop->service;
        ShownHop copy = {g_strdup(span_component(observations, path[hop->depth], hop->service)),
                         g_strdup(hop->operation),
                         hop->depth,
                         hop->start,
                         isnan(hop->call_seconds) ? hop->served_seconds : hop->call_seconds,
                         hop->served_seconds,
                         hop->failed};
        g_array_append_val(shown->hops, copy);
    }
}

static AddedTime *describe(const Observations *observations, const PeriodComparison *comparison) {
    const OperationPeriod *before = &comparison->baseline;
    const OperationPeriod *now = &comparison->incident;
    const RootEpoch *epoch = now->epochs->pdata[0];
    AddedTime *added = added_time_new();
    added->component = g_strdup(span_component(observations, NULL, epoch->service));
    added->operation = g_strdup(epoch->operation);
    added->baseline_requests = (size_t)before->count;
    added->incident_requests = (size_t)now->count;
    added->baseline = before->mean;
    added->incident = now->mean;
    added->baseline_failures = before->failures / before->count;
    added->incident_failures = now->failures / now->count;
    double slow = 0;
    if (comparison->damage[SYMPTOM_LATENCY] > 0) {
        parts_find(observations, comparison, added->parts);
        slow = (before->mean + now->mean) / 2;
    }
    const ExampleTrace *bad =
        comparison->damage[SYMPTOM_ERRORS] > 0 ? typical_of(now, EXAMPLE_FAILED, slow) : NULL;
    bad = bad ? bad : typical_of(now, EXAMPLE_ANY, slow);
    trace_show(observations, bad ? bad : typical_of(now, EXAMPLE_SLOWEST, slow), &added->bad);
    trace_show(observations, typical_of(before, EXAMPLE_ANY, 0), &added->healthy);
    return added;
}

AddedTime *added_time_find(const Observations *observations, const EpochSet *baseline,
                           const EpochSet *incident, const Meaning *objective) {
    if (!observations->spans) {
        return NULL;
    }
    g_autoptr(GArray) comparisons = operations_compare(observations, baseline, incident);
    bool errors_first = objective && objective->symptom == SYMPTOM_ERRORS;
    const char *components[] = {objective ? objective->component : NULL, NULL};
    const PeriodComparison *best = NULL;
    for (size_t i = 0; i < 4 && !best; i++) {
        SymptomKind kind = i % 2 == errors_first ? SYMPTOM_LATENCY : SYMPTOM_ERRORS;
        best = most_damaged(observations, comparisons, kind, components[i / 2]);
    }
    return best ? describe(observations, best) : NULL;
}

void added_time_link(AddedTime *added, const char *pattern) {
    if (!added || !pattern) {
        return;
    }
    ShownTrace *traces[] = {&added->bad, &added->healthy};
    for (size_t i = 0; i < G_N_ELEMENTS(traces); i++) {
        if (traces[i]->id) {
            GString *url = g_string_new(pattern);
            g_string_replace(url, "{trace_id}", traces[i]->id, 0);
            g_free(traces[i]->url);
            traces[i]->url = g_string_free(url, false);
        }
    }
}

const char *wait_kind_name(WaitKind kind) {
    static const char *const names[] = {
        [WAIT_OWN] = "own", [WAIT_GAP] = "gap", [WAIT_CALL] = "call"};
    return names[kind];
}
