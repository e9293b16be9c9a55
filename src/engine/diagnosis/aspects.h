/* engine/diagnosis/aspects.h: what was measured of a component, in the terms that people check: its
 * CPU, memory, disk, network, latency, errors, traffic and logs. */
#pragma once

#include "engine/sensors/evidence.h"

typedef enum { ASPECT_UNMEASURED, ASPECT_STILL, ASPECT_MOVED } AspectState;

/* Those in that state, as "CPU, disk and logs"; NULL if there are none. The caller frees it. */
char *aspects_format(const EvidenceTable *table, const char *component, AspectState state);

/* The same, of the unmeasured that could show a fault in the component itself. */
char *aspects_format_lacking(const EvidenceTable *table, const char *component);
