/* engine/ensemble/screen.h: a quick choice of the series that are worth a model's attention. */
#pragma once

#include "engine/ensemble/density.h"
#include "engine/series/epoch_set.h"

/* At most `limit` series (size_t) whose means differ most between the two sets of epochs, in
 * units of their spread, best first. `excluded` has a flag per series. One vectorised pass. */
GArray *screen_series(const Frame *frame, const EpochSet epochs[CLASS_COUNT], const bool *excluded,
                      size_t limit);
