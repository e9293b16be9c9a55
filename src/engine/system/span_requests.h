/* engine/system/span_requests.h: the requests that spans show, as families like those of metrics.
 */
#pragma once

#include "engine/system/observations.h"

/* Adds a family for each service. `slices` is as request_slices_list gives it, over the frame's
 * epochs. */
void span_requests_add(Observations *observations, const GPtrArray *slices);
