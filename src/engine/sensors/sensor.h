/* engine/sensors/sensor.h: what every sensor is given, and what it returns.
 *
 * A sensor compares an incident with healthy data, and scores what it sees of each component.
 * A new kind is one file, and one row of the table in engine/sensors/sensors.c. */
#pragma once

#include "engine/ensemble/attribution.h"
#include "engine/sensors/shift.h"
#include "engine/system/call_graph.h"

/* What a reading is about. Each is one leaf per component in the belief network; sensors that read
 * the same series give the same signal, so that their evidence counts once. */
typedef enum {
    SIGNAL_CPU = PART_CPU, /* a resource is strained */
    SIGNAL_MEMORY = PART_MEMORY,
    SIGNAL_DISK = PART_DISK,
    SIGNAL_NETWORK = PART_NETWORK,
    SIGNAL_OTHER = PART_CODE, /* a series of no known role moved */
    SIGNAL_HOST,              /* a resource that it shares is strained */
    SIGNAL_LATENCY,           /* it answers slowly */
    SIGNAL_ERRORS,            /* it answers wrongly */
    SIGNAL_OUTBOUND,          /* what it calls seems slow or wrong to it */
    SIGNAL_SURGE,             /* it is asked for more */
    SIGNAL_LULL,              /* it is asked for less */
    SIGNAL_SILENCE,           /* it stopped reporting */
    SIGNAL_MESSAGES,          /* the mix of its log messages changed */
    SIGNAL_ERROR_MESSAGES,    /* it logs errors that it did not */
    SIGNAL_COUNT,
} Signal;

/* All sensors score on one scale, that of deviations from a baseline: healthy windows mostly stay
 * under SCORE_NOTABLE, and a plain fault is past SCORE_PLAIN. */
#define SCORE_NOTABLE 3.0
#define SCORE_PLAIN 8.0

/* How the load on the whole service changed: see engine/sensors/load.h. */
typedef struct {
    bool measured; /* by series of the role load; otherwise the rest is a guess, or 0 and 1 */
    double score;  /* negative for a fall */
    double ratio;  /* incident over baseline */
} LoadMove;

typedef struct {
    const Observations *observations;
    const CallGraph *graph;
    TimeRange time; /* of the incident, which need not start or end with an epoch */
    const EpochSet *incident;
    const EpochSet *baseline;
    const Shift *shifts;      /* per series */
    const bool *in_objective; /* per series: it defines the SLO, so it cannot explain it */
    LoadMove load;
    const Attributions *attributions;
} SensorInput;

typedef struct {
    bool measured;      /* false if nothing measures this: not the same as quiet */
    double score;       /* from 0 */
    double beyond_load; /* what is left of the score once the change of load is allowed for */
} Reading;

/* A series behind a reading. */
typedef struct {
    size_t series;
    Signal signal;
    double score;    /* negative for a fall */
    double baseline; /* typical values, in the series' unit; NaN for no data */
    double incident;
} Evidence;

typedef struct {
    Reading (*of)[SIGNAL_COUNT]; /* per component of the graph */
    GArray *evidence;            /* Evidence, for scores from SCORE_NOTABLE up */
    double load_mix;             /* the score of the kinds of request changing; NaN if unmeasured */
} Readings;

/* Fuses a sensor's reading with the others of that signal: the strongest counts. Report a quiet
 * signal too, with its low score: it speaks against a fault. */
void readings_report(Readings *readings, size_t component, Signal signal, double score,
                     double beyond_load);

/* Ignored below SCORE_NOTABLE. */
void readings_add_evidence(const Readings *readings, Evidence evidence);

typedef void Sensor(const SensorInput *input, Readings *readings);

/* Runs every sensor. */
Readings sensors_read(const SensorInput *input);
void readings_clear(Readings *readings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Readings, readings_clear)

/* A score as a confidence in [0, 1], on a logarithmic scale: the value of a Gaussian leaf. */
double score_confidence(double score);

Sensor deviation_sense;
Sensor saturation_sense;
Sensor ensemble_sense;
Sensor silence_sense;
Sensor log_mix_sense;
Sensor load_mix_sense;
Sensor correlation_sense;
Sensor miss_ratio_sense;
Sensor confidence_sense;
