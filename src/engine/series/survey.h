/* engine/series/survey.h: when the series of a collection were sampled, and so the frame's epochs.
 */
#pragma once

#include "engine/series/timeline.h"
#include "engine/series/track.h"

/* Not thread-safe while it is made; read-only after. */
typedef struct Survey Survey;

/* Borrows `tracks`, the first track of each series. */
Survey *survey_new(const GPtrArray *tracks);
void survey_free(Survey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_free)

/* The step that suits the series; 0 if none has two samples. */
TimeMs survey_step(const Survey *survey);

Cadence survey_cadence(const Survey *survey, size_t series);

/* How long one sample lasts in a frame of `step_ms`: only a regular series holds its values. */
TimeMs cadence_own_step(Cadence cadence, TimeMs step_ms);

/* Asks `timeline`, whose step is `step_ms`, for epochs wherever there are samples. */
void survey_mark(const Survey *survey, Timeline *timeline, TimeMs step_ms);
