/* ingest/prometheus/subject.h: what the values of an SLO's PromQL are, and whose. A function's
 * result has no metric's name to tell that, so it is read from the metrics within. */
#pragma once

#include "engine/system/observations.h"
#include "ingest/prometheus/pull.h"

/* Gives the tracks that `pull` returned their query, their unit, and the labels that all its
 * selectors fix. Adds an empty one if there is none. `input` is interned. */
void subject_describe(const Pull *pull, const char *input, GPtrArray *tracks);

/* Gives each such series the component and the role of what it is computed from. */
void subjects_interpret(Observations *observations);
