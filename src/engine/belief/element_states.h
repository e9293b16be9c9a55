/* engine/belief/element_states.h: labelled examples as states of an expert's elements, to count
 * from. */
#pragma once

#include "engine/belief/labelled_example.h"
#include "engine/belief/network_spec.h"

/* A row per labelled example that the network can place, and a value per element: a sensor's
 * confidence, or 0 or 1. It is NaN where the labelled example does not say. */
typedef struct {
    double *values;
    size_t count;
    size_t width;
} ElementStates;

/* `labelled_examples` may be NULL. */
ElementStates examples_from(const NetworkSpec *network_spec, const GArray *labelled_examples);
void examples_clear(ElementStates *examples);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ElementStates, examples_clear)

static inline const double *examples_row(const ElementStates *examples, size_t row) {
    return examples->values + row * examples->width;
}

enum { STATE_UNKNOWN = 1 << MOST_PARENTS };

/* Bit k is the state of the start of the element's arc k, among the arcs whose bit is in `arcs`;
 * STATE_UNKNOWN if one of those is unknown. */
unsigned example_parent_state(const double *example, const Element *element, unsigned arcs);
