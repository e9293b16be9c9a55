/* ingest/files/time_mismatch.h: logs and metrics that were not written by the same clock. */
#pragma once

#include "base/notices.h"
#include "engine/logs/digest.h"

/* Warns if the two do not overlap, or would match far better if one were moved by whole hours;
 * or if one component's logs would. `zone_given` tells that the user has named a zone already. */
void time_mismatch_warn(const LogDigest *digest, TimeRange metrics, bool zone_given,
                        Notices *notices);
