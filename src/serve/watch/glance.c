/* A glance costs O(series), and the whole windows between them as much again, amortised. */
#include "serve/watch/glance.h"

enum {
    LEAD_EPOCHS = 12,   /* assembled before the new ones: a rate needs earlier samples */
    RETAKEN_EPOCHS = 4, /* of those, for samples that came late */
    WHOLE_PER_WINDOW = 12,
};

bool glance_reads_alike(const SeriesInfo *glanced, const SeriesInfo *known) {
    return glanced->kind == known->kind && glanced->unit.scale == known->unit.scale &&
           glanced->unit.dimension == known->unit.dimension;
}

/* Since the lead of the epochs from `from` on. */
static bool is_quiet(const Outlook *outlook, TimeMs from) {
    const Frame *frame = outlook->observations->frame;
    TimeMs since = from - LEAD_EPOCHS * frame_step(frame);
    bool quiet = outlook->windows && !outlook_is_broken_since(outlook, since);
    g_autoptr(GArray) incidents = outlook_incidents(outlook);
    for (guint i = 0; i < incidents->len; i++) {
        quiet &= g_array_index(incidents, TimeRange, i).end <= since;
    }
    return quiet;
}

static bool may_follow(const Outlook *last, TimeRange window, TimeMs step_ms) {
    const Outlook *whole = outlook_whole(last);
    const Frame *frame = whole->observations ? whole->observations->frame : NULL;
    return frame && frame_series_count(frame) >= GLANCE_LEAST_SERIES &&
           frame_step(frame) == step_ms && time_range_is_empty(last->options.troubled) &&
           WHOLE_PER_WINDOW * (window.end - whole->window.end) <= window.end - window.start &&
           is_quiet(last, last->window.end);
}

/* Flags the SLO's series in `last`. False if, in `recent`, it reads any other. */
static bool slo_carry(const Outlook *last, const LiveSlo *slo, const Observations *recent,
                      bool *carried) {
    g_autoptr(Objective) now = objective_new(slo->text, recent, NULL, NULL);
    if (!now || !slo->objective) {
        return !now && !slo->objective;
    }
    size_t count = 0;
    const size_t *series = objective_series(slo->objective, &count);
    for (size_t i = 0; i < count; i++) {
        carried[series[i]] = true;
    }
    const Frame *frame = last->observations->frame;
    series = objective_series(now, &count);
    bool alike = true;
    for (size_t i = 0, known = 0; i < count && alike; i++) {
        const SeriesInfo *info = frame_series(recent->frame, series[i]);
        alike = frame_find_series(frame, info->name, &known) && carried[known] &&
                glance_reads_alike(info, frame_series(frame, known));
    }
    return alike;
}

/* The epochs of one frame that are taken into another. */
typedef struct {
    const Frame *frame;
    size_t first;
    size_t count;
} Piece;

static Piece piece_of(const Frame *frame, TimeRange range) {
    size_t first = frame_epoch_from(frame, range.start);
    return (Piece){frame, first, MAX(first, frame_epoch_from(frame, range.end)) - first};
}

static void series_join(Frame *joined, const SeriesInfo *info, const Piece pieces[2]) {
    size_t own = frame_add_series(joined, series_info_copy(info));
    g_autofree float *values = g_new(float, frame_epoch_count(joined));
    for (size_t i = 0, done = 0, series = 0; i < 2; done += pieces[i++].count) {
        if (frame_find_series(pieces[i].frame, info->name, &series)) {
            frame_read_series(pieces[i].frame, series, pieces[i].first, pieces[i].count, values);
            frame_write_series(joined, own, done, pieces[i].count, values);
        }
    }
}

/* The SLOs' series, from `last` and then from `recent`; NULL if they are not the same in both. */
static Observations *subjects_join(const Outlook *last, const Observations *recent,
                                   TimeRange window) {
    const Frame *frame = last->observations->frame;
    g_autofree bool *carried = g_new0(bool, frame_series_count(frame));
    for (guint i = 0; i < last->slos->len; i++) {
        if (!slo_carry(last, &g_array_index(last->slos, LiveSlo, i), recent, carried)) {
            return NULL;
        }
    }
    TimeMs seam = MAX(window.start, last->window.end - RETAKEN_EPOCHS * frame_step(frame));
    Piece pieces[] = {piece_of(frame, (TimeRange){window.start, seam}),
                      piece_of(recent->frame, (TimeRange){seam, window.end})};
    Observations *joined = observations_new_empty();
    joined->frame = frame_new(frame_step(frame));
    for (const Piece *piece = pieces; piece < pieces + G_N_ELEMENTS(pieces); piece++) {
        for (size_t i = 0; i < piece->count; i++) {
            frame_add_epoch(joined->frame, frame_epoch_start(piece->frame, piece->first + i));
        }
    }
    GArray *meanings = g_array_new(false, false, sizeof(Meaning));
    for (size_t series = 0; series < frame_series_count(frame); series++) {
        if (carried[series]) {
            series_join(joined->frame, frame_series(frame, series), pieces);
            g_array_append_val(meanings, last->observations->meanings[series]);
        }
    }
    joined->meanings = (void *)g_array_free(meanings, false);
    return joined;
}

bool glance_take(const Outlook *last, Intake *intake, TimeRange window, Store *store,
                 Outlook **glance, Notices *notices, GError **error) {
    *glance = NULL;
    TimeMs step = intake_supply(intake).step_ms;
    if (!may_follow(last, window, step)) {
        return true;
    }
    g_autoptr(Observations) recent = NULL;
    TimeMs from = MAX(window.start, last->window.end - LEAD_EPOCHS * step);
    if (!intake_observe(intake, window, from, store, &recent, notices, error)) {
        return false;
    }
    Observations *subjects = recent ? subjects_join(last, recent, window) : NULL;
    g_autoptr(Outlook) outlook = subjects
                                     ? outlook_of(last->config, intake, subjects, window,
                                                  (TimeRange){0}, last->held_bounds, notices, NULL)
                                     : NULL;
    if (outlook && outlook->judged->len == last->judged->len &&
        is_quiet(outlook, last->window.end)) {
        outlook->whole = outlook_ref(outlook_whole(last));
        outlook->recent = g_steal_pointer(&recent);
        *glance = g_steal_pointer(&outlook);
    }
    return true;
}
