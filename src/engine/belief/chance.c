#include "engine/belief/chance.h"

#include <math.h>
#include <stdbool.h>

#include "base/names.h"

GArray *chances_new(void) {
    return g_array_new(false, true, sizeof(Chance));
}

void chances_add(GArray *chances, const char *name, double value) {
    g_array_append_vals(chances, &(Chance){name_intern(name), value}, 1);
}

static int chance_compare(const void *a, const void *b) {
    double x = ((const Chance *)a)->value;
    double y = ((const Chance *)b)->value;
    return (x < y) - (x > y);
}

void chances_sort(GArray *chances) {
    g_array_sort(chances, chance_compare);
}

size_t chances_likely(const GArray *chances) {
    size_t count = 0;
    while (chances && count < chances->len &&
           g_array_index(chances, Chance, count).value >= CHANCE_LIKELY) {
        count++;
    }
    return count;
}

double chances_find(const GArray *chances, const char *name) {
    for (size_t i = 0; i < chances->len; i++) {
        if (g_array_index(chances, Chance, i).name == name) {
            return g_array_index(chances, Chance, i).value;
        }
    }
    return NAN;
}
