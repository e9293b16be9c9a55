/* engine/system/machines.h: one name for each thing that has several, and what runs on which
 * machine. */
#pragma once

#include "engine/system/observations.h"
#include "engine/system/sightings.h"

/* Renames the components and hosts of `sightings`, and adds their calls and placements to
 * `observations`. A sighting that repeats another's measurement of a shared kernel is removed. */
void machines_resolve(const Frame *frame, GArray *sightings, const Interpretation *how,
                      Observations *observations);
