#include "serve/watch/backlog.h"

#include "engine/series/footprint.h"

typedef struct {
    SeriesInfo *info;
    Tally tally;
    GArray *samples; /* Sample, in order */
    TimeMs last;     /* when it was last known to exist */
} Kept;

struct Backlog {
    GPtrArray *series; /* Kept, in order of arrival */
    GHashTable *by_name;
};

static void kept_free(void *data) {
    Kept *kept = data;
    series_info_free(kept->info);
    g_array_unref(kept->samples);
    g_free(kept);
}

Backlog *backlog_new(void) {
    Backlog *backlog = g_new(Backlog, 1);
    *backlog = (Backlog){g_ptr_array_new(),
                         g_hash_table_new_full(g_str_hash, g_str_equal, NULL, kept_free)};
    return backlog;
}

void backlog_free(Backlog *backlog) {
    if (backlog) {
        g_ptr_array_unref(backlog->series);
        g_hash_table_unref(backlog->by_name);
        g_free(backlog);
    }
}

static guint first_from(const GArray *samples, TimeMs time) {
    guint low = 0;
    for (guint high = samples->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(samples, Sample, middle).time < time) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static void samples_drop(GArray *samples, guint first, guint end) {
    if (end > first) {
        g_array_remove_range(samples, first, end - first);
    }
}

static Kept *find_or_add(Backlog *backlog, const Track *track) {
    Kept *kept = g_hash_table_lookup(backlog->by_name, track->info->name);
    if (!kept) {
        kept = g_new(Kept, 1);
        *kept = (Kept){series_info_copy(track->info), track->tally,
                       g_array_new(false, false, sizeof(Sample)), 0};
        g_ptr_array_add(backlog->series, kept);
        g_hash_table_insert(backlog->by_name, (char *)kept->info->name, kept);
    }
    return kept;
}

void backlog_add(Backlog *backlog, const GPtrArray *tracks, TimeMs now) {
    g_autoptr(GArray) buffer = g_array_new(false, false, sizeof(Sample));
    for (guint i = 0; i < tracks->len; i++) {
        Kept *kept = find_or_add(backlog, tracks->pdata[i]);
        Samples sampled = track_gather(tracks->pdata[i], buffer, NULL);
        TimeMs last = sampled.count ? sampled.samples[sampled.count - 1].time : now;
        kept->last = MAX(kept->last, last);
        if (sampled.count) {
            guint first = first_from(kept->samples, sampled.samples->time);
            samples_drop(kept->samples, first, first_from(kept->samples, last + 1));
            g_array_insert_vals(kept->samples, first, sampled.samples, (guint)sampled.count);
        }
    }
}

void backlog_forget(Backlog *backlog, TimeMs before) {
    guint count = 0;
    for (guint i = 0; i < backlog->series->len; i++) {
        Kept *kept = backlog->series->pdata[i];
        if (kept->last < before) {
            g_hash_table_remove(backlog->by_name, kept->info->name);
        } else {
            samples_drop(kept->samples, 0, first_from(kept->samples, before));
            backlog->series->pdata[count++] = kept;
        }
    }
    g_ptr_array_set_size(backlog->series, (gint)count);
}

static GHashTable *sampled_metrics(const Backlog *backlog) {
    GHashTable *metrics = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < backlog->series->len; i++) {
        const Kept *kept = backlog->series->pdata[i];
        if (kept->samples->len > 0) {
            g_hash_table_add(metrics, (char *)kept->info->metric);
        }
    }
    return metrics;
}

bool backlog_copy(const Backlog *backlog, TimeRange range, Collection *collection) {
    g_autoptr(GHashTable) sampled = sampled_metrics(backlog);
    for (guint i = 0; i < backlog->series->len; i++) {
        const Kept *kept = backlog->series->pdata[i];
        if (kept->samples->len == 0 && g_hash_table_contains(sampled, kept->info->metric)) {
            continue;
        }
        guint first = first_from(kept->samples, range.start);
        guint count = first_from(kept->samples, range.end) - first;
        /* The samples, their copy, and the frames that are made of it. */
        size_t bytes =
            footprint_of_series(kept->info->name) + 3 * (size_t)count * FOOTPRINT_OF_SAMPLE;
        if (!collection_charge(collection, bytes, NULL)) {
            return false;
        }
        Track *track = g_new(Track, 1);
        *track = (Track){.info = series_info_copy(kept->info), .tally = kept->tally};
        collection_adopt_track(collection, track);
        if (count > 0) {
            track->samples = g_array_sized_new(false, false, sizeof(Sample), count);
            g_array_append_vals(track->samples, &g_array_index(kept->samples, Sample, first),
                                count);
        }
    }
    return true;
}
