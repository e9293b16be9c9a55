/* engine/sensors/replicas.h: whether a component's trouble is on all its replicas, or only on some.
 */
#pragma once

#include "engine/sensors/sensor.h"

typedef struct {
    GPtrArray *troubled; /* interned names; empty if no series of a replica is evidence */
    size_t well;         /* the replicas that measure the same, and do not show it */
} ReplicaSplit;

/* By component, and otherwise as it was. sensors_read leaves it so. */
void evidence_sort(const Readings *readings, const CallGraph *graph);

/* By the strongest evidence against the component that is one replica's. It must be sorted. */
ReplicaSplit replicas_split(const SensorInput *input, const Readings *readings, size_t component);
void replica_split_clear(ReplicaSplit *split);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ReplicaSplit, replica_split_clear)

/* The only replica in trouble, of several; or NULL. Interned. */
const char *replica_alone(const SensorInput *input, const Readings *readings, size_t component);
