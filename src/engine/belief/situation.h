/* engine/belief/situation.h: all that is known about one incident when the network is asked. */
#pragma once

#include "engine/belief/transmission.h"

/* An annotated incident that resembles this one. */
typedef struct {
    size_t component;  /* of the graph: where that incident started */
    double similarity; /* up to 1 */
} Precedent;

/* All borrowed. */
typedef struct {
    const SensorInput *input;
    const Readings *readings;
    const Meaning *objective; /* of the series that the SLO watches; NULL if there is none */
    size_t subject;           /* that series' component */
    double broke;             /* 1 if the SLO broke, 0 if it held, NaN if that is not known */
    const Precedent *precedents;
    size_t precedent_count;
    const GArray *lessons;  /* Lesson; or NULL */
    const Impacts *impacts; /* per component; NULL to measure them on the input */
} Situation;
