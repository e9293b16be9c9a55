/* engine/series/timeline.h: choosing the frame's step and epochs from the times of its inputs. */
#pragma once

#include <glib.h>

#include "engine/series/samples.h"

typedef struct {
    Cadence cadence;
    size_t sample_count;
} StepVote;

/* The step of most samples, or a finer one that some series keeps to, if it is not far finer.
 * 0 if no vote has a step. Reorders `votes`. */
TimeMs timeline_choose_step(StepVote *votes, size_t count);

/* Not thread-safe. */
typedef struct Timeline Timeline;

Timeline *timeline_new(TimeMs step_ms);
void timeline_free(Timeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Timeline, timeline_free)

/* Asks for epochs over all of `range`. */
void timeline_cover(Timeline *timeline, TimeRange range);

/* Asks for epochs wherever the series has samples, each lasting `own_step_ms`. If that is the
 * timeline's step, epochs start at the series' own times where no longer series has a say. */
void timeline_follow(Timeline *timeline, Samples sampled, TimeMs own_step_ms);

/* The starts (TimeMs) of the epochs that overlap `keep`, or of all if it is empty. A short gap gets
 * epochs, and a long one does not. NULL past LIMIT_EPOCHS. */
GArray *timeline_epochs(Timeline *timeline, TimeRange keep, GError **error);
