/* engine/diagnosis/situation.h: all that the sensors made of one incident. */
#pragma once

#include "engine/sensors/sensor.h"

/* All borrowed. */
typedef struct {
    const SensorInput *input;
    const Readings *readings;
    const Meaning *objective; /* of the series that the SLO watches; NULL if there is none */
} Situation;

static inline SloOutcome situation_outcome(const Situation *situation) {
    return situation->readings->table->objective.outcome;
}
