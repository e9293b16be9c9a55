/* engine/sensors/confidence.h: a user's own sensor: a series that is itself a confidence. */
#pragma once

#include "base/notices.h"
#include "engine/sensors/sensor.h"

/* From 0 to 1 and back: a score of 6 is as likely a fault as not. It nears 1 slowly, so that the
 * part that is hit reads higher than a bystander. */
double confidence_of_score(double score);
double confidence_score(double confidence);

/* The series' mean over the incident, from 0 to 1; NaN without values. A percentage is divided by
 * 100. Adds to the evidence of `readings`. */
double confidence_read(const SensorInput *input, size_t series, const Readings *readings);

/* Warns if a series that is declared to be a confidence has a value that cannot be one. */
void confidence_check(const Frame *frame, size_t series, Notices *notices);
