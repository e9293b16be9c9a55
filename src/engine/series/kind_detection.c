#include "engine/series/kind_detection.h"

#include <math.h>

#include "engine/series/conversion.h"
#include "engine/series/lane_writer.h"

enum {
    GAUGE_FALLS = 6,   /* settle it early: no total falls as often in so few samples */
    TEST_EVERY = 4,    /* samples */
    RAMP_SAMPLES = 16, /* of a made-up series that would be a total if its name allows */
};

static bool are_totals(const Registry *registry, const RegistryEntry *entry, Samples sampled) {
    SeriesInfo as_read = {entry->info->name, entry->info->metric, entry->info->labels,
                          entry->info->label_count, .unit = entry->info->unit};
    as_read.unit.per_second &= !entry->is_counter;
    return totals_recognise(&as_read, entry->counter_hint, sampled,
                            registry->options.read->objectives) != TOTALS_NO;
}

static void kind_set(RegistryEntry *entry, bool is_counter) {
    if (entry->is_counter != is_counter) {
        SeriesInfo *info = entry_info_for_writing(entry);
        entry->is_counter = is_counter;
        info->kind = is_counter ? SERIES_COUNTER : SERIES_GAUGE;
        info->unit.per_second = is_counter;
    }
}

/* Before the samples that were kept, a series was constant, so its values there are known either
 * way. */
static void kind_change(Registry *registry, SeriesRef ref, bool is_counter) {
    RegistryEntry *entry = registry_entry(registry, ref);
    kind_set(entry, is_counter);
    entry->epoch_samples = 0;
    if (entry->is_settled && !entry->kept) {
        ring_overwrite(registry->ring, ref, INT64_MAX, NAN);
        return;
    }
    Sample first = entry->kept ? g_array_index(entry->kept, Sample, 0) : entry->last;
    ring_overwrite(registry->ring, ref, INT64_MAX, is_counter ? 0 : (float)first.value);
    if (entry->kept) {
        lane_erase(registry, ref, first.time);
        g_autoptr(GArray) copy = g_array_copy(entry->kept);
        lane_write_stretch(registry, ref, samples_of_array(copy));
    }
}

static void kind_settle(RegistryEntry *entry) {
    g_clear_pointer(&entry->kept, g_array_unref);
    entry->is_settled = true;
}

/* Returns whether the hint leaves no doubt. */
static bool hint_update(RegistryEntry *entry) {
    entry->counter_hint =
        entry->has_own_hint ? entry->counter_hint : (uint8_t)entry->metric->counter_hint;
    return entry->counter_hint == COUNTER_HINT_COUNTER || entry->counter_hint == COUNTER_HINT_GAUGE;
}

void kind_adopt_hint(Registry *registry, SeriesRef ref) {
    RegistryEntry *entry = registry_entry(registry, ref);
    bool is_stated = hint_update(entry);
    Sample flat[] = {{0, 1}, {1, 1}};
    bool is_counter = are_totals(registry, entry,
                                 entry->kept ? samples_of_array(entry->kept) : (Samples){flat, 2});
    if (isnan(entry->last.value)) {
        kind_set(entry, is_counter);
    } else if (is_counter != entry->is_counter && (is_stated || !entry->is_settled)) {
        kind_change(registry, ref, is_counter);
    }
    if (is_stated) {
        kind_settle(entry);
    }
}

static bool may_be_total(const Registry *registry, const RegistryEntry *entry) {
    Sample ramp[RAMP_SAMPLES];
    for (size_t i = 0; i < RAMP_SAMPLES; i++) {
        ramp[i] =
            (Sample){(TimeMs)i, entry->last.value + (double)i * (1 + fabs(entry->last.value))};
    }
    return are_totals(registry, entry, (Samples){ramp, RAMP_SAMPLES});
}

static size_t falls_in(Samples sampled) {
    size_t falls = 0;
    for (size_t i = 1; i < sampled.count; i++) {
        falls += sampled.samples[i].value < sampled.samples[i - 1].value;
    }
    return falls;
}

bool kind_observe(Registry *registry, SeriesRef ref, Sample sample) {
    RegistryEntry *entry = registry_entry(registry, ref);
    if (!entry->kept && sample.value == entry->last.value) {
        return false;
    }
    if (!entry->kept && !entry->is_counter && !may_be_total(registry, entry)) {
        kind_settle(entry);
        return false;
    }
    entry_keep_samples(entry, &entry->last, entry->kept ? 0 : 1);
    entry_keep_samples(entry, &sample, 1);
    Samples kept = samples_of_array(entry->kept);
    if (kept.count % TEST_EVERY != 0) {
        return false;
    }
    bool differs = are_totals(registry, entry, kept) != entry->is_counter;
    if (differs) {
        kind_change(registry, ref, !entry->is_counter);
    }
    if (kept.count >= KIND_SETTLING_SAMPLES ||
        (!entry->is_counter && falls_in(kept) >= GAUGE_FALLS)) {
        kind_settle(entry);
    }
    return differs;
}

void kind_detect(Registry *registry, SeriesRef ref, Samples sampled) {
    RegistryEntry *entry = registry_entry(registry, ref);
    bool is_stated = hint_update(entry);
    if (is_stated || !entry->is_settled || sampled.count >= KIND_SETTLING_SAMPLES) {
        bool is_counter = are_totals(registry, entry, sampled);
        if (is_counter != entry->is_counter && entry->last.time) {
            ring_overwrite(registry->ring, ref, INT64_MAX, NAN);
        }
        kind_set(entry, is_counter);
        size_t constant = 1;
        while (constant < sampled.count &&
               sampled.samples[constant].value == sampled.samples[0].value) {
            constant++;
        }
        g_clear_pointer(&entry->kept, g_array_unref);
        entry->is_settled =
            is_stated || (constant < sampled.count && sampled.count >= KIND_SETTLING_SAMPLES);
        if (!entry->is_settled && constant < sampled.count) {
            entry_keep_samples(entry, sampled.samples, sampled.count);
        }
    }
}
