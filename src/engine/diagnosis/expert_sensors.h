/* engine/diagnosis/expert_sensors.h: what the sensors of an expert's network read in an incident.
 */
#pragma once

#include "engine/belief/network_spec.h"
#include "engine/diagnosis/sensor_results.h"

/* Adds a row to the table of evidence for each, and fills `confidences` as in Confidences. */
void expert_sensors_read(const NetworkSpec *network_spec, const SensorResults *sensed,
                         GArray *confidences);
