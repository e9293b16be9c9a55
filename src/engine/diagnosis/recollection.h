/* engine/diagnosis/recollection.h: "have we seen this before?", as one step of a diagnosis. */
#pragma once

#include "engine/belief/situation.h"
#include "engine/diagnosis/diagnose.h"

/* Sets the signature and the recollection of `diagnosis`, whose instance, time and objective must
 * be set already; does nothing if there is no memory. Returns a Precedent, nearest first, for each
 * similar incident that was annotated with a component of this system. The caller frees it. */
GArray *diagnosis_recollect(Diagnosis *diagnosis, const Situation *situation,
                            const DiagnoseOptions *options);
