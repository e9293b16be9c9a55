/* engine/series/registry_private.h: what the registry shares with those that append to it. */
#pragma once

#include "engine/series/label_secrets.h"
#include "engine/series/registry.h"
#include "engine/series/samples.h"

typedef struct {
    char *name;
    size_t series_count;
    CounterHint counter_hint; /* of the series that were resolved without one */
    bool is_declared;
    uint8_t shelf; /* for its series, once there are many */
    bool has_samples;
    bool is_wanted; /* scratch, of registry_lend */
} LiveMetric;

/* One cache line. */
typedef struct {
    SeriesInfo *info; /* NULL if the lane is free */
    LiveMetric *metric;
    GArray *kept;        /* Sample: all so far, until there is a grid and the kind is settled */
    Sample last;         /* as it came; before the first, NaN and at 0 or the last restored epoch */
    int32_t own_step_ms; /* 0 before the second sample */
    int32_t odd_gap_ms;  /* the last gap, if it was not that step */
    float mean_rise;     /* of a total */
    uint16_t rise_count;
    uint16_t epoch_samples; /* that the last one's epoch is the mean of; 0 if it gave no value */
    uint8_t odd_gap_count;  /* in a row, and alike */
    bool keeps_step;        /* it has, at least once */
    uint8_t counter_hint;
    bool has_own_hint;
    bool is_counter;
    bool is_settled; /* `is_counter` is */
    bool is_newborn; /* it came after the others, and has one sample */
    uint8_t shelf;
} RegistryEntry;

/* Series that a frame will drop or replace keep to their own blocks, as do those that are lent by
 * themselves, so that blocks stay whole and can be shared. A shelf is a set of these bits. */
enum { SHELF_RESHAPED = 1, SHELF_WATCHED = 2, SHELF_COUNT = 4 };

struct Registry {
    RegistryOptions options;
    EpochGrid grid;
    Ring *ring;
    Quota *quota;
    LabelSecrets *secrets;
    SeriesIndex *index;
    size_t ignored_count;        /* of its keys */
    GArray *entries;             /* RegistryEntry, by lane */
    GArray *vacant[SHELF_COUNT]; /* SeriesRef, the lowest last */
    size_t series_count;
    GHashTable *metrics;   /* name -> LiveMetric */
    GHashTable *backfills; /* lane -> Sample: a total's latest that came out of order */
    TimeRange span;
    size_t longest_wait;   /* before there is a grid: the most samples of one series */
    size_t repeated_count; /* and the series that have several */
};

static inline RegistryEntry *registry_entry(const Registry *registry, size_t lane) {
    return &g_array_index(registry->entries, RegistryEntry, lane);
}

/* Frames may be reading the info. */
static inline SeriesInfo *entry_info_for_writing(RegistryEntry *entry) {
    if (g_atomic_int_get(&entry->info->sharers) > 0) {
        g_autoptr(SeriesInfo) shared = entry->info;
        entry->info = series_info_copy(shared);
    }
    return entry->info;
}

static inline void entry_keep_samples(RegistryEntry *entry, const Sample *samples, size_t count) {
    entry->kept = entry->kept ? entry->kept : g_array_new(false, false, sizeof(Sample));
    g_array_append_vals(entry->kept, samples, (guint)count);
}
