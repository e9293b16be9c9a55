/* engine/sensors/log_gaps.h: logs that the log-mix sensor cannot use.
 *
 * What a log does not cover is missing, so an error log that starts with the incident is no
 * evidence, nor is a log that pauses for it. Either may be the answer, which only the user can
 * tell. */
#pragma once

#include "base/notices.h"
#include "engine/sensors/sensor.h"

/* One warning for the logs that lack the baseline, and one for those that lack the incident. */
void log_gaps_warn(const SensorInput *input, Notices *notices);
