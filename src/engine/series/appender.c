#include "engine/series/appender.h"

#include <float.h>
#include <math.h>

#include "engine/series/conversion.h"
#include "engine/series/kind_detection.h"
#include "engine/series/lane_writer.h"
#include "engine/series/sample_times.h"

enum { STEP_SAMPLES = 3 }; /* of one series, before a step is suggested */

static void time_range_note(Registry *registry, RegistryEntry *entry, TimeRange range) {
    registry->span = time_range_hull(registry->span, range);
    entry->metric->has_samples = true;
}

static void sample_follow(Registry *registry, SeriesRef ref, Sample sample) {
    RegistryEntry *entry = registry_entry(registry, ref);
    TimeMs gap = sample.time - entry->last.time;
    if (entry->is_counter && sample.value == entry->last.value &&
        entry->own_step_ms > registry->grid.step_ms && 4 * gap < 3 * (TimeMs)entry->own_step_ms) {
        return; /* a query repeated it: see counter_drop_repeats */
    }
    if (isnan(entry->last.value) || entry->is_settled || !kind_observe(registry, ref, sample)) {
        lane_write_sample(registry, ref, sample);
    }
}

bool appender_add(Registry *registry, SeriesRef ref, Sample sample) {
    RegistryEntry *entry = registry_entry(registry, ref);
    if (isnan(sample.value)) {
        return true;
    }
    if (fabs(sample.value) > FLT_MAX / 2) {
        sample.value = copysign(SAMPLE_INFINITE, sample.value);
        Samples one = {&sample, 1};
        infinite_settle(entry->info, entry->counter_hint, &one, registry->options.read->objectives);
        if (one.count == 0) {
            return true;
        }
    }
    TimeMs step = registry->grid.step_ms;
    if (sample.time + step <= grid_start(registry->grid, ring_floor(registry->ring))) {
        return false;
    }
    time_range_note(registry, entry, (TimeRange){sample.time, sample.time + 1});
    if (step == 0) {
        entry_keep_samples(entry, &sample, 1);
        registry->longest_wait = MAX(registry->longest_wait, entry->kept->len);
        registry->repeated_count += entry->kept->len == 2;
        return true;
    }
    if (isnan(entry->last.value) ||
        (!entry->has_own_hint && entry->counter_hint != entry->metric->counter_hint)) {
        kind_adopt_hint(registry, ref);
    }
    if (sample.time > entry->last.time) {
        sample_follow(registry, ref, sample);
    } else if (sample.time < entry->last.time) {
        lane_backfill(registry, ref, sample);
    }
    return true;
}

void appender_end(Registry *registry, SeriesRef ref, TimeMs time) {
    const RegistryEntry *entry = registry_entry(registry, ref);
    if (registry->grid.step_ms && entry->last.time && time > entry->last.time) {
        lane_end(registry, ref, time);
    }
}

void appender_prefetch(const Registry *registry, SeriesRef ref) {
    __builtin_prefetch(registry_entry(registry, ref));
    __builtin_prefetch((const char *)(registry_entry(registry, ref) + 1) - 1);
}

SeriesRef appender_restore_series(Registry *registry, SeriesInfo *info, CounterHint counter_hint) {
    g_autoptr(SeriesInfo) taken = info;
    label_secrets_restore(registry->secrets, taken);
    SeriesRef ref = registry_resolve(registry, series_info_ref(taken), counter_hint);
    RegistryEntry *entry = series_ref_is_valid(ref) ? registry_entry(registry, ref) : NULL;
    if (entry && isnan(entry->last.value) && g_str_equal(entry->info->name, taken->name)) {
        series_info_free(entry->info);
        entry->info = g_steal_pointer(&taken);
        entry->is_counter = counter_hint == COUNTER_HINT_COUNTER;
        lane_set_step(registry, entry,
                      entry->info->step_ms ? entry->info->step_ms : registry->grid.step_ms);
    }
    return ref;
}

