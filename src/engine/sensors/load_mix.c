/*     distance = the length of sqrt(shares in a window) - sqrt(shares in the baseline)
 *     score = (the incident's distance / that of healthy windows)^2 / 2
 *
 * Under the root, chance moves a rare kind as far as a common one. The healthy windows hold as many
 * requests as the incident, not as many epochs, so a fall in throughput is no change of mix. Nor is
 * one kind of request failing to get through: the kind that gained most must also be more frequent.
 * Linear in series and epochs. */
#include "engine/sensors/load_mix.h"

#include <math.h>

#include "base/statistics.h"
#include "engine/sensors/load.h"
#include "engine/system/identity.h"

static const double USUAL_SHARE = 0.75;     /* the quantile of the healthy windows' distances */
static const double LEAST_DISTANCE = 0.025; /* as when an even split becomes 52.5 to 47.5 */
static const double LEAST_GROWTH = 1.1;
enum { LEAST_WINDOWS = 6, MOST_WINDOWS = 64, MOST_KINDS = 4096 };

typedef struct {
    const Frame *frame;
    IndexList series;
    size_t *kind_of; /* per entry of `series` */
    size_t kind_count;
} Kinds;

typedef struct {
    double counts[MOST_KINDS];
    double total;
} Mix;

/* Kinds past the limit count as one. */
static size_t kinds_number(const Observations *observations, IndexList series, size_t *kind_of) {
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < series.count; i++) {
        char *family = series_family(frame_series(observations->frame, series.items[i]),
                                     observations->meanings[series.items[i]].component);
        void *number = GSIZE_TO_POINTER(MIN(g_hash_table_size(numbers), MOST_KINDS - 1));
        void *known = NULL;
        number = g_hash_table_lookup_extended(numbers, family, NULL, &known) ? known : number;
        g_hash_table_insert(numbers, family, number);
        kind_of[i] = GPOINTER_TO_SIZE(number);
    }
    return MIN(g_hash_table_size(numbers), MOST_KINDS);
}

static void mix_add(Mix *mix, const Kinds *kinds, size_t epoch) {
    for (size_t i = 0; i < kinds->series.count; i++) {
        float value = frame_get(kinds->frame, kinds->series.items[i], epoch);
        if (value > 0 && isfinite(value)) {
            mix->counts[kinds->kind_of[i]] += value;
            mix->total += value;
        }
    }
}

static Mix *mix_new(const Kinds *kinds, const EpochSet *epochs) {
    Mix *mix = g_new0(Mix, 1);
    for (size_t i = 0; i < epochs->count; i++) {
        mix_add(mix, kinds, epochs->epochs[i]);
    }
    return mix;
}

static double kind_gain(const Mix *mix, const Mix *usual, size_t kind) {
    return sqrt(mix->counts[kind] / mix->total) - sqrt(usual->counts[kind] / usual->total);
}

static double mix_distance(const Mix *mix, const Mix *usual, size_t kind_count) {
    double sum = 0;
    for (size_t kind = 0; kind < kind_count; kind++) {
        sum += pow(kind_gain(mix, usual, kind), 2);
    }
    return sqrt(sum);
}

static double usual_distance(const Kinds *kinds, const EpochSet *baseline, const Mix *usual,
                             double requests) {
    double size = CLAMP(requests, usual->total / MOST_WINDOWS, usual->total / LEAST_WINDOWS);
    float distances[MOST_WINDOWS];
    size_t count = 0;
    g_autofree Mix *window = g_new0(Mix, 1);
    for (size_t i = 0; i < baseline->count && count < MOST_WINDOWS; i++) {
        mix_add(window, kinds, baseline->epochs[i]);
        if (window->total >= size) {
            distances[count++] = (float)(mix_distance(window, usual, kinds->kind_count) *
                                         sqrt(MAX(1, window->total / requests)));
            memset(window, 0, sizeof *window);
        }
    }
    return fmax(statistics_quantile(distances, count, USUAL_SHARE), LEAST_DISTANCE);
}

