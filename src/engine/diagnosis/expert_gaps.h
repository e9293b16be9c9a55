/* engine/diagnosis/expert_gaps.h: where an expert's network and the data do not meet. */
#pragma once

#include "engine/belief/network_spec.h"
#include "engine/diagnosis/diagnosis.h"
#include "engine/diagnosis/sensor_results.h"

/* Warns of sensors that read nothing, of tiers and components that nothing watches, and, if no
 * cause was found, of strained parts that the network lacks. `diagnosis` has its verdict. */
void expert_gaps_warn(const NetworkSpec *network_spec, const SensorResults *sensed,
                      const Diagnosis *diagnosis, Notices *notices);
