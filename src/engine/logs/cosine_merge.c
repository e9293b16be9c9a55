#include "engine/logs/cosine_merge.h"

#include <math.h>

/* The paper's. */
static const double THRESHOLD = 0.85;

/* 0 as soon as it cannot exceed `least`: most pairs differ from their first words on. */
static double cosine_above(const Shape *a, const Shape *b, double least) {
    double norm = sqrt((double)(a->count * b->count));
    size_t shared = MIN(a->count, b->count);
    size_t matches = shared;
    for (size_t i = 0; i < shared && (double)matches > least * norm; i++) {
        matches -= a->words[i].hash != b->words[i].hash;
    }
    return (double)matches > least * norm ? (double)matches / norm : 0;
}

void cosine_merge(const Shape *const *shapes, size_t count, char **merged) {
    g_autofree const Shape **prototypes = g_new(const Shape *, count);
    size_t clusters = 0;
    for (size_t i = 0; i < count; i++) {
        const Shape *nearest = NULL;
        double best = THRESHOLD;
        for (size_t c = 0; c < clusters; c++) {
            if (prototypes[c]->family == shapes[i]->family) {
                double cosine = cosine_above(shapes[i], prototypes[c], best);
                nearest = cosine > best ? prototypes[c] : nearest;
                best = MAX(best, cosine);
            }
        }
        if (nearest) {
            merged[i] = g_strdup(nearest->text);
        } else {
            prototypes[clusters++] = shapes[i];
        }
    }
}
