/* engine/sensors/sensor.h: what every sensor is given, and what it returns.
 *
 * A sensor compares an incident with healthy data, and adds rows to the table of evidence.
 * A new kind is one file, and one entry of the list in engine/sensors/sensor_list.c. */
#pragma once

#include "engine/ensemble/attribution.h"
#include "engine/sensors/evidence.h"
#include "engine/sensors/shift.h"
#include "engine/system/call_graph.h"

/* How the load on the whole service changed: see engine/sensors/load.h. */
typedef struct {
    bool measured;       /* by series of the role load; otherwise the rest is a guess, or 0 and 1 */
    double score;        /* negative for a fall */
    double ratio;        /* incident over baseline */
    double recent_ratio; /* incident over the lead-in; `ratio` if there is none */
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

/* What a sensor makes of one series. The last seven are as in EvidenceRow. */
typedef struct {
    size_t series;
    Signal signal;
    double score;    /* before the load is allowed for; negative for a fall */
    double baseline; /* typical values, in the series' unit; NaN for no data */
    double incident;
    double standing;
    double surprise;
    double rarity;
    double size;
    double support;
    double onset;
    bool of_slice;
} Evidence;

/* For a sensor that has one score, and knows no onset. The size is that of the series' shift. */
Evidence evidence_of_score(const SensorInput *input, size_t series, Signal signal, double score);

typedef struct {
    EvidenceTable *table;
    GArray *evidence;           /* Evidence, for scores from SCORE_NOTABLE up: the series to show */
    float *allowances;          /* per series, from the deviation sensor: see chance_allowance */
    double crowd[SIGNAL_COUNT]; /* likewise, per signal; 0 before that sensor has run */
} Readings;

Readings readings_new(void);

/* Adds a row, and shows its series if that is notable. Report a quiet signal too: it speaks against
 * a fault. */
void readings_report(Readings *readings, const SensorInput *input, Evidence evidence);

/* Only shows the series, and only from SCORE_NOTABLE up. */
void readings_show(const Readings *readings, Evidence evidence);

typedef void Sensor(const SensorInput *input, Readings *readings);

/* Runs every sensor that reads series. The table has only rows: see evidence_table_complete. */
Readings sensors_read(const SensorInput *input);
void readings_clear(Readings *readings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Readings, readings_clear)

/* Adds the rows on the load and on changes, the components, their calls and their hosts, and
 * settles the table. `watched` is the meaning of the SLO's series, or NULL. */
void evidence_table_complete(EvidenceTable *table, const SensorInput *input,
                             const Meaning *watched);

Sensor deviation_sense;
Sensor saturation_sense;
Sensor slow_slice_sense; /* after deviation_sense, whose rows it reads */
Sensor ensemble_sense;
Sensor silence_sense;
Sensor log_mix_sense;
Sensor load_mix_sense;
Sensor correlation_sense;
Sensor miss_ratio_sense;
Sensor confidence_sense;
