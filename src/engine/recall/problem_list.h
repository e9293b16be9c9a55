/* engine/recall/problem_list.h: past incidents, and the problems that keep causing them. */
#pragma once

#include "engine/recall/past_incidents.h"

/* All borrowed. Zero lets every incident through. */
typedef struct {
    const char *instance;
    TimeRange time;
    const char *text; /* see text_search.h */
    GTimeZone *zone;  /* of the dates in that text */
} IncidentFilter;

typedef struct {
    const PastIncident *incident;
    const char *problem; /* the label of its problem, or NULL */
} ListedIncident;

typedef struct {
    const char *label;     /* NULL if nobody has named it */
    const char *component; /* the latest that was annotated, else the latest suspect; or NULL */
    const char *note;      /* its fix: see past_incidents_fix; or NULL */
    GPtrArray *incidents;  /* of PastIncident, latest first; never empty */
    size_t occurrences;    /* incidents of one instance that overlap, under two SLOs, count once */
    TimeMs cost_ms;        /* their lengths, summed likewise */
    uint64_t version;      /* see past_incidents_problem_version */
} Problem;

/* Borrows from the past incidents. */
typedef struct {
    GArray *incidents; /* ListedIncident, latest first */
    GArray *problems;  /* Problem, costliest first */
} ProblemList;

/* Problems are clustered from the whole memory, and hold the incidents that pass the filter's
 * instance and time. Its text picks whole problems, by any of their incidents. */
ProblemList past_incidents_list_problems(const PastIncidents *past, const IncidentFilter *filter);
void problem_list_clear(ProblemList *problem_list);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ProblemList, problem_list_clear)

/* Differs whenever the label's incidents or their annotations do. 0 if none has that label. */
uint64_t past_incidents_problem_version(const PastIncidents *past, const char *label);
