#include "engine/sensors/sensor.h"

#include <math.h>

#include "engine/sensors/replicas.h"

static Sensor *const sensors[] = {
    deviation_sense, saturation_sense,  ensemble_sense,   silence_sense,    log_mix_sense,
    load_mix_sense,  correlation_sense, miss_ratio_sense, confidence_sense,
};

static const double SCORE_CERTAIN = 9999;

Readings sensors_read(const SensorInput *input) {
    Readings readings = {.of = g_malloc0_n(input->graph->count, sizeof *readings.of),
                         .evidence = g_array_new(false, false, sizeof(Evidence)),
                         .load_mix = NAN};
    for (size_t i = 0; i < G_N_ELEMENTS(sensors); i++) {
        sensors[i](input, &readings);
    }
    evidence_sort(&readings, input->graph);
    return readings;
}

void readings_clear(Readings *readings) {
    g_clear_pointer(&readings->of, g_free);
    g_clear_pointer(&readings->evidence, g_array_unref);
}

void readings_report(Readings *readings, size_t component, Signal signal, double score,
                     double beyond_load) {
    Reading *reading = &readings->of[component][signal];
    reading->measured = true;
    reading->score = MAX(reading->score, score);
    reading->beyond_load = MAX(reading->beyond_load, MIN(beyond_load, score));
}

void readings_add_evidence(const Readings *readings, Evidence evidence) {
    if (fabs(evidence.score) >= SCORE_NOTABLE) {
        g_array_append_val(readings->evidence, evidence);
    }
}

double score_confidence(double score) {
    return MIN(1, log1p(score) / log1p(SCORE_CERTAIN));
}
