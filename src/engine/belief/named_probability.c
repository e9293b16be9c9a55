#include "engine/belief/named_probability.h"

#include <math.h>
#include <stdbool.h>

#include "base/names.h"

GArray *probabilities_new(void) {
    return g_array_new(false, true, sizeof(NamedProbability));
}

void probabilities_add(GArray *probabilities, const char *name, double value) {
    g_array_append_vals(probabilities, &(NamedProbability){name_intern(name), value}, 1);
}

static int probability_compare(const void *a, const void *b) {
    double x = ((const NamedProbability *)a)->value;
    double y = ((const NamedProbability *)b)->value;
    return (x < y) - (x > y);
}

void probabilities_sort(GArray *probabilities) {
    g_array_sort(probabilities, probability_compare);
}

size_t probabilities_likely(const GArray *probabilities) {
    size_t count = 0;
    while (probabilities && count < probabilities->len &&
           g_array_index(probabilities, NamedProbability, count).value >= PROBABILITY_LIKELY) {
        count++;
    }
    return count;
}

double probabilities_find(const GArray *probabilities, const char *name) {
    for (size_t i = 0; i < probabilities->len; i++) {
        if (g_array_index(probabilities, NamedProbability, i).name == name) {
            return g_array_index(probabilities, NamedProbability, i).value;
        }
    }
    return NAN;
}
