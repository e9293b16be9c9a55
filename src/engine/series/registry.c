/* A series costs its info, 64 bytes of state and two slots of the index. Lanes are handed out in
 * order of arrival, which is the order of every later scrape, so appending walks memory in order.
 */
#include "engine/series/registry.h"

#include <math.h>
#include <xxhash.h>

#include "base/array.h"
#include "engine/series/counter.h"
#include "engine/series/registry_private.h"

enum {
    MOST_IGNORED_KEYS = 1 << 20,
    MOST_METRICS_DECLARED = 1 << 17,
    /* With fewer series, a frame leaves out those that ended before it. With more, that would have
     * it copy their blocks. */
    FEW_SERIES = 4096,
};

static void entry_clear(void *data) {
    RegistryEntry *entry = data;
    g_clear_pointer(&entry->info, series_info_free);
    g_clear_pointer(&entry->kept, g_array_unref);
}

static void metric_free(void *data) {
    g_free(((LiveMetric *)data)->name);
    g_free(data);
}

Registry *registry_new(RegistryOptions options) {
    Registry *registry = g_new(Registry, 1);
    *registry =
        (Registry){.options = options,
                   .ring = ring_new(),
                   .quota = quota_new(),
                   .secrets = label_secrets_new(options.read),
                   .index = series_index_new(),
                   .entries = array_new(sizeof(RegistryEntry), entry_clear),
                   .metrics = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, metric_free),
                   .backfills = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    for (size_t shelf = 0; shelf < SHELF_COUNT; shelf++) {
        registry->vacant[shelf] = g_array_new(false, false, sizeof(SeriesRef));
    }
    return registry;
}

void registry_free(Registry *registry) {
    if (registry) {
        for (size_t shelf = 0; shelf < SHELF_COUNT; shelf++) {
            g_array_unref(registry->vacant[shelf]);
        }
        g_hash_table_unref(registry->backfills);
        g_hash_table_unref(registry->metrics);
        g_array_unref(registry->entries);
        series_index_free(registry->index);
        label_secrets_free(registry->secrets);
        quota_free(registry->quota);
        ring_free(registry->ring);
        g_free(registry);
    }
}

/* Keeps the keys of the series that there are. */
static void index_tidy(Registry *registry) {
    g_autofree bool *stay = g_new(bool, registry->entries->len);
    for (size_t lane = 0; lane < registry->entries->len; lane++) {
        stay[lane] = registry_entry(registry, lane)->info != NULL;
    }
    series_index_filter(registry->index, stay ? stay : &(bool){false});
    registry->ignored_count = 0;
    label_secrets_trim(registry->secrets, registry->options.read);
}

void registry_configure(Registry *registry, RegistryOptions options) {
    registry->options = options;
    index_tidy(registry);
}

EpochGrid registry_grid(const Registry *registry) {
    return registry->grid;
}

Ring *registry_ring(const Registry *registry) {
    return registry->ring;
}

Quota *registry_quota(const Registry *registry) {
    return registry->quota;
}

size_t registry_series_count(const Registry *registry) {
    return registry->series_count;
}

TimeRange registry_span(const Registry *registry) {
    return registry->span;
}

size_t registry_lane_count(const Registry *registry) {
    return registry->entries->len;
}

const SeriesInfo *registry_info(const Registry *registry, size_t lane) {
    return registry_entry(registry, lane)->info;
}

CounterHint registry_counter_hint(const Registry *registry, size_t lane) {
    const RegistryEntry *entry = registry_entry(registry, lane);
    return entry->is_counter                           ? COUNTER_HINT_COUNTER
           : entry->counter_hint == COUNTER_HINT_GAUGE ? COUNTER_HINT_GAUGE
                                                       : COUNTER_HINT_UNKNOWN;
}

static uint64_t hash_on(uint64_t hash, const char *text) {
    return XXH3_64bits_withSeed(text, strlen(text), hash);
}

static uint64_t identity_of(const SeriesInfo *info) {
    uint64_t hash = hash_on(1, info->metric);
    for (size_t i = 0; i < info->label_count; i++) {
        hash = hash_on(hash_on(hash, info->labels[i].key), info->labels[i].value);
    }
    return hash;
}

static void metric_expect_totals(const Registry *registry, LiveMetric *metric) {
    if (!metric->is_declared && metric->counter_hint == COUNTER_HINT_UNKNOWN) {
        bool is_sure = registry->options.is_scraped && !strchr(metric->name, ':');
        metric->counter_hint = is_sure ? COUNTER_HINT_COUNTER : COUNTER_HINT_EXPECTED;
    }
}

