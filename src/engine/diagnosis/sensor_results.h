/* engine/diagnosis/sensor_results.h: all that the sensors made of one incident. */
#pragma once

#include "engine/sensors/sensor.h"

/* All borrowed. */
typedef struct {
    const SensorInput *input;
    const Readings *readings;
    const Meaning *objective; /* of the series that the SLO watches; NULL if there is none */
} SensorResults;

static inline SloOutcome sensed_outcome(const SensorResults *sensed) {
    return sensed->readings->table->objective.outcome;
}
