/* serve/watch/glance.h: a quiet epoch of many series, without assembling the window again.
 *
 * A glance is an Outlook that has the window of the SLOs' series alone, and the last few epochs of
 * all. That is enough to judge the SLOs and to teach the learner. It is never diagnosed. */
#pragma once

#include "serve/watch/outlook.h"

/* With fewer series, a whole window is assembled in a few milliseconds. */
enum { GLANCE_LEAST_SERIES = 1000 };

/* Sets `*glance` to what follows `last`, up to the end of `window`. It is NULL, which is no error,
 * if the whole window is needed: an SLO is broken or was lately, an SLO's series have changed, or
 * the last whole one is a twelfth of a window old. */
bool glance_take(const Outlook *last, Intake *intake, TimeRange window, Store *store,
                 Outlook **glance, Notices *notices, GError **error);

/* Whether a series from a glance's few epochs is in the same terms as one from a whole window. A
 * counter that stands still, say, looks like a gauge. */
bool glance_reads_alike(const SeriesInfo *glanced, const SeriesInfo *known);
