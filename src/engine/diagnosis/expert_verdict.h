/* engine/diagnosis/expert_verdict.h: suspects and a verdict, by an expert's network. */
#pragma once

#include "base/notices.h"
#include "engine/belief/beliefs.h"
#include "engine/belief/expertise.h"
#include "engine/diagnosis/diagnosis.h"
#include "engine/diagnosis/situation.h"

/* In place of beliefs_infer and verdict_reach. A tier is the graph's component of the same name;
 * `beliefs` holds the other components innocent. */
bool expert_verdict_reach(const Expertise *expertise, const GArray *lessons,
                          const Situation *situation, Beliefs *beliefs, Diagnosis *diagnosis,
                          Notices *notices, GError **error);
