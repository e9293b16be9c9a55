/* serve/receive/objective_metrics.h: which metrics the SLOs may read, told by their text alone. */
#pragma once

#include "engine/system/profile.h"

typedef struct {
    const char *const *objectives; /* NULL-terminated, or NULL */
    const Profiles *profiles;
} ObjectiveMetrics;

/* A MetricFilter. It admits a metric that an SLO names, the parts of a histogram that one names,
 * and what a profile may make a named series from. It errs towards admitting. */
bool objective_metrics_admit(const char *metric, const void *data);
