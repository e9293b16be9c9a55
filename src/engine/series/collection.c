#include "engine/series/collection.h"

#include "base/error.h"
#include "base/limits.h"
#include "engine/series/footprint.h"
#include "engine/series/label_secrets.h"

/* Of a name's times. Exports of one series at two steps disagree too, but at fewer of them. */
#define NAME_COLLISION_CONFLICT_SHARE 0.6

struct Collection {
    GPtrArray *tracks;
    GPtrArray *sheets;
    GArray *empty_times;
    const char *input; /* of the last track */
    size_t input_track_count;
    size_t bytes; /* as charged */
    size_t memory_limit;
};

Collection *collection_new(void) {
    Collection *collection = g_new0(Collection, 1);
    collection->tracks = g_ptr_array_new_with_free_func((GDestroyNotify)track_free);
    collection->sheets = g_ptr_array_new_with_free_func((GDestroyNotify)sheet_free);
    collection->empty_times = g_array_new(false, false, sizeof(TimeMs));
    return collection;
}

void collection_free(Collection *collection) {
    if (collection) {
        g_ptr_array_unref(collection->tracks);
        g_ptr_array_unref(collection->sheets);
        g_array_unref(collection->empty_times);
        g_free(collection);
    }
}

void collection_limit_memory(Collection *collection, size_t limit) {
    collection->memory_limit = limit;
}

bool collection_charge(Collection *collection, size_t bytes, GError **error) {
    collection->bytes += bytes;
    return footprint_check_read(collection->bytes, collection->tracks->len,
                                collection->memory_limit, error);
}

bool collection_add_sample(Collection *collection, Track *track, Sample sample, GError **error) {
    track_add(track, sample.time, sample.value);
    return collection_charge(collection, FOOTPRINT_OF_SAMPLE, error);
}

Track *collection_add_track(Collection *collection, const char *name, const char *input,
                            GError **error) {
    if (strlen(name) > LIMIT_NAME_BYTES) {
        g_autofree char *excerpt = series_name_excerpt(name);
        error_set(error, ERROR_LIMIT,
                  "the name \"%s\" is longer than the limit of %zu bytes; drop some of its labels",
                  excerpt, LIMIT_NAME_BYTES);
        return NULL;
    }
    collection->input_track_count = input == collection->input ? collection->input_track_count : 0;
    collection->input = input;
    if (++collection->input_track_count > LIMIT_SERIES) {
        error_set(error, ERROR_LIMIT, "more than the limit of %zu series; export fewer",
                  LIMIT_SERIES);
        return NULL;
    }
    Track *track = track_new(name, input);
    g_ptr_array_add(collection->tracks, track);
    return collection_charge(collection, footprint_of_series(name), error) ? track : NULL;
}

void collection_adopt_track(Collection *collection, Track *track) {
    g_ptr_array_add(collection->tracks, track);
}

void collection_remove_tracks(Collection *collection, GHashTable *tracks) {
    gsize count = 0;
    g_autofree Track **all = (Track **)g_ptr_array_steal(collection->tracks, &count);
    for (gsize i = 0; i < count; i++) {
        if (g_hash_table_contains(tracks, all[i])) {
            track_free(all[i]);
        } else {
            g_ptr_array_add(collection->tracks, all[i]);
        }
    }
}

void collection_add_empty_time(Collection *collection, TimeMs time) {
    g_array_append_val(collection->empty_times, time);
}

const GArray *collection_empty_times(const Collection *collection) {
    return collection->empty_times;
}

Sheet *collection_add_sheet(Collection *collection, size_t column_count) {
    Sheet *sheet = sheet_new(column_count);
    g_ptr_array_add(collection->sheets, sheet);
    return sheet;
}

const GPtrArray *collection_tracks(const Collection *collection) {
    return collection->tracks;
}

TimeRange collection_span(const Collection *collection) {
    TimeRange span = {0};
    for (guint i = 0; i < collection->sheets->len; i++) {
        Sheet *sheet = collection->sheets->pdata[i];
        const TimeMs *times = sheet_times(sheet);
        for (size_t row = 0; row < sheet_row_count(sheet); row++) {
            span = time_range_hull(span, (TimeRange){times[row], times[row] + 1});
        }
    }
    for (guint i = 0; i < collection->tracks->len; i++) {
        const GArray *samples = ((const Track *)collection->tracks->pdata[i])->samples;
        for (guint s = 0; samples && s < samples->len; s++) {
            TimeMs time = g_array_index(samples, Sample, s).time;
            span = time_range_hull(span, (TimeRange){time, time + 1});
        }
    }
    return span;
}

char *input_title(const char *input) {
    char *title = g_path_get_basename(input);
    title[1 + strcspn(title + 1, ".")] = '\0';
    char *date = strstr(title + 1, "-data-");
    if (date) {
        *date = '\0';
    }
    return title;
}

static guint identity_hash(const void *data) {
    const SeriesInfo *info = data;
    guint hash = g_str_hash(info->metric);
    for (size_t i = 0; i < info->label_count; i++) {
        hash = hash * 1000003 + g_str_hash(info->labels[i].value);
    }
    return hash;
}

