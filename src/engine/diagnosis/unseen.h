/* engine/diagnosis/unseen.h: what could not be seen of one incident. */
#pragma once

#include "engine/sensors/sensor.h"

/* Fills `spots`, an array of BlindSpot, the gravest first. */
void unseen_note(const SensorInput *input, GArray *spots);

/* For a blamed service, where the call graph is partial: that it may only be waiting. */
void unseen_callees_note(const SensorInput *input, const char *suspect, GArray *spots);
