/* engine/recall/search.h: the past incidents, on any instance, that look like a given one. */
#pragma once

#include "engine/recall/past_incidents.h"
#include "engine/recall/similarity.h"

enum { MATCH_MOST_DIFFERENCES = 4 };

typedef struct {
    uint64_t id;
    const char *instance; /* interned */
    TimeRange time;
    Annotation annotation; /* without a note of its own, it has its problem's fix */
    char *fix;             /* of its problem, or else its note; or NULL */
    double similarity;
    bool same;  /* see probe_confirms */
    bool leads; /* its annotation says something that no nearer match's does */
    /* If it has a label: how many precedents on the same side in time have it, and when the latest
     * began. */
    size_t occurrences;
    TimeMs last_seen;
    Difference differences[MATCH_MOST_DIFFERENCES];
    size_t difference_count;
} Match;

typedef struct {
    /* Of Match, best first: the few nearest incidents, however weak the likeness, and the few
     * nearest annotated problems even if others are nearer. */
    GArray *similar;
    char *known_as; /* a label, only if the match is close enough to trust; else NULL */
    char *fix; /* of the problem that it is known as, or that a stored one is labelled with; or NULL
                */
} RecallResult;

/* With nothing similar. */
RecallResult recall_result_new(void);
void recall_result_clear(RecallResult *recall_result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RecallResult, recall_result_clear)

/* Reads the instance, objective, time, signature and, if it is sure, suspect of `incident`, and
 * finds only its precedents. Linear in the past incidents. */
RecallResult past_incidents_search(const PastIncidents *past, const PastIncident *incident);
