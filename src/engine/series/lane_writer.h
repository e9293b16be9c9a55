/* engine/series/lane_writer.h: a series' samples into the epochs of its lane in the ring, as a
 * counter's or a gauge's, whichever its entry says. The registry must have a grid. */
#pragma once

#include "engine/series/registry_private.h"

/* The time between the series' own samples. */
void lane_set_step(const Registry *registry, RegistryEntry *entry, TimeMs step_ms);

/* Changes `sampled`, which is not empty. */
void lane_write_stretch(Registry *registry, SeriesRef ref, Samples sampled);

/* One that is later than all before it. */
void lane_write_sample(Registry *registry, SeriesRef ref, Sample sample);

/* An earlier one fills a hole, and changes nothing else. A total needs the one before it to be as
 * late. */
void lane_backfill(Registry *registry, SeriesRef ref, Sample sample);

/* Leaves the epoch of a sample at `time` without a value. */
void lane_erase(Registry *registry, SeriesRef ref, TimeMs time);

/* Stops holding the last sample from `time`, which is later, on. */
void lane_end(Registry *registry, SeriesRef ref, TimeMs time);
