/* engine/slo/onset.h: when the trouble began that an alert tells of, without an SLO to say.
 *
 * An alert with `for: 15m` fires 15 minutes into its trouble, and says only when it fired. */
#pragma once

#include "engine/series/frame.h"

/* The start of the epoch, from `earliest` on, since which the most series have been outside their
 * healthy range until `fired`. It is `fired` if none has been. */
TimeMs onset_find(const Frame *frame, TimeMs earliest, TimeMs fired);
