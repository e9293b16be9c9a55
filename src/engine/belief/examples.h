/* engine/belief/examples.h: lessons as states of an expert's elements, to count from. */
#pragma once

#include "engine/belief/expertise.h"
#include "engine/belief/lesson.h"

/* A row per lesson that the network can place, and a value per element: a sensor's confidence, or
 * 0 or 1. It is NaN where the lesson does not say. */
typedef struct {
    double *values;
    size_t count;
    size_t width;
} Examples;

/* `lessons` may be NULL. */
Examples examples_from(const Expertise *expertise, const GArray *lessons);
void examples_clear(Examples *examples);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Examples, examples_clear)

static inline const double *examples_row(const Examples *examples, size_t row) {
    return examples->values + row * examples->width;
}

enum { STATE_UNKNOWN = 1 << MOST_PARENTS };

/* Bit k is the state of the start of the element's arc k, among the arcs whose bit is in `arcs`;
 * STATE_UNKNOWN if one of those is unknown. */
unsigned example_parent_state(const double *example, const Element *element, unsigned arcs);
