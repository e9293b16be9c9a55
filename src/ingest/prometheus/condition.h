/* ingest/prometheus/condition.h: an SLO or an alerting rule in PromQL, as values to fetch and
 * comparisons to make here.
 *
 * A server's comparison drops the samples that fail it, and then health looks like missing data. So
 * only the compared values are fetched. Each becomes a series that is named by its PromQL, which
 * lets the SLO keep the user's words. */
#pragma once

#include <glib.h>

#include "base/time.h"
#include "engine/system/profile.h"

/* Ends a subject that has a value wherever anything was scraped. It says nothing of whose it is. */
#define ANY_SCRAPE "count(up)"

typedef struct {
    char *expression;
    char *name; /* of its series, without their labels */
} Subject;

typedef struct {
    char *objective;  /* what holds when all is well, as engine/slo/expression.h reads it */
    GArray *subjects; /* Subject */
    TimeMs lag_ms;    /* its longest window: trouble may be so much older than its violation */
} Condition;

typedef enum { STATES_HEALTH, STATES_VIOLATION } ConditionSense;

/* `profiles` tells which metrics do not keep their names, and so cannot lend them to a subject. */
Condition *condition_parse(const char *promql, ConditionSense sense, const Profiles *profiles,
                           GError **error);
void condition_free(Condition *condition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Condition, condition_free)
