/* engine/sensors/replicas.h: whether a component's trouble is on all its replicas, or only on some.
 */
#pragma once

#include "engine/sensors/sensor.h"

/* By component, and otherwise as it was. sensors_read leaves it so. */
void evidence_sort(const Readings *readings, const CallGraph *graph);

/* The only replica in trouble, while another that measures the same is well; or NULL. Interned.
 * The evidence must be sorted. */
const char *replica_alone(const SensorInput *input, const Readings *readings, size_t component);
