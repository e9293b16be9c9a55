/* engine/sensors/load.h: how the load on the whole service changed. */
#pragma once

#include "engine/sensors/sensor.h"

/* The load is that of the components that no other measured component calls: what they pass on is
 * the service's own doing. `watched` is the SLO's component, interned, or NULL: it is taken for
 * the entry of components that the topology leaves out. Without series of load, it is guessed from
 * all CPUs rising together. `input->load` is not read. */
LoadMove load_measure(const SensorInput *input, const char *watched);

/* Per component, whether its load comes from outside. The caller frees it. */
bool *load_entries(const Observations *observations, const CallGraph *graph, const Shift *shifts,
                   const char *watched);
