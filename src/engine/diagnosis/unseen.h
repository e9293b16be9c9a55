/* engine/diagnosis/unseen.h: what could not be seen of one incident. */
#pragma once

#include "engine/sensors/sensor.h"

/* Fills `spots`, an array of BlindSpot, the gravest first. */
void unseen_note(const SensorInput *input, GArray *spots);