void appender_put(Registry *registry, SeriesRef ref, int64_t epoch, float value) {
    RegistryEntry *entry = registry_entry(registry, ref);
    ring_set(registry->ring, ref, epoch, value);
    if (!isnan(value) && isnan(entry->last.value)) {
        TimeMs start = grid_start(registry->grid, epoch);
        entry->last.time = MAX(entry->last.time, start - registry->grid.step_ms / 2);
        time_range_note(registry, entry, (TimeRange){start, start + 1});
    }
}

/* That of the median series: a finer one would multiply the memory of all. */
TimeMs appender_suggest_step(Registry *registry) {
    bool most_repeat = 2 * registry->repeated_count >= registry->series_count;
    if (registry->longest_wait < (most_repeat ? STEP_SAMPLES : KIND_SETTLING_SAMPLES)) {
        return 0;
    }
    registry->longest_wait = registry->repeated_count = 0;
    g_autoptr(GArray) votes = g_array_new(false, false, sizeof(StepVote));
    for (size_t lane = 0; lane < registry->entries->len; lane++) {
        GArray *waiting = registry_entry(registry, lane)->kept;
        if (waiting) {
            Samples sampled = samples_of_array(waiting);
            samples_order(&sampled);
            g_array_set_size(waiting, (guint)sampled.count);
            g_array_append_val(votes, ((StepVote){{samples_cadence(sampled).step_ms, false}, 1}));
        }
    }
    return timeline_choose_step((StepVote *)votes->data, votes->len);
}

void appender_start(Registry *registry, EpochGrid grid) {
    registry->grid = grid;
    for (SeriesRef lane = 0; lane < registry->entries->len; lane++) {
        g_autoptr(GArray) waiting = g_steal_pointer(&registry_entry(registry, lane)->kept);
        Samples sampled = waiting ? samples_of_array(waiting) : (Samples){0};
        samples_order(&sampled);
        for (size_t i = 0; i < sampled.count; i++) {
            appender_add(registry, lane, sampled.samples[i]);
        }
    }
}

/* A file's later rows may state a value in another unit than its first did. */
static void unit_follow(RegistryEntry *entry, Unit unit, Samples sampled) {
    Unit known = entry->info->unit;
    for (size_t i = 0; unit.dimension == known.dimension && unit.dimension != DIMENSION_NONE &&
                       unit.scale != known.scale && i < sampled.count;
         i++) {
        sampled.samples[i].value *= unit.scale / known.scale;
    }
}

static void track_take(Registry *registry, SeriesRef ref, Samples sampled, TrackMode mode) {
    RegistryEntry *entry = registry_entry(registry, ref);
    bool goes_on = entry->last.time && !entry->info->query && sampled.count > 0 &&
                   sampled.samples[0].time > entry->last.time;
    if (mode == TRACKS_CONTINUE || goes_on) {
        for (size_t i = 0; i < sampled.count; i++) {
            appender_add(registry, ref, sampled.samples[i]);
        }
        return;
    }
    infinite_settle(entry->info, entry->counter_hint, &sampled, registry->options.read->objectives);
    if (sampled.count > 0) {
        time_range_note(
            registry, entry,
            (TimeRange){sampled.samples[0].time, sampled.samples[sampled.count - 1].time + 1});
        kind_detect(registry, ref, sampled);
        lane_write_stretch(registry, ref, sampled);
    }
}

void appender_add_tracks(Registry *registry, const GPtrArray *tracks, TrackMode mode) {
    /* All first, so that the parts of a histogram know of each other. */
    g_autofree SeriesRef *refs = g_new(SeriesRef, tracks->len);
    for (guint i = 0; i < tracks->len; i++) {
        const Track *track = tracks->pdata[i];
        refs[i] = registry_resolve(registry, series_info_ref(track->info), track->counter_hint);
    }
    g_autoptr(GArray) buffer = g_array_new(false, false, sizeof(Sample));
    for (guint i = 0; i < tracks->len; i++) {
        Track *track = tracks->pdata[i];
        Samples sampled = track_gather(track, buffer, NULL);
        track_release(track);
        if (series_ref_is_valid(refs[i])) {
            unit_follow(registry_entry(registry, refs[i]), track->info->unit, sampled);
            track_take(registry, refs[i], sampled, mode);
        }
    }
}
