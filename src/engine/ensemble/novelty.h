/* engine/ensemble/novelty.h: how unlike the same time on earlier days an epoch is, over all series.
 *
 * A model knows only the problems that it has seen. This notices one that is new. */
#pragma once

#include "engine/series/frame.h"

/* Not thread-safe. */
typedef struct Novelty Novelty;

/* `excluded` has a flag per series. Borrows the frame. */
Novelty *novelty_new(const Frame *frame, const bool *excluded);
void novelty_free(Novelty *novelty);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Novelty, novelty_free)

/* In deviations of earlier healthy epochs' scores; 0 until well into the second day. A `healthy`
 * epoch is then learned from, which does not change its own result. */
double novelty_step(Novelty *novelty, size_t epoch, bool healthy);
