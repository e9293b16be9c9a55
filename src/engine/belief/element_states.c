/* A labelled example names every origin, so whatever it does not name was healthy. Only what lies
 * below a name may be unknown: the components of a tier that is named alone. Nobody labels the
 * environment of every labelled example, nor each component that a known problem strikes, so their
 * sensors do. */
#include "engine/belief/element_states.h"

#include <math.h>

void examples_clear(ElementStates *examples) {
    g_clear_pointer(&examples->values, g_free);
}

static void components_leave_open(const NetworkSpec *network_spec, const Element *tier,
                                  double *row) {
    size_t count = 0;
    size_t last = 0;
    for (size_t i = 0; i < network_spec->elements->len; i++) {
        const Element *element = network_spec_element(network_spec, i);
        if (element->kind == ELEMENT_COMPONENT && element->tier == tier) {
            row[i] = row[i] == 1 ? 1 : NAN;
            last = i;
            count++;
        }
    }
    if (count == 1) {
        row[last] = 1;
    }
}

static bool has_direct_arc(const Element *from, const Element *to) {
    size_t at = element_find_arc(to, from);
    return at < to->arc_count && !to->arcs[at].inverse;
}

static void struck_leave_open(const NetworkSpec *network_spec, const Element *problem,
                              double *row) {
    for (size_t i = 0; i < network_spec->elements->len; i++) {
        if (has_direct_arc(problem, network_spec_element(network_spec, i)) && row[i] == 0) {
            row[i] = NAN;
        }
    }
}

/* False if the network has no such tier. A part that it lacks is as good as none. */
static bool origin_mark(const NetworkSpec *network_spec, Origin origin, double *row) {
    const Element *element = network_spec_find_origin(network_spec, origin, NULL);
    origin.part = NULL;
    element = element ? element : network_spec_find_origin(network_spec, origin, NULL);
    if (!element) {
        return false;
    }
    row[element->index] = 1;
    if (element->kind == ELEMENT_COMPONENT) {
        row[element->tier->index] = 1;
    } else if (element->kind == ELEMENT_TIER) {
        components_leave_open(network_spec, element, row);
    } else if (element->kind == ELEMENT_PROBLEM) {
        struck_leave_open(network_spec, element, row);
    }
    return true;
}

static bool truth_mark(const NetworkSpec *network_spec, const LabelledExample *labelled_example,
                       double *row) {
    const Truth *truth = &labelled_example->window.truth;
    row[0] = truth->workload;
    bool placed = true;
    for (size_t i = 0; i < truth->count; i++) {
        placed &= origin_mark(network_spec, truth->origins[i], row);
    }
    const Element *named = labelled_example->label
                               ? network_spec_find(network_spec, labelled_example->label, NULL)
                               : NULL;
    if (named && named->kind == ELEMENT_PROBLEM) {
        return origin_mark(network_spec, (Origin){named->name, NULL}, row) && placed;
    }
    return placed && labelled_example->located;
}

static void sensors_mark(const NetworkSpec *network_spec, const LabelledExample *labelled_example,
                         double *row) {
    for (size_t i = 0; i < network_spec->elements->len; i++) {
        const Element *sensor = network_spec_element(network_spec, i);
        if (sensor->kind != ELEMENT_SENSOR) {
            continue;
        }
        row[i] = probabilities_find(labelled_example->confidences.sensors, sensor->name);
        for (size_t k = 0; k < sensor->arc_count && row[i] >= PROBABILITY_LIKELY; k++) {
            if (sensor->arcs[k].from->kind == ELEMENT_ENVIRONMENT && sensor->arc_count == 1) {
                row[sensor->arcs[k].from->index] = 1;
            }
        }
    }
}

/* The highest confidence among its sensors; NaN if none had data. */
static double loudest_sensor(const NetworkSpec *network_spec, const Element *element,
                             const double *row) {
    double loudest = NAN;
    for (size_t i = 0; i < network_spec->elements->len; i++) {
        const Element *sensor = network_spec_element(network_spec, i);
        if (sensor->kind == ELEMENT_SENSOR && has_direct_arc(element, sensor)) {
            loudest = fmax(loudest, row[i]);
        }
    }
    return loudest;
}

static bool is_struck(const Element *element, const double *row) {
    bool struck = false;
    for (const Arc *arc = element->arcs; arc < element->arcs + element->arc_count; arc++) {
        struck |= arc->from->kind == ELEMENT_PROBLEM && !arc->inverse && row[arc->from->index] == 1;
    }
    return struck;
}

/* A tier that was left open is anomalous if one of those components is. */
static void struck_settle(const NetworkSpec *network_spec, double *row) {
    g_autofree double *before = g_memdup2(row, network_spec->elements->len * sizeof *row);
    for (size_t i = 0; i < network_spec->elements->len; i++) {
        const Element *element = network_spec_element(network_spec, i);
        if (element->kind != ELEMENT_COMPONENT || !isnan(row[i]) || !is_struck(element, row)) {
            continue;
        }
        double loudest = loudest_sensor(network_spec, element, row);
        row[i] = isnan(loudest) ? NAN : (double)(loudest >= PROBABILITY_LIKELY);
        size_t tier = element->tier->index;
        row[tier] = isnan(before[tier]) ? fmax(row[tier], row[i]) : row[tier];
    }
}

ElementStates examples_from(const NetworkSpec *network_spec, const GArray *labelled_examples) {
    size_t most = labelled_examples ? labelled_examples->len : 0;
    ElementStates examples = {.width = network_spec->elements->len};
    examples.values = g_new(double, (most + 1) * examples.width);
    for (size_t i = 0; i < most; i++) {
        const LabelledExample *labelled_example =
            &g_array_index(labelled_examples, LabelledExample, i);
        double *row = examples.values + examples.count * examples.width;
        memset(row, 0, examples.width * sizeof *row);
        if (truth_mark(network_spec, labelled_example, row)) {
            sensors_mark(network_spec, labelled_example, row);
            struck_settle(network_spec, row);
            examples.count++;
        }
    }
    return examples;
}

unsigned example_parent_state(const double *example, const Element *element, unsigned arcs) {
    unsigned state = 0;
    for (size_t k = 0; k < element->arc_count; k++) {
        double value = arcs >> k & 1 ? example[element->arcs[k].from->index] : 0;
        if (isnan(value)) {
            return STATE_UNKNOWN;
        }
        state |= (unsigned)value << k;
    }
    return state;
}