static gboolean identity_equal(const void *a, const void *b) {
    const SeriesInfo *x = a;
    const SeriesInfo *y = b;
    bool equal = x->label_count == y->label_count && g_str_equal(x->metric, y->metric);
    for (size_t i = 0; equal && i < x->label_count; i++) {
        equal = g_str_equal(x->labels[i].key, y->labels[i].key) &&
                g_str_equal(x->labels[i].value, y->labels[i].value);
    }
    return equal;
}

static GPtrArray *link_tracks(GPtrArray *tracks, const ReadOptions *options) {
    GPtrArray *heads = g_ptr_array_new();
    g_autoptr(GHashTable) by_identity = g_hash_table_new(identity_hash, identity_equal);
    for (guint i = 0; i < tracks->len; i++) {
        Track *track = tracks->pdata[i];
        track->next = NULL;
        if (series_info_matches_any(track->info, options->ignore)) {
            continue;
        }
        /* What a query gave is a rate already, if it is to be one. */
        if (track->info->query || series_info_matches_any(track->info, options->gauges)) {
            track->counter_hint = COUNTER_HINT_GAUGE;
        } else if (series_info_matches_any(track->info, options->counters)) {
            track->counter_hint = COUNTER_HINT_COUNTER;
        }
        Track *head = g_hash_table_lookup(by_identity, track->info);
        if (head) {
            track->next = head->next;
            head->next = track;
            head->counter_hint = head->counter_hint == COUNTER_HINT_UNKNOWN ? track->counter_hint
                                                                            : head->counter_hint;
            if (head->info->unit.dimension == DIMENSION_NONE && !head->info->unit.per_second) {
                head->info->unit = track->info->unit;
            }
        } else {
            g_hash_table_insert(by_identity, track->info, track);
            g_ptr_array_add(heads, track);
        }
    }
    return heads;
}

static bool is_in_two_inputs(const Track *head) {
    return head->next && head->next->info->input != head->info->input;
}

static bool has_name_collisions(const Track *head, GArray *buffer) {
    Conflicts conflicts;
    Samples sampled = track_gather(head, buffer, &conflicts);
    return conflicts.count > 1 &&
           (double)conflicts.count >= NAME_COLLISION_CONFLICT_SHARE * (double)sampled.count;
}

static char *inputs_key(const Track *head) {
    return g_strjoin("\n", head->info->input, head->next->info->input, NULL);
}

static bool disagrees_ever(const Track *head, GArray *buffer) {
    Conflicts conflicts;
    track_gather(head, buffer, &conflicts);
    return conflicts.count > 0;
}

/* "web" in cpu.csv becomes "web cpu", and "cpu" in web/metrics.csv "cpu web/metrics.csv". */
static void rename_after_input(Track *track, bool by_path) {
    g_autoptr(SeriesInfo) old = track->info;
    g_autofree char *title = by_path ? g_strdup(old->input) : input_title(old->input);
    g_autofree char *metric = g_strchug(g_strjoin(" ", old->metric, title, NULL));
    g_autofree char *name = series_name_format(metric, old->labels, old->label_count);
    track->info = series_info_new(name);
    track->info->input = old->input;
    track->info->means = old->means;
    if (old->unit.dimension != DIMENSION_NONE || old->unit.per_second) {
        track->info->unit = old->unit;
    }
}

static void separate_name_collisions(Track *head) {
    g_autofree char *first = input_title(head->info->input);
    g_autofree char *second = input_title(head->next->info->input);
    for (Track *track = head; track; track = track->next) {
        rename_after_input(track, g_str_equal(first, second));
    }
}

GPtrArray *collection_link(Collection *collection, const ReadOptions *options, Notices *notices) {
    g_autoptr(GPtrArray) heads = link_tracks(collection->tracks, options);
    g_autoptr(GArray) buffer = g_array_new(false, false, sizeof(Sample));
    g_autoptr(GHashTable) rivals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < heads->len; i++) {
        if (is_in_two_inputs(heads->pdata[i]) && has_name_collisions(heads->pdata[i], buffer)) {
            g_hash_table_add(rivals, inputs_key(heads->pdata[i]));
        }
    }
    /* Between such inputs, two counts of errors that are mostly both zero are two series too. */
    const Track *example = NULL;
    for (guint i = 0; i < heads->len && g_hash_table_size(rivals) > 0; i++) {
        Track *head = heads->pdata[i];
        g_autofree char *key = is_in_two_inputs(head) ? inputs_key(head) : NULL;
        if (key && g_hash_table_contains(rivals, key) && disagrees_ever(head, buffer)) {
            separate_name_collisions(head);
            example = example ? example : head;
        }
    }
    if (!example) {
        return g_steal_pointer(&heads);
    }
    g_autofree char *name = series_name_excerpt(example->info->name);
    notices_warn(notices,
                 "%s and %s use the same names for different series, so those are named after "
                 "their files too, as in \"%s\"",
                 example->info->input, example->next->info->input, name);
    return link_tracks(collection->tracks, options);
}
