/* A stretch of samples goes through the functions that assemble a frame. A single sample takes the
 * same steps from the state in its series' entry, in constant time. */
#include "engine/series/lane_writer.h"

#include <math.h>

#include "engine/series/conversion.h"
#include "engine/series/sample_times.h"

enum {
    LONGEST_HOLD = 60, /* epochs; as in a timeline */
    CHANGED_STEP_GAPS = 4,
    REMEMBERED_RISES = 256,
};

void lane_set_step(const Registry *registry, RegistryEntry *entry, TimeMs step_ms) {
    entry->own_step_ms = (int32_t)MIN(step_ms, INT32_MAX);
    TimeMs shown = step_ms == registry->grid.step_ms ? 0 : step_ms;
    if (entry->info->step_ms != shown) {
        entry_info_for_writing(entry)->step_ms = shown;
    }
}

static TimeMs own_step_of(const Registry *registry, const RegistryEntry *entry) {
    return entry->own_step_ms ? entry->own_step_ms : registry->grid.step_ms;
}

static int64_t epoch_of(const Registry *registry, TimeMs time, TimeMs own_step_ms) {
    return grid_number(registry->grid, sample_centre(time, own_step_ms, registry->grid.step_ms));
}

/* The first epoch whose middle is at `time` or later. */
static int64_t epoch_after(const Registry *registry, TimeMs time) {
    return grid_number(registry->grid, time - registry->grid.step_ms / 2 - 1) + 1;
}

static void epochs_fill(Registry *registry, SeriesRef ref, int64_t first, int64_t end,
                        float value) {
    for (int64_t epoch = first; epoch < MIN(end, first + LONGEST_HOLD); epoch++) {
        ring_set(registry->ring, ref, epoch, value);
    }
}

static void run_write(Registry *registry, SeriesRef ref, Samples run, TimeMs own_step_ms) {
    TimeMs step = registry->grid.step_ms;
    TimeMs last = run.samples[run.count - 1].time;
    int64_t first = epoch_of(registry, run.samples[0].time, own_step_ms);
    int64_t end = MAX(epoch_of(registry, last, own_step_ms) + 1,
                      epoch_after(registry, last + MIN(own_step_ms, LONGEST_HOLD * step)));
    size_t count = (size_t)(end - first);
    g_autofree TimeMs *starts = g_new(TimeMs, count);
    g_autofree float *values = g_new(float, count);
    for (size_t i = 0; i < count; i++) {
        starts[i] = grid_start(registry->grid, first + (int64_t)i);
    }
    samples_resample(run, own_step_ms, (Epochs){starts, count, step}, values);
    for (size_t i = 0; i < count; i++) {
        ring_set(registry->ring, ref, first + (int64_t)i, values[i]);
    }
}

static void rise_note(RegistryEntry *entry, double rise) {
    if (rise > 0) {
        entry->rise_count = (uint16_t)MIN(entry->rise_count + 1, REMEMBERED_RISES);
        entry->mean_rise += ((float)rise - entry->mean_rise) / (float)entry->rise_count;
    }
}

static bool gaps_agree(TimeMs gap, TimeMs usual) {
    return 4 * ABS(gap - usual) <= usual;
}

/* A first gap that is short makes the step, and so do two alike. Once it has been kept to, it takes
 * more than lost samples are likely to give. */
static void cadence_follow(const Registry *registry, RegistryEntry *entry, TimeMs gap) {
    if (gaps_agree(gap, own_step_of(registry, entry))) {
        entry->odd_gap_ms = 0;
        entry->own_step_ms = (int32_t)own_step_of(registry, entry);
        entry->keeps_step = true;
        return;
    }
    entry->odd_gap_count =
        gaps_agree(gap, entry->odd_gap_ms) ? (uint8_t)(entry->odd_gap_count + 1) : 1;
    entry->odd_gap_ms = (int32_t)MIN(gap, INT32_MAX);
    bool is_regular = entry->odd_gap_count >= (entry->keeps_step ? CHANGED_STEP_GAPS : 2);
    if (is_regular || !entry->own_step_ms) {
        Cadence cadence = samples_cadence((Samples){(Sample[]){{0, 0}, {gap, 0}}, 2});
        cadence.regular = is_regular;
        lane_set_step(registry, entry, cadence_own_step(cadence, registry->grid.step_ms));
    }
}

/* Of a stretch that may be too short to show it. */
static Cadence cadence_of(const Registry *registry, RegistryEntry *entry, Samples sampled) {
    Cadence cadence = samples_cadence(sampled);
    if (cadence.regular || entry->last.time == 0) {
        entry->keeps_step = cadence.regular;
        return cadence;
    }
    for (size_t i = 0; i < sampled.count; i++) {
        TimeMs before = MAX(entry->last.time, i ? sampled.samples[i - 1].time : 0);
        if (sampled.samples[i].time > before) {
            cadence_follow(registry, entry, sampled.samples[i].time - before);
        }
    }
    return (Cadence){own_step_of(registry, entry), true};
}

