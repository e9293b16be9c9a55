#include "engine/diagnosis/recall_result.h"

#include "engine/recall/signature_builder.h"

void diagnosis_sign_and_recall(Diagnosis *diagnosis, const SensorResults *sensed,
                               const DiagnoseOptions *options) {
    if (!options->past) {
        return;
    }
    g_array_unref(diagnosis->signature);
    diagnosis->signature = signature_of_incident(sensed->input, sensed->readings, options->aliases);
    g_array_unref(diagnosis->epochs);
    diagnosis->epochs =
        signatures_of_epochs(sensed->input, sensed->readings, options->aliases, MOST_SIGNED_EPOCHS);
    diagnosis_recall(diagnosis, options->past);
}
