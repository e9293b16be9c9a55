/* store/accuracy.h: how well an instance's models predicted its SLOs, period by period.
 *
 * Each function needs an open transaction. */
#pragma once

#include "base/time.h"
#include "engine/ensemble/confusion.h"
#include "store/sql.h"

typedef struct {
    TimeMs start;
    Confusion confusion;
    size_t model_count; /* at its end */
} Period;

/* Adds to the counts of the period with that start. */
void accuracy_add(Store *store, const char *instance, const Period *period);

/* Of Period: the latest `most`, oldest first. */
GArray *accuracy_read(Store *store, const char *instance, int most);
