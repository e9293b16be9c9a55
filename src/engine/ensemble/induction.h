/* engine/ensemble/induction.h: from a training window to a model, or to none if chance explains it.
 */
#pragma once

#include "engine/ensemble/confusion.h"
#include "engine/ensemble/model.h"
#include "engine/ensemble/sample_table.h"

/* Huang et al. leave both open. */
enum { MIN_CLASS_EPOCHS = 10 };
#define MIN_BALANCED_ACCURACY 0.85

typedef struct {
    size_t term_count;
    size_t columns[MODEL_MAX_TERMS];
    Density densities[MODEL_MAX_TERMS][CLASS_COUNT];
    Confusion held_out; /* each row judged by a model selected and fitted without its block */
} Induction;

/* True if the cross-validated model is accurate, and more so than chance could make the best of
 * `rival_count` series: all that are searched for this window, in this sample or another.
 * For R rows and C columns of which c differ between the classes: O(R (C + 36 c)). */
bool induce(const SampleTable *sample, size_t rival_count, Induction *induction);
