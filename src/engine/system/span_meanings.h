/* engine/system/span_meanings.h: what the series of spans mean, and the calls that they show. */
#pragma once

#include "engine/system/observations.h"

/* Call it once every series has its component. It goes by names alone, so the series may have come
 * by any way. A callee without spans becomes the component that metrics or logs know by that name,
 * if there is one: "postgresql" is "postgres". `topology` may be NULL. */
void span_meanings_apply(Observations *observations, const MeaningRule *rules, size_t rule_count,
                         const Topology *topology);

/* The component that spans know by `name`, as a service or as a callee of the service `caller`.
 * Both are interned, like the result, and may be NULL. */
const char *span_component(const Observations *observations, const char *caller, const char *name);
