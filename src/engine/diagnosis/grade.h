/* engine/diagnosis/grade.h: a diagnosis held against what is known to have happened. */
#pragma once

#include "engine/belief/truth.h"
#include "engine/diagnosis/diagnosis.h"

/* Faults are right if the verdict is `fault`, their components are the first causes, and the
 * parts that the truth gives are their first. For the part "environment" the verdict must be that.
 * Otherwise the verdict must be `workload`, or `none`. */
bool diagnosis_is_right(const Diagnosis *diagnosis, const Truth *truth);

/* Its answer in the form of truth_format, or else its verdict. The caller frees it. */
char *diagnosis_answer(const Diagnosis *diagnosis);
