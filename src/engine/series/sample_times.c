/* A column that has a value in most rows of its sheet takes the rows' cadence, so a wide table is
 * examined once and not once per series. Other series are gathered and looked at one by one. */
#include "engine/series/sample_times.h"

typedef struct {
    GArray *rows; /* Sample: the distinct times, in order */
    StepVote vote;
} SheetTimes;

struct SampleTimes {
    const GPtrArray *tracks;
    Cadence *cadences;
    GPtrArray *sheets; /* SheetTimes, in order of appearance */
    GHashTable *by_sheet;
    TimeMs step_ms;
};

static void sheet_sample_times_free(void *data) {
    g_array_unref(((SheetTimes *)data)->rows);
    g_free(data);
}

static SheetTimes *sample_times_sheet(SampleTimes *sample_times, Sheet *sheet) {
    SheetTimes *found = g_hash_table_lookup(sample_times->by_sheet, sheet);
    if (!found) {
        found = g_new0(SheetTimes, 1);
        found->rows = g_array_new(false, false, sizeof(Sample));
        for (size_t row = 0; row < sheet_row_count(sheet); row++) {
            g_array_append_val(found->rows, ((Sample){sheet_times(sheet)[row], 0}));
        }
        Samples sampled = {(Sample *)found->rows->data, found->rows->len};
        samples_order(&sampled);
        g_array_set_size(found->rows, (guint)sampled.count);
        found->vote.cadence = samples_cadence(sampled);
        g_ptr_array_add(sample_times->sheets, found);
        g_hash_table_insert(sample_times->by_sheet, sheet, found);
    }
    return found;
}

static bool is_dense(const Track *track) {
    return track->sheet && sheet_row_count(track->sheet) > 1 &&
           3 * sheet_value_count(track->sheet, track->column) > 2 * sheet_row_count(track->sheet);
}

/* False if a track is not dense. Of several cadences, the coarsest leaves no holes. */
static bool take_sheets_cadence(SampleTimes *sample_times, const Track *track, Cadence *cadence) {
    bool all_dense = true;
    for (; track; track = track->next) {
        SheetTimes *sheet = track->sheet ? sample_times_sheet(sample_times, track->sheet) : NULL;
        all_dense &= is_dense(track);
        if (sheet && is_dense(track)) {
            Cadence own = sheet->vote.cadence;
            sheet->vote.sample_count += sheet_value_count(track->sheet, track->column);
            if (own.regular == cadence->regular ? own.step_ms > cadence->step_ms : own.regular) {
                *cadence = own;
            }
        }
    }
    return all_dense;
}

SampleTimes *sample_times_new(const GPtrArray *tracks) {
    SampleTimes *sample_times = g_new0(SampleTimes, 1);
    sample_times->tracks = tracks;
    sample_times->cadences = g_new0(Cadence, tracks->len);
    sample_times->sheets = g_ptr_array_new_with_free_func(sheet_sample_times_free);
    sample_times->by_sheet = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) votes = g_array_new(false, false, sizeof(StepVote));
    g_autoptr(GArray) buffer = g_array_new(false, false, sizeof(Sample));
    for (guint i = 0; i < tracks->len; i++) {
        if (!take_sheets_cadence(sample_times, tracks->pdata[i], &sample_times->cadences[i])) {
            Samples sampled = track_gather(tracks->pdata[i], buffer, NULL);
            sample_times->cadences[i] = samples_cadence(sampled);
            g_array_append_val(votes, ((StepVote){sample_times->cadences[i], sampled.count}));
        }
    }
    for (guint i = 0; i < sample_times->sheets->len; i++) {
        const SheetTimes *sheet = sample_times->sheets->pdata[i];
        if (sheet->vote.sample_count > 0) {
            g_array_append_val(votes, sheet->vote);
        }
    }
    sample_times->step_ms = timeline_choose_step((StepVote *)votes->data, votes->len);
    return sample_times;
}

void sample_times_free(SampleTimes *sample_times) {
    if (sample_times) {
        g_free(sample_times->cadences);
        g_hash_table_unref(sample_times->by_sheet);
        g_ptr_array_unref(sample_times->sheets);
        g_free(sample_times);
    }
}

TimeMs sample_times_step(const SampleTimes *sample_times) {
    return sample_times->step_ms;
}

Cadence sample_times_cadence(const SampleTimes *sample_times, size_t series) {
    return sample_times->cadences[series];
}

TimeMs cadence_own_step(Cadence cadence, TimeMs step_ms) {
    bool is_finer = cadence.step_ms > 0 && 4 * cadence.step_ms <= 3 * step_ms;
    bool is_coarser = cadence.regular && 3 * cadence.step_ms >= 4 * step_ms;
    return is_finer || is_coarser ? cadence.step_ms : step_ms;
}

static bool has_loose_samples(const Track *track) {
    while (track && !track->samples) {
        track = track->next;
    }
    return track != NULL;
}

void sample_times_mark(const SampleTimes *sample_times, Timeline *timeline, TimeMs step_ms) {
    for (guint i = 0; i < sample_times->sheets->len; i++) {
        const SheetTimes *sheet = sample_times->sheets->pdata[i];
        timeline_follow(timeline, samples_of_array(sheet->rows),
                        cadence_own_step(sheet->vote.cadence, step_ms));
    }
    g_autoptr(GArray) buffer = g_array_new(false, false, sizeof(Sample));
    for (guint i = 0; i < sample_times->tracks->len; i++) {
        if (has_loose_samples(sample_times->tracks->pdata[i])) {
            timeline_follow(timeline, track_gather(sample_times->tracks->pdata[i], buffer, NULL),
                            cadence_own_step(sample_times->cadences[i], step_ms));
        }
    }
}
