/* engine/system/kernels.h: "machines" that are containers or namespaces on one kernel, whose
 * exporters therefore all report the same processors and memory. */
#pragma once

#include "engine/system/sightings.h"

/* Gives what several of them measure to one host of its own, and removes the repeats from
 * `sightings`. Returns a map from each such machine to that host, both interned. */
GHashTable *kernels_share(const Frame *frame, GArray *sightings);
