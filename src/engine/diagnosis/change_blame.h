/* engine/diagnosis/change_blame.h: the changes around an incident, and which of them is to blame.
 */
#pragma once

#include "engine/belief/beliefs.h"
#include "engine/diagnosis/diagnosis.h"
#include "engine/diagnosis/sensor_results.h"

/* After verdict_reach. Lists the changes; if one is to blame, the verdict becomes
 * VERDICT_ENVIRONMENT. */
void changes_note(const SensorInput *input, const Beliefs *beliefs, Diagnosis *diagnosis);