/* A `_count` is a total if it has a `_sum`, and the other way round. */
static void metric_pair(const Registry *registry, LiveMetric *metric, const char *own,
                        const char *other) {
    if (g_str_has_suffix(metric->name, own)) {
        g_autofree char *stem = g_strndup(metric->name, strlen(metric->name) - strlen(own));
        g_autofree char *name = g_strconcat(stem, other, NULL);
        LiveMetric *sibling = g_hash_table_lookup(registry->metrics, name);
        if (sibling && sibling->series_count > 0) {
            metric_expect_totals(registry, metric);
            metric_expect_totals(registry, sibling);
        }
    }
}

static LiveMetric *metric_named(Registry *registry, const char *name) {
    LiveMetric *metric = g_hash_table_lookup(registry->metrics, name);
    if (!metric) {
        metric = g_new(LiveMetric, 1);
        *metric = (LiveMetric){.name = g_strdup(name)};
        g_hash_table_insert(registry->metrics, metric->name, metric);
    }
    return metric;
}

/* `info` is its first series. */
static void metric_describe(const Registry *registry, LiveMetric *metric, const SeriesInfo *info) {
    const RegistryOptions *options = &registry->options;
    MetricHint hint =
        options->hint ? options->hint(metric->name, options->hint_data) : (MetricHint){0};
    bool is_bucket = series_info_label(info, "le") != NULL;
    metric->shelf = (uint8_t)((hint.is_reshaped || is_bucket ? SHELF_RESHAPED : 0) |
                              (hint.is_watched ? SHELF_WATCHED : 0));
    if (hint.counter_hint == COUNTER_HINT_GAUGE) {
        metric->counter_hint = COUNTER_HINT_GAUGE;
        metric->is_declared = true;
    } else if (hint.counter_hint == COUNTER_HINT_COUNTER || is_bucket ||
               (options->is_scraped && counter_is_conventional(info))) {
        metric_expect_totals(registry, metric);
    }
    metric_pair(registry, metric, "_sum", "_count");
    metric_pair(registry, metric, "_count", "_sum");
}

void registry_declare(Registry *registry, const char *metric, CounterHint counter_hint) {
    LiveMetric *known = g_hash_table_size(registry->metrics) < MOST_METRICS_DECLARED
                            ? metric_named(registry, metric)
                            : g_hash_table_lookup(registry->metrics, metric);
    if (known && !known->is_declared) {
        known->counter_hint = counter_hint;
        known->is_declared = true;
    }
}

static SeriesRef lane_take(Registry *registry, uint8_t shelf) {
    GArray *vacant = registry->vacant[shelf];
    if (vacant->len == 0) {
        SeriesRef first = registry->entries->len;
        g_array_set_size(registry->entries, first + TILE_SERIES);
        for (SeriesRef lane = first + TILE_SERIES; lane-- > first;) {
            registry_entry(registry, lane)->shelf = shelf;
            g_array_append_val(vacant, lane);
        }
    }
    SeriesRef lane = g_array_index(vacant, SeriesRef, vacant->len - 1);
    g_array_set_size(vacant, vacant->len - 1);
    return lane;
}

/* Takes `info`. What a query gave is a rate already, if it is to be one. */
static SeriesRef entry_add(Registry *registry, SeriesInfo *info, CounterHint counter_hint) {
    const ReadOptions *read = registry->options.read;
    if (info->query || series_info_matches_any(info, read->gauges)) {
        counter_hint = COUNTER_HINT_GAUGE;
    } else if (series_info_matches_any(info, read->counters)) {
        counter_hint = COUNTER_HINT_COUNTER;
    }
    LiveMetric *metric = metric_named(registry, info->metric);
    if (metric->series_count++ == 0) {
        metric_describe(registry, metric, info);
    }
    uint8_t shelf = registry->series_count >= FEW_SERIES ? metric->shelf : 0;
    SeriesRef lane = lane_take(registry, shelf);
    *registry_entry(registry, lane) =
        (RegistryEntry){.info = info,
                        .metric = metric,
                        .last.value = NAN,
                        .counter_hint = (uint8_t)counter_hint,
                        .has_own_hint = counter_hint != COUNTER_HINT_UNKNOWN,
                        .shelf = shelf};
    registry->series_count++;
    quota_take(registry->quota, info);
    return lane;
}

