/* engine/diagnosis/symptoms.h: the few series to show for an incident. */
#pragma once

#include "engine/belief/beliefs.h"
#include "engine/diagnosis/diagnosis.h"
#include "engine/diagnosis/sensor_results.h"

/* Those behind the verdict first, which must have been reached. Never the SLO's own. */
void symptoms_select(const SensorResults *sensed, const Beliefs *beliefs, Diagnosis *diagnosis);

/* The caller frees what it owns. */
Symptom symptom_of(const SensorInput *input, const Evidence *evidence);
