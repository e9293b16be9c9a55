/* engine/diagnosis/verdict.h: from the posterior to suspects and a verdict. */
#pragma once

#include "engine/belief/ranking.h"
#include "engine/diagnosis/diagnosis.h"

/* Sets the suspects, the load and the verdict, in place of any that it had. It needs no
 * observations, so a stored incident can be ranked again; its changes are then not weighed anew. */
void verdict_reach(const Ranking *ranking, Diagnosis *diagnosis);

/* Sets the load alone, from the posterior that it is the cause. */
void load_describe(const EvidenceTable *table, double probability, Diagnosis *diagnosis);
