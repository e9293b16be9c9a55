/* engine/belief/truth.h: what was really going on in a window, as a drill or an engineer knows it.
 */
#pragma once

#include <glib.h>

#include "base/time.h"
#include "engine/system/call_graph.h"

#define WORKLOAD_NAME "workload"
#define ENVIRONMENT_NAME "environment"

/* Both interned. */
typedef struct {
    const char *component; /* or a known problem of the expert's network */
    const char *part;      /* NULL if it is not known */
} Origin;

enum { MOST_ORIGINS = 8 };

/* A plain value. All zeros says that nothing was wrong. */
typedef struct {
    bool workload; /* the load or its mix changed */
    size_t count;
    Origin origins[MOST_ORIGINS]; /* of simultaneous faults */
} Truth;

typedef struct {
    TimeRange time;
    Truth truth;
} LabelledWindow;

/* `component` may also be "workload" or "none", in any letter case, or hold its part as in
 * "db/disk". `part` may be NULL or empty. Fails past MOST_ORIGINS. */
bool truth_add(Truth *truth, const char *component, const char *part, GError **error);

/* Whether a generated network has such a part. NULL passes. */
bool truth_check_part(const char *part, GError **error);

/* Whether a network generated from `graph` has every origin: another name would teach nothing. */
bool truth_check_in_graph(const Truth *truth, const CallGraph *graph, GError **error);

static inline bool truth_is_healthy(const Truth *truth) {
    return !truth->workload && truth->count == 0;
}

/* "db/disk + web", "workload" or "none". The caller frees it. */
char *truth_format(const Truth *truth);
