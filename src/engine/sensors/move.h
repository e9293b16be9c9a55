/* engine/sensors/move.h: what it says of a component that one of its series moved. */
#pragma once

#include "engine/sensors/sensor.h"

typedef struct {
    Signal signal;
    double score; /* 0 if the series moved for the better */
} Move;

/* `score` is negative for a fall. */
Move move_of(const Meaning *meaning, double score);

/* What is left of the move's score once the change of load is allowed for. */
double move_beyond_load(const SensorInput *input, size_t series, Move move);