void lane_write_stretch(Registry *registry, SeriesRef ref, Samples sampled) {
    RegistryEntry *entry = registry_entry(registry, ref);
    TimeMs step = registry->grid.step_ms;
    Sample last = sampled.samples[sampled.count - 1];
    for (size_t i = 1; entry->is_counter && i < sampled.count; i++) {
        rise_note(entry, sampled.samples[i].value - sampled.samples[i - 1].value);
    }
    Cadence cadence = cadence_of(registry, entry, sampled);
    TimeMs own = cadence_own_step(cadence, step);
    if (entry->is_counter) {
        own = totals_to_rates(&sampled, cadence, step, registry->span.start + step);
    }
    lane_set_step(registry, entry, own);
    for (size_t first = 0, end = 1; end <= sampled.count; end++) {
        if (end == sampled.count ||
            sampled.samples[end].time - sampled.samples[end - 1].time > LONGEST_HOLD * step) {
            run_write(registry, ref, (Samples){sampled.samples + first, end - first}, own);
            first = end;
        }
    }
    if (last.time >= entry->last.time) {
        entry->last = last;
        entry->epoch_samples = 0;
        for (size_t i = sampled.count;
             i-- > 0 && epoch_of(registry, sampled.samples[i].time, own) ==
                            epoch_of(registry, last.time, own);) {
            entry->epoch_samples = (uint16_t)MIN(entry->epoch_samples + 1, UINT16_MAX);
        }
    }
}

/* Of the sample that follows the entry's last. */
static void value_place(Registry *registry, SeriesRef ref, TimeMs time, float value) {
    RegistryEntry *entry = registry_entry(registry, ref);
    TimeMs step = registry->grid.step_ms;
    TimeMs own = own_step_of(registry, entry);
    int64_t epoch = epoch_of(registry, time, own);
    TimeMs since_start =
        sample_centre(entry->last.time, own, step) - grid_start(registry->grid, epoch);
    if (entry->epoch_samples > 0 && since_start >= 0) {
        float mean = ring_get(registry->ring, ref, epoch);
        entry->epoch_samples = (uint16_t)MIN(entry->epoch_samples + 1, UINT16_MAX);
        value = isnan(mean) ? value : mean + (value - mean) / (float)entry->epoch_samples;
    } else {
        if (entry->epoch_samples > 0 && since_start < -step &&
            time - entry->last.time < own + own / 2) {
            int64_t before = epoch_of(registry, entry->last.time, own);
            epochs_fill(registry, ref, before + 1, epoch, ring_get(registry->ring, ref, before));
        }
        entry->epoch_samples = 1;
    }
    ring_set(registry->ring, ref, epoch, value);
    if (own > step) {
        epochs_fill(registry, ref, epoch + 1, epoch_after(registry, time + own), value);
    }
}

void lane_backfill(Registry *registry, SeriesRef ref, Sample sample) {
    const RegistryEntry *entry = registry_entry(registry, ref);
    TimeMs own = own_step_of(registry, entry);
    int64_t epoch = epoch_of(registry, sample.time, own);
    double value = sample.value;
    if (entry->is_counter) {
        const Sample *before = g_hash_table_lookup(registry->backfills, GUINT_TO_POINTER(ref));
        value = before ? counter_rate(*before, sample, entry->mean_rise, own) : NAN;
        g_hash_table_insert(registry->backfills, GUINT_TO_POINTER(ref),
                            g_memdup2(&sample, sizeof sample));
    }
    if (isnan(ring_get(registry->ring, ref, epoch))) {
        ring_set(registry->ring, ref, epoch, (float)value);
    }
}

/* A total that is born from zero, as one of errors is, has a rate from its first sample on. */
static double rate_follow(Registry *registry, SeriesRef ref, Sample sample) {
    RegistryEntry *entry = registry_entry(registry, ref);
    TimeMs own = own_step_of(registry, entry);
    rise_note(entry, sample.value - entry->last.value);
    if (entry->is_newborn && counter_is_fresh(entry->last.value, entry->mean_rise)) {
        ring_set(registry->ring, ref, epoch_of(registry, entry->last.time, own),
                 (float)(entry->last.value * SECOND_MS / (double)own));
    }
    return counter_rate(entry->last, sample, entry->mean_rise, own);
}

void lane_write_sample(Registry *registry, SeriesRef ref, Sample sample) {
    RegistryEntry *entry = registry_entry(registry, ref);
    bool is_first = isnan(entry->last.value);
    if (!is_first) {
        cadence_follow(registry, entry, sample.time - entry->last.time);
    }
    double value = !entry->is_counter ? sample.value
                   : is_first         ? NAN
                                      : rate_follow(registry, ref, sample);
    if (isnan(value)) {
        entry->epoch_samples = 0;
    } else {
        value_place(registry, ref, sample.time, (float)value);
    }
    entry->is_newborn = entry->last.time == 0 &&
                        sample.time - registry->span.start > 2 * own_step_of(registry, entry);
    entry->last = sample;
}

void lane_erase(Registry *registry, SeriesRef ref, TimeMs time) {
    TimeMs own = own_step_of(registry, registry_entry(registry, ref));
    ring_set(registry->ring, ref, epoch_of(registry, time, own), NAN);
}

void lane_end(Registry *registry, SeriesRef ref, TimeMs time) {
    RegistryEntry *entry = registry_entry(registry, ref);
    TimeMs own = own_step_of(registry, entry);
    int64_t first = MAX(epoch_of(registry, entry->last.time, own) + 1, epoch_after(registry, time));
    epochs_fill(registry, ref, first, epoch_after(registry, entry->last.time + own), NAN);
    entry->epoch_samples = 0;
}
