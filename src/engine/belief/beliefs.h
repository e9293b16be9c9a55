/* engine/belief/beliefs.h: where an incident started, as either kind of network has it. */
#pragma once

#include "engine/system/meaning.h"

typedef struct {
    double faulty; /* the posterior that a fault started here, in any part */
    double parts[PART_COUNT];
    double environment; /* that a change to it, such as a deploy, is the cause */
} OriginBelief;

typedef struct {
    OriginBelief *origins; /* per component */
    double workload;       /* the posterior that the load is the cause */
} Beliefs;

static inline void beliefs_clear(Beliefs *beliefs) {
    g_clear_pointer(&beliefs->origins, g_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Beliefs, beliefs_clear)
