/* engine/sensors/move.h: what it says of a component that one of its series moved. */
#pragma once

#include "engine/sensors/sensor.h"

typedef struct {
    Signal signal;
    double score; /* 0 if the series moved for the better */
} Move;

/* `score` is negative for a fall. */
Move move_of(const Meaning *meaning, double score);

/* Whether the series has a score, and is neither a count of log messages nor a confidence. */
bool series_is_judged(const SensorInput *input, size_t series);

/* What is left of the score of a move between two levels, once it is allowed for that the load
 * changed by the factor `load`. */
double move_beyond_load(Move move, double from, double to, double load);

/* Of the series' own shift, and the input's load. */
double shift_beyond_load(const SensorInput *input, size_t series, Move move);

/* The `size` of an EvidenceRow. */
double move_size(const SensorInput *input, size_t series, double from, double to);
