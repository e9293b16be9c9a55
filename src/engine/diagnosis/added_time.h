/* engine/diagnosis/added_time.h: what traces say of an incident: which operation suffered most,
 * where its added time went, and a typical trace from the incident beside one from before. */
#pragma once

#include "engine/series/epoch_set.h"
#include "engine/system/observations.h"
#include "engine/traces/trace_digest.h"

/* Times are seconds per request, on its critical path. */
typedef struct {
    WaitKind kind;
    char *caller; /* components; NULL as in WaitPlace */
    char *callee;
    char *operation; /* the one that holds most of what was added */
    double baseline;
    double incident;
} TimePart;

typedef struct {
    char *component; /* or NULL */
    char *operation;
    unsigned depth;
    double start;          /* seconds after the trace's */
    double seconds;        /* as the caller saw it, if that is known */
    double served_seconds; /* NaN without a server's span */
    bool failed;
} ShownHop;

typedef struct {
    char *id; /* NULL if there is no such trace */
    TimeMs time;
    GArray *hops;    /* ShownHop, depth first; at least one */
    size_t left_out; /* shorter hops */
    char *url;       /* NULL until added_time_link */
    char *log_line;  /* or NULL */
} ShownTrace;

typedef struct AddedTime {
    char *component; /* where these requests begin */
    char *operation;
    size_t baseline_requests;
    size_t incident_requests;
    double baseline; /* mean seconds */
    double incident;
    double baseline_failures; /* as a share */
    double incident_failures;
    /* TimePart: the largest increases first. Empty unless the requests became slower. */
    GArray *parts;
    ShownTrace bad; /* a slow one if there are parts, and else a failed one */
    ShownTrace healthy;
} AddedTime;

/* Empty, with arrays that zero their new elements and free what those own. */
AddedTime *added_time_new(void);
void added_time_free(AddedTime *added);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AddedTime, added_time_free)

/* NULL unless some operation at which traces begin became slower or failed more, beyond chance.
 * `objective` is the meaning of what the SLO watches, or NULL: its component's operations go first.
 */
AddedTime *added_time_find(const Observations *observations, const EpochSet *baseline,
                           const EpochSet *incident, const Meaning *objective);

/* Gives its traces their `url`: the pattern, with the id in place of {trace_id}. Either may be
 * NULL. */
void added_time_link(AddedTime *added, const char *pattern);

/* "own", "gap", "call". */
const char *wait_kind_name(WaitKind kind);
