/* A column that has a value in most rows of its sheet takes the rows' cadence, so a wide table is
 * surveyed once and not once per series. Other series are gathered and looked at one by one. */
#include "engine/series/survey.h"

typedef struct {
    GArray *rows; /* Sample: the distinct times, in order */
    StepVote vote;
} SheetSurvey;

struct Survey {
    const GPtrArray *tracks;
    Cadence *cadences;
    GPtrArray *sheets; /* SheetSurvey, in order of appearance */
    GHashTable *by_sheet;
    TimeMs step_ms;
};

static void sheet_survey_free(void *data) {
    g_array_unref(((SheetSurvey *)data)->rows);
    g_free(data);
}

static SheetSurvey *survey_sheet(Survey *survey, Sheet *sheet) {
    SheetSurvey *found = g_hash_table_lookup(survey->by_sheet, sheet);
    if (!found) {
        found = g_new0(SheetSurvey, 1);
        found->rows = g_array_new(false, false, sizeof(Sample));
        for (size_t row = 0; row < sheet_row_count(sheet); row++) {
            g_array_append_val(found->rows, ((Sample){sheet_times(sheet)[row], 0}));
        }
        Samples sampled = {(Sample *)found->rows->data, found->rows->len};
        samples_order(&sampled);
        g_array_set_size(found->rows, (guint)sampled.count);
        found->vote.cadence = samples_cadence(sampled);
        g_ptr_array_add(survey->sheets, found);
        g_hash_table_insert(survey->by_sheet, sheet, found);
    }
    return found;
}

static bool is_dense(const Track *track) {
    return track->sheet && sheet_row_count(track->sheet) > 1 &&
           3 * sheet_value_count(track->sheet, track->column) > 2 * sheet_row_count(track->sheet);
}

/* False if a track is not dense. Of several cadences, the coarsest leaves no holes. */
static bool take_sheets_cadence(Survey *survey, const Track *track, Cadence *cadence) {
    bool all_dense = true;
    for (; track; track = track->next) {
        SheetSurvey *sheet = track->sheet ? survey_sheet(survey, track->sheet) : NULL;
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

Survey *survey_new(const GPtrArray *tracks) {
    Survey *survey = g_new0(Survey, 1);
    survey->tracks = tracks;
    survey->cadences = g_new0(Cadence, tracks->len);
    survey->sheets = g_ptr_array_new_with_free_func(sheet_survey_free);
    survey->by_sheet = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) votes = g_array_new(false, false, sizeof(StepVote));
    g_autoptr(GArray) buffer = g_array_new(false, false, sizeof(Sample));
    for (guint i = 0; i < tracks->len; i++) {
        if (!take_sheets_cadence(survey, tracks->pdata[i], &survey->cadences[i])) {
            Samples sampled = track_gather(tracks->pdata[i], buffer, NULL);
            survey->cadences[i] = samples_cadence(sampled);
            g_array_append_val(votes, ((StepVote){survey->cadences[i], sampled.count}));
        }
    }
    for (guint i = 0; i < survey->sheets->len; i++) {
        const SheetSurvey *sheet = survey->sheets->pdata[i];
        if (sheet->vote.sample_count > 0) {
            g_array_append_val(votes, sheet->vote);
        }
    }
    survey->step_ms = timeline_choose_step((StepVote *)votes->data, votes->len);
    return survey;
}

void survey_free(Survey *survey) {
    if (survey) {
        g_free(survey->cadences);
        g_hash_table_unref(survey->by_sheet);
        g_ptr_array_unref(survey->sheets);
        g_free(survey);
    }
}

TimeMs survey_step(const Survey *survey) {
    return survey->step_ms;
}

Cadence survey_cadence(const Survey *survey, size_t series) {
    return survey->cadences[series];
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

void survey_mark(const Survey *survey, Timeline *timeline, TimeMs step_ms) {
    for (guint i = 0; i < survey->sheets->len; i++) {
        const SheetSurvey *sheet = survey->sheets->pdata[i];
        timeline_follow(timeline, (Samples){(Sample *)sheet->rows->data, sheet->rows->len},
                        cadence_own_step(sheet->vote.cadence, step_ms));
    }
    g_autoptr(GArray) buffer = g_array_new(false, false, sizeof(Sample));
    for (guint i = 0; i < survey->tracks->len; i++) {
        if (has_loose_samples(survey->tracks->pdata[i])) {
            timeline_follow(timeline, track_gather(survey->tracks->pdata[i], buffer, NULL),
                            cadence_own_step(survey->cadences[i], step_ms));
        }
    }
}
