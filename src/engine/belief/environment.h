/* engine/belief/environment.h: in a generated network, the node for a change that did a component
 * harm. */
#pragma once

#include "engine/belief/draft.h"
#include "engine/sensors/suspicion.h"

typedef struct {
    NodeId node;           /* NO_NODE if no change to the component is suspect */
    const double *effects; /* per part: the chance that the harm lies there */
} Environment;

/* `suspicions` are those of suspicions_find. */
Environment environment_draft(Draft *draft, const GArray *suspicions, const CallGraph *graph,
                              size_t component);
