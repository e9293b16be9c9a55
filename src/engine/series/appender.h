/* engine/series/appender.h: samples into a registry's ring, one by one or a series at a time.
 *
 * A sample lands in its own epoch however late it is. Counters become rates, the samples of one
 * epoch their mean, and a slower series is held, all as in a frame from files. */
#pragma once

#include "engine/series/registry.h"
#include "engine/series/track.h"

/* Once. Until then samples only wait. */
void appender_start(Registry *registry, EpochGrid grid);

/* The step that suits the samples that wait; 0 while they are too few to tell. */
TimeMs appender_suggest_step(Registry *registry);

/* False if it is from before the ring's floor. One that repeats an earlier one changes nothing. */
bool appender_add(Registry *registry, SeriesRef ref, Sample sample);

/* Prometheus' staleness marker: the series has no value from `time` on. */
void appender_end(Registry *registry, SeriesRef ref, TimeMs time);

void appender_prefetch(const Registry *registry, SeriesRef ref);

/* For what a registry held before, as after a restart: a series as registry_info and
 * registry_counter_hint last gave it. Takes `info`. */
SeriesRef appender_restore_series(Registry *registry, SeriesInfo *info, CounterHint counter_hint);

/* A finished value, of a series that has no samples of its own yet. */
void appender_put(Registry *registry, SeriesRef ref, int64_t epoch, float value);

typedef enum {
    TRACKS_REPLACE,  /* each is all that is known of the time that it spans */
    TRACKS_CONTINUE, /* each holds some more of its series, and may repeat what it had */
} TrackMode;

/* `tracks` are from collection_link, and are used up. */
void appender_add_tracks(Registry *registry, const GPtrArray *tracks, TrackMode mode);