double load_mix_score(const SensorInput *input, IndexList series, const Readings *readings) {
    g_autofree size_t *kind_of = g_new(size_t, series.count);
    Kinds kinds = {input->observations->frame, series, kind_of,
                   kinds_number(input->observations, series, kind_of)};
    g_autofree Mix *usual = mix_new(&kinds, input->baseline);
    g_autofree Mix *now = mix_new(&kinds, input->incident);
    if (kinds.kind_count < 2 || usual->total == 0 || now->total == 0 ||
        input->baseline->count < LEAST_WINDOWS) {
        return NAN;
    }
    double distance = mix_distance(now, usual, kinds.kind_count);
    double score =
        pow(distance / usual_distance(&kinds, input->baseline, usual, now->total), 2) / 2;
    size_t winner = 0;
    for (size_t kind = 0; kind < kinds.kind_count; kind++) {
        winner = kind_gain(now, usual, kind) > kind_gain(now, usual, winner) ? kind : winner;
    }
    if (now->counts[winner] / (double)input->incident->count <
        LEAST_GROWTH * usual->counts[winner] / (double)input->baseline->count) {
        return MIN(score, 1);
    }
    for (size_t i = 0; i < series.count && distance > 0; i++) {
        double part = score * kind_gain(now, usual, kind_of[i]) / distance;
        readings_show(readings,
                      evidence_of_score(input, series.items[i], SIGNAL_TRAFFIC_DROP, part));
    }
    return score;
}

/* Kinds of request differ in a label, or else in the last word of their name. The caller frees it.
 */
static char *group_name(const SeriesInfo *info, const char *component) {
    const char *last_word = info->label_count == 0 ? strrchr(info->metric, '_') : NULL;
    int length = (int)(last_word ? (size_t)(last_word - info->metric) : strlen(info->metric));
    /* Not just the component's name: "db_reads" and "db_connections" are different measures. */
    bool bare = last_word && !memchr(info->metric, '_', (size_t)length) &&
                g_ascii_strncasecmp(info->metric, component, (size_t)length) == 0;
    return g_strdup_printf("%s\n%.*s", component, bare ? G_MAXINT : length, info->metric);
}

void load_mix_sense(const SensorInput *input, Readings *readings) {
    const Observations *observations = input->observations;
    size_t count = frame_series_count(observations->frame);
    const char *watched = NULL;
    for (size_t series = count; series-- > 0;) {
        watched = input->in_objective[series] ? observations->meanings[series].component : watched;
    }
    g_autofree bool *entries = load_entries(observations, input->graph, input->shifts, watched);
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t series = 0; series < count; series++) {
        const Meaning *meaning = &observations->meanings[series];
        if (meaning->role == ROLE_LOAD && entries[input->graph->component_of[series]]) {
            char *name = group_name(frame_series(observations->frame, series), meaning->component);
            GArray *group = g_hash_table_lookup(by_name, name);
            if (!group) {
                g_ptr_array_add(groups, group = g_array_new(false, false, sizeof(size_t)));
            }
            g_hash_table_insert(by_name, name, g_array_append_val(group, series));
        }
    }
    for (guint i = 0; i < groups->len; i++) {
        const GArray *group = groups->pdata[i];
        IndexList series = {(const size_t *)(void *)group->data, group->len};
        double score = series.count > 1 ? load_mix_score(input, series, readings) : NAN;
        if (!isnan(score)) {
            evidence_table_add(readings->table, &(EvidenceRow){.signal = SIGNAL_LOAD_MIX,
                                                               .unit = UNIT_NONE,
                                                               .baseline = NAN,
                                                               .incident = NAN,
                                                               .standing = score,
                                                               .surprise = score,
                                                               .rarity = score,
                                                               .onset = NAN});
        }
    }
}
