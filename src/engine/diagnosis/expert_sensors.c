#include "engine/diagnosis/expert_sensors.h"

#include <math.h>

#include "engine/belief/named_probability.h"
#include "engine/sensors/confidence.h"

static double workload_score(const EvidenceTable *table) {
    const EvidenceRow *load = evidence_table_find(table, NULL, SIGNAL_LOAD);
    double score = load && !load->series ? load->standing : NAN;
    /* Less load slows nothing: beside a broken SLO, it is more likely an effect than the cause. */
    bool is_effect = load && load->incident < 1 && table->objective.outcome == SLO_BROKE;
    return fmax(is_effect ? 0 * score : score,
                evidence_table_surprise(table, NULL, SIGNAL_LOAD_MIX));
}

static double part_score(const SensorResults *sensed, const Element *component) {
    const CallGraph *graph = sensed->input->graph;
    const EvidenceTable *table = sensed->readings->table;
    size_t c = 0;
    Part part = part_named(component->part);
    if (!call_graph_find(graph, component->tier->name, &c) || part == PART_COUNT) {
        return NAN;
    }
    const char *name = graph->components[c].name;
    return part != PART_CODE ? evidence_table_surprise(table, name, (Signal)part)
                             : fmax(evidence_table_surprise(table, name, SIGNAL_MESSAGES),
                                    evidence_table_surprise(table, name, SIGNAL_ERROR_MESSAGES));
}

static double sensor_read(const Element *sensor, const SensorResults *sensed) {
    if (!sensor->generic) {
        return declared_sense(&sensor->sensor, sensed->input, sensed->readings);
    }
    const Element *watched = sensor->arcs[0].from;
    return confidence_of_score(watched->kind == ELEMENT_WORKLOAD
                                   ? workload_score(sensed->readings->table)
                                   : part_score(sensed, watched));
}

/* Each sensor that has something to read becomes a row. */
static void sensors_tabulate(const NetworkSpec *network_spec, const SensorResults *sensed) {
    for (size_t i = 0; i < network_spec->elements->len; i++) {
        const Element *sensor = network_spec_element(network_spec, i);
        double confidence = element_is_live_sensor(sensor) ? sensor_read(sensor, sensed) : NAN;
        if (!isnan(confidence)) {
            evidence_table_add(sensed->readings->table,
                               &(EvidenceRow){.signal = SIGNAL_DECLARED,
                                              .series = (char *)sensor->name,
                                              .unit = UNIT_NONE,
                                              .baseline = NAN,
                                              .incident = NAN,
                                              .size = confidence,
                                              .onset = NAN});
        }
    }
}

static void confidences_read(const EvidenceTable *table, GArray *confidences) {
    for (guint i = 0; i < table->rows->len; i++) {
        const EvidenceRow *row = evidence_row(table, i);
        if (row->signal == SIGNAL_DECLARED) {
            probabilities_add(confidences, row->series, row->size);
        }
    }
    probabilities_sort(confidences);
}

void expert_sensors_read(const NetworkSpec *network_spec, const SensorResults *sensed,
                         GArray *confidences) {
    sensors_tabulate(network_spec, sensed);
    confidences_read(sensed->readings->table, confidences);
}
