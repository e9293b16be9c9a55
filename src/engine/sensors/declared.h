/* engine/sensors/declared.h: a sensor that an expert declares, to hang on a node of their network.
 */
#pragma once

#include "engine/sensors/sensor.h"

typedef enum {
    SENSOR_CORRELATION, /* its series leave their usual relation to each other and to the rest */
    SENSOR_DEVIATION,   /* one of its series shifts for the worse */
    SENSOR_MISS_RATIO,  /* its component's access trace has an unusual curve */
    SENSOR_LOAD_MIX,    /* its series, one per kind of request, change their shares */
    SENSOR_LOG_MIX,     /* its component's log messages change their shares */
    SENSOR_CONFIDENCE,  /* its series is itself the confidence; the highest, if there are several */
    SENSOR_CHANGE,      /* its component was changed just before: for an environment node */
    SENSOR_KIND_COUNT,
} SensorKind;

/* Owns its members. */
typedef struct {
    char *name;
    SensorKind kind;
    GPtrArray *series; /* patterns, see series_info_matches; may be NULL */
    char *component;   /* NULL for any */
} DeclaredSensor;

void declared_sensor_clear(DeclaredSensor *sensor);

/* Otherwise it reads a trace, logs or changes: those of the components that its patterns match, or
 * without patterns its own component's. */
bool sensor_kind_reads_series(SensorKind kind);

/* Whether one of its patterns matches the series. */
bool declared_sensor_names(const DeclaredSensor *sensor, const SeriesInfo *info);

/* The word of the config: "correlation", "deviation", "miss_ratio", "load_mix", "log_mix",
 * "confidence", "change". */
const char *sensor_kind_name(SensorKind kind);

/* What it cannot do without, for a message: "an access trace ...". */
const char *sensor_kind_needs(SensorKind kind);

/* Its confidence that something is wrong, in [0, 1]; NaN if it has nothing to read. Healthy windows
 * mostly stay under 0.25, and 0.5 is as likely a fault as not. `readings` are those of
 * sensors_read: it adds to their evidence, and changes nothing else. */
double declared_sense(const DeclaredSensor *sensor, const SensorInput *input,
                      const Readings *readings);
