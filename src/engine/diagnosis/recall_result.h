/* engine/diagnosis/recall_result.h: "have we seen this before?", as one step of a diagnosis. */
#pragma once

#include "engine/diagnosis/diagnose_options.h"
#include "engine/diagnosis/diagnosis.h"
#include "engine/diagnosis/sensor_results.h"

/* Sets the signature and the recall result of `diagnosis`, whose instance, time and objective must
 * be set already; does nothing if there is no memory. */
void diagnosis_sign_and_recall(Diagnosis *diagnosis, const SensorResults *sensed,
                               const DiagnoseOptions *options);
