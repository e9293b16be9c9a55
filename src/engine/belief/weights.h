/* engine/belief/weights.h: the terms of a hypothesis' log-odds, and what each weighs. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
#define TERM(id, name, sign, phrase) WEIGHT_##id,
#include "engine/belief/terms.def"
#undef TERM
    WEIGHT_COUNT,
} WeightId;

typedef struct {
    double of[WEIGHT_COUNT];
} Weights;

/* As model/weights.txt has it. */
const char *weight_name(WeightId id);

/* What it means for a component, as a reason says it. */
const char *weight_phrase(WeightId id);

/* 1 if more of the term can only speak for a hypothesis, -1 if only against; 0 for a prior. */
int weight_sign(WeightId id);

/* Those of model/weights.txt, which is built in. */
Weights weights_shipped(void);
