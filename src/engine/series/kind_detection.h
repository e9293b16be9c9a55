/* engine/series/kind_detection.h: whether a series in the registry is a counter or a gauge.
 *
 * Where only its shape can tell, its samples are kept from its first change on and tested as they
 * come. If the answer changes, its lane is written anew. */
#pragma once

#include "engine/series/registry_private.h"

/* The most samples that are kept. */
enum { KIND_SETTLING_SAMPLES = 64 };

/* At its first sample, and when its metric is given a type. */
void kind_adopt_hint(Registry *registry, SeriesRef ref);

/* Of a further sample, while the kind is not settled. Returns whether the kind changed; then the
 * sample has been written. */
bool kind_observe(Registry *registry, SeriesRef ref, Sample sample);

/* From all that is known of the series, or of a stretch of it, which the caller then writes. */
void kind_detect(Registry *registry, SeriesRef ref, Samples sampled);
