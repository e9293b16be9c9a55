/* engine/ensemble/model.h: a Naive Bayes model of the SLO's state, from a few series that it names.
 *
 * A plain value with no pointers: copy it by assignment. */
#pragma once

#include "engine/ensemble/density.h"
#include "engine/ensemble/series_key.h"

enum {
    MODEL_MAX_TERMS = 6,    /* Huang et al. attribute four series to a violation on average */
    MODEL_MAX_BYTES = 1024, /* serialised, with its terminator */
};

typedef struct {
    SeriesKey key;
    Density densities[CLASS_COUNT];
    LogRatio ratio; /* follows from the densities and the family */
} ModelTerm;

typedef struct {
    size_t term_count;
    ModelTerm terms[MODEL_MAX_TERMS]; /* in the order they were selected */
} Model;

void model_add_term(Model *model, const SeriesKey *key, Family family,
                    const Density densities[CLASS_COUNT]);

/* The log of the odds of a violation, at even prior odds, given one value per term. */
float model_log_odds(const Model *model, const float *values);

/* Printable UTF-8 lines that read back exactly. The caller frees it. */
char *model_serialise(const Model *model);
bool model_parse(const char *text, Model *model, GError **error);

/* A hash of the serialised form. */
uint64_t model_id(const Model *model);
