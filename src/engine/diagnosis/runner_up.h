/* engine/diagnosis/runner_up.h: what would tell the likeliest cause from a close second. */
#pragma once

#include "engine/diagnosis/diagnosis.h"

/* A sentence without its full stop; NULL unless the two are close rivals. The caller frees it. */
char *runner_up_advice(const Diagnosis *diagnosis);
