/* A lesson names every origin, so whatever it does not name was healthy. Only what lies below a
 * name may be unknown: the components of a tier that is named alone. Nobody labels the environment
 * of every lesson, nor each component that a known problem strikes, so their sensors do. */
#include "engine/belief/examples.h"

#include <math.h>

void examples_clear(Examples *examples) {
    g_clear_pointer(&examples->values, g_free);
}

static void components_leave_open(const Expertise *expertise, const Element *tier, double *row) {
    size_t count = 0;
    size_t last = 0;
    for (size_t i = 0; i < expertise->elements->len; i++) {
        const Element *element = expertise_element(expertise, i);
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

static void struck_leave_open(const Expertise *expertise, const Element *problem, double *row) {
    for (size_t i = 0; i < expertise->elements->len; i++) {
        if (has_direct_arc(problem, expertise_element(expertise, i)) && row[i] == 0) {
            row[i] = NAN;
        }
    }
}

/* False if the network has no such tier. A part that it lacks is as good as none. */
static bool origin_mark(const Expertise *expertise, Origin origin, double *row) {
    const Element *element = expertise_find_origin(expertise, origin, NULL);
    origin.part = NULL;
    element = element ? element : expertise_find_origin(expertise, origin, NULL);
    if (!element) {
        return false;
    }
    row[element->index] = 1;
    if (element->kind == ELEMENT_COMPONENT) {
        row[element->tier->index] = 1;
    } else if (element->kind == ELEMENT_TIER) {
        components_leave_open(expertise, element, row);
    } else if (element->kind == ELEMENT_PROBLEM) {
        struck_leave_open(expertise, element, row);
    }
    return true;
}

static bool truth_mark(const Expertise *expertise, const Lesson *lesson, double *row) {
    const Truth *truth = &lesson->window.truth;
    row[0] = truth->workload;
    bool placed = true;
    for (size_t i = 0; i < truth->count; i++) {
        placed &= origin_mark(expertise, truth->origins[i], row);
    }
    const Element *named = lesson->label ? expertise_find(expertise, lesson->label, NULL) : NULL;
    if (named && named->kind == ELEMENT_PROBLEM) {
        return origin_mark(expertise, (Origin){named->name, NULL}, row) && placed;
    }
    return placed && lesson->located;
}

static void sensors_mark(const Expertise *expertise, const Lesson *lesson, double *row) {
    for (size_t i = 0; i < expertise->elements->len; i++) {
        const Element *sensor = expertise_element(expertise, i);
        if (sensor->kind != ELEMENT_SENSOR) {
            continue;
        }
        row[i] = chances_find(lesson->confidences.sensors, sensor->name);
        for (size_t k = 0; k < sensor->arc_count && row[i] >= CHANCE_LIKELY; k++) {
            if (sensor->arcs[k].from->kind == ELEMENT_ENVIRONMENT && sensor->arc_count == 1) {
                row[sensor->arcs[k].from->index] = 1;
            }
        }
    }
}

/* The highest confidence among its sensors; NaN if none had data. */
static double loudest_sensor(const Expertise *expertise, const Element *element,
                             const double *row) {
    double loudest = NAN;
    for (size_t i = 0; i < expertise->elements->len; i++) {
        const Element *sensor = expertise_element(expertise, i);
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
static void struck_settle(const Expertise *expertise, double *row) {
    g_autofree double *before = g_memdup2(row, expertise->elements->len * sizeof *row);
    for (size_t i = 0; i < expertise->elements->len; i++) {
        const Element *element = expertise_element(expertise, i);
        if (element->kind != ELEMENT_COMPONENT || !isnan(row[i]) || !is_struck(element, row)) {
            continue;
        }
        double loudest = loudest_sensor(expertise, element, row);
        row[i] = isnan(loudest) ? NAN : (double)(loudest >= CHANCE_LIKELY);
        size_t tier = element->tier->index;
        row[tier] = isnan(before[tier]) ? fmax(row[tier], row[i]) : row[tier];
    }
}

Examples examples_from(const Expertise *expertise, const GArray *lessons) {
    size_t most = lessons ? lessons->len : 0;
    Examples examples = {.width = expertise->elements->len};
    examples.values = g_new(double, (most + 1) * examples.width);
    for (size_t i = 0; i < most; i++) {
        const Lesson *lesson = &g_array_index(lessons, Lesson, i);
        double *row = examples.values + examples.count * examples.width;
        memset(row, 0, examples.width * sizeof *row);
        if (truth_mark(expertise, lesson, row)) {
            sensors_mark(expertise, lesson, row);
            struck_settle(expertise, row);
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