SeriesRef registry_resolve(Registry *registry, SeriesInfo *info, CounterHint counter_hint) {
    g_autoptr(SeriesInfo) taken = info;
    const ReadOptions *read = registry->options.read;
    uint64_t key = identity_of(taken);
    SeriesRef ref = series_index_find(registry->index, key);
    if (ref != SERIES_UNKNOWN) {
        return ref;
    }
    if (series_info_matches_any(taken, read->ignore)) {
        ref = SERIES_IGNORED;
    } else if (!quota_admits(registry->quota, taken)) {
        return SERIES_REFUSED;
    } else {
        taken = read->keeps_secrets ? taken : label_secrets_mask(registry->secrets, taken);
        uint64_t masked = identity_of(taken);
        ref = series_index_find(registry->index, masked);
        if (!series_ref_is_valid(ref)) {
            ref = entry_add(registry, g_steal_pointer(&taken), counter_hint);
            series_index_set(registry->index, masked, ref);
        }
    }
    registry_add_alias(registry, key, ref);
    return ref;
}

SeriesRef registry_find_alias(const Registry *registry, uint64_t key) {
    return series_index_find(registry->index, key);
}

void registry_add_alias(Registry *registry, uint64_t key, SeriesRef ref) {
    if (ref == SERIES_IGNORED &&
        ++registry->ignored_count > MOST_IGNORED_KEYS + registry->series_count) {
        index_tidy(registry);
    }
    if (ref != SERIES_REFUSED) {
        series_index_set(registry->index, key, ref);
    }
}

void registry_prefetch_alias(const Registry *registry, uint64_t key) {
    series_index_prefetch(registry->index, key);
}

static void entry_remove(Registry *registry, RegistryEntry *entry) {
    quota_release(registry->quota, entry->info);
    if (--entry->metric->series_count == 0) {
        g_hash_table_remove(registry->metrics, entry->metric->name);
    }
    entry_clear(entry);
    registry->series_count--;
}

static void ended_series_remove(Registry *registry, TimeMs before) {
    for (size_t shelf = 0; shelf < SHELF_COUNT; shelf++) {
        g_array_set_size(registry->vacant[shelf], 0);
    }
    for (SeriesRef lane = registry->entries->len; lane-- > 0;) {
        RegistryEntry *entry = registry_entry(registry, lane);
        if (entry->info && entry->last.time < before && ring_lane_is_empty(registry->ring, lane)) {
            entry_remove(registry, entry);
        }
        if (!entry->info) {
            g_array_append_val(registry->vacant[entry->shelf], lane);
        }
    }
    g_hash_table_remove_all(registry->backfills);
    index_tidy(registry);
}

void registry_forget(Registry *registry, TimeMs before, const TimeRange *spared,
                     size_t spared_count) {
    EpochGrid grid = registry->grid;
    if (grid.step_ms == 0) {
        return;
    }
    g_autofree EpochRange *ranges = g_new(EpochRange, spared_count);
    for (size_t i = 0; i < spared_count; i++) {
        ranges[i] =
            (EpochRange){grid_number(grid, spared[i].start), grid_number(grid, spared[i].end) + 1};
    }
    if (ring_forget(registry->ring, grid_number(grid, before), ranges, spared_count)) {
        ended_series_remove(registry, before);
    }
}

static bool entry_is_lent(const Registry *registry, const RegistryEntry *entry, TimeMs start) {
    if (!entry->info || !entry->metric->is_wanted) {
        return false;
    }
    return entry->last.time == 0 ? !entry->metric->has_samples
                                 : entry->last.time + entry->own_step_ms >= start ||
                                       registry->series_count > FEW_SERIES;
}

void registry_lend(Registry *registry, MetricFilter *filter, const void *data, Frame *frame) {
    GHashTableIter each;
    g_hash_table_iter_init(&each, registry->metrics);
    for (void *value = NULL; g_hash_table_iter_next(&each, NULL, &value);) {
        LiveMetric *metric = value;
        metric->is_wanted = metric->series_count > 0 && (!filter || filter(metric->name, data));
    }
    size_t count = registry->entries->len;
    g_autofree const SeriesInfo **infos = g_new0(const SeriesInfo *, count);
    TimeMs start = frame_span(frame).start - frame_step(frame);
    bool has_others = frame_series_count(frame) > 0;
    for (size_t lane = 0, other = 0; lane < count; lane++) {
        const RegistryEntry *entry = registry_entry(registry, lane);
        if (entry_is_lent(registry, entry, start) &&
            !(has_others && frame_find_series(frame, entry->info->name, &other))) {
            infos[lane] = entry->info;
        }
    }
    ring_lend(registry->ring, registry->grid, infos, count, frame);
}
