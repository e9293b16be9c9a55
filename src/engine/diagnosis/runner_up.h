/* engine/diagnosis/runner_up.h: what would tell the likeliest cause from a close second. */
#pragma once

#include "engine/diagnosis/diagnosis.h"

/* The second suspect, if it is a close rival of the first; or NULL. */
const Suspect *runner_up_find(const Diagnosis *diagnosis);

/* A sentence without its full stop; NULL without such a rival. The caller frees it. */
char *runner_up_advice(const Diagnosis *diagnosis);
