#include "engine/diagnosis/expert_gaps.h"

#include <math.h>

enum { MOST_STRAYS_NAMED = 3 };

/* A default sensor may well have no data: few services measure all five usual parts. */
static void idle_sensor_warn(const Element *sensor, Notices *notices) {
    const Element *watched = sensor->arcs[0].from;
    if (sensor->arcs[0].written) {
        notices_warn(notices,
                     "the sensor %s has nothing to read: it needs %s. Check with `culprit "
                     "inspect`, or list it under \"off\"",
                     sensor->name, sensor_kind_needs(sensor->sensor.kind));
    } else if (watched->kind == ELEMENT_COMPONENT && part_named(watched->part) == PART_COUNT) {
        notices_warn(notices, "nothing watches %s; give it a sensor", watched->name);
    }
}

static void sensors_check(const NetworkSpec *network_spec, const GArray *confidences,
                          Notices *notices) {
    size_t count = network_spec->elements->len;
    g_autofree bool *covered = g_new0(bool, count);
    for (size_t i = 0; i < count; i++) {
        const Element *sensor = network_spec_element(network_spec, i);
        bool idle =
            element_is_live_sensor(sensor) && isnan(probabilities_find(confidences, sensor->name));
        if (idle) {
            idle_sensor_warn(sensor, notices);
        }
        for (size_t k = 0; sensor->kind == ELEMENT_SENSOR && k < sensor->arc_count; k++) {
            const Element *watched = sensor->arcs[k].from;
            if (watched->tier && !element_is_input(watched) && (!idle || sensor->arcs[k].written)) {
                covered[watched->tier->index] = true;
            }
        }
    }
    for (size_t i = 0; i < count; i++) {
        const Element *tier = network_spec_element(network_spec, i);
        if (tier->kind == ELEMENT_TIER && !covered[i]) {
            notices_warn(notices,
                         "nothing measures the components of %s; give them sensors, or check that "
                         "`culprit inspect` has that name",
                         tier->name);
        }
    }
}

static void strays_check(const NetworkSpec *network_spec, const SensorResults *sensed,
                         Notices *notices) {
    const EvidenceTable *table = sensed->readings->table;
    Origin last = {0};
    for (guint i = 0, named = 0; i < table->rows->len && named < MOST_STRAYS_NAMED; i++) {
        const EvidenceRow *row = evidence_row(table, i);
        if (row->signal > SIGNAL_NETWORK || row->surprise < SCORE_PLAIN) {
            continue;
        }
        Origin origin = {row->component, part_name((Part)row->signal)};
        bool is_repeat = origin.component == last.component && origin.part == last.part;
        if (!is_repeat && !network_spec_find_origin(network_spec, origin, NULL)) {
            notices_warn(
                notices,
                "%s/%s is strained, but the network cannot blame it; add it under \"tiers\"",
                origin.component, origin.part);
            named++;
        }
        last = origin;
    }
}

void expert_gaps_warn(const NetworkSpec *network_spec, const SensorResults *sensed,
                      const Diagnosis *diagnosis, Notices *notices) {
    sensors_check(network_spec, diagnosis->confidences.sensors, notices);
    if (diagnosis->verdict == VERDICT_UNEXPLAINED || diagnosis->verdict == VERDICT_NONE) {
        strays_check(network_spec, sensed, notices);
    }
}
