/* engine/belief/named_probability.h: a probability, or a sensor's confidence, by the name of what
 * it is about.
 */
#pragma once

#include <glib.h>

typedef struct {
    const char *name; /* interned */
    double value;     /* from 0 to 1 */
} NamedProbability;

#define PROBABILITY_LIKELY 0.5
#define PROBABILITY_SURE 0.8

/* An empty array of NamedProbability. */
GArray *probabilities_new(void);
void probabilities_add(GArray *probabilities, const char *name, double value);

/* Highest first; ties keep their order. */
void probabilities_sort(GArray *probabilities);

/* Of a sorted array, or NULL: how many are PROBABILITY_LIKELY or more. */
size_t probabilities_likely(const GArray *probabilities);

/* NaN if there is none of that interned name. */
double probabilities_find(const GArray *probabilities, const char *name);
