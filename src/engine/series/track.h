/* engine/series/track.h: what one input says about one series, as it was read. */
#pragma once

#include "engine/series/counter.h"
#include "engine/series/series_info.h"
#include "engine/series/sheet.h"

typedef struct Track Track;

/* A reader may set `counter_hint` and the unit in `info`. It gives the values with track_add, or by
 * setting `sheet` and `column`. */
struct Track {
    SeriesInfo *info;
    CounterHint counter_hint;
    bool is_zone_assumed; /* its times name none, and were taken for UTC */
    GArray *samples;      /* Sample, in any order; NULL if there are none */
    Sheet *sheet;         /* borrowed */
    size_t column;
    Track *next; /* the same series elsewhere; borrowed */
};

/* `input` must be interned. */
Track *track_new(const char *name, const char *input);
void track_free(Track *track);

/* A value that is NaN, or that a float cannot hold, is left out: see SAMPLE_INFINITE. */
void track_add(Track *track, TimeMs time, double value);

/* The samples of `track` and of those that follow it, in order. They lie in `buffer`, an array of
 * Sample. `conflicts` may be NULL. */
Samples track_gather(const Track *track, GArray *buffer, Conflicts *conflicts);

/* Changes the sign of its values if some are below zero and none is above, and says so. Only while
 * it is being read. */
bool track_make_positive(Track *track);

/* Frees the values of `track` and of those that follow it. They must not be gathered again. */
void track_release(Track *track);
