/* engine/diagnosis/verdict.h: from the network's posteriors to suspects and a verdict. */
#pragma once

#include "engine/belief/beliefs.h"
#include "engine/diagnosis/diagnosis.h"

/* Sets the suspects, the load and the verdict. */
void verdict_reach(const Situation *situation, const Beliefs *beliefs, Diagnosis *diagnosis);

/* Sets the load alone, from the posterior that the workload changed. */
void load_describe(const Situation *situation, double probability, Diagnosis *diagnosis);
