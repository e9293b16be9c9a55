/* engine/slo/learned_bound.h: the range that a watched series keeps to when all is well. */
#pragma once

#include "engine/system/meaning.h"

/* Inclusive. An open end is infinite; both are NaN if there was nothing to learn from. */
typedef struct {
    double low;
    double high;
} HealthyRange;

/* A range that was learned before an incident, and stays in force through it. */
typedef struct {
    const char *objective; /* both interned */
    const char *subject;
    HealthyRange range;
} HeldBound;

/* From values in order of time, none of them NaN, most of them healthy. */
HealthyRange healthy_range_learn(const float *values, size_t count, Worse worse);

/* "<= 0.5", ">= 99%" or "10 to 20". The caller frees it. */
char *healthy_range_format(HealthyRange range, Unit unit);

/* Whether the values began well and are mostly far worse, so that a range learned from them all
 * would take the trouble for normal. Only then is `range` set, to that of their opening. */
bool healthy_range_of_opening(const float *values, size_t count, Worse worse, HealthyRange *range);
