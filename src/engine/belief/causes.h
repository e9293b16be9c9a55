/* engine/belief/causes.h: the hidden nodes of a generated network: where trouble can start. */
#pragma once

#include "engine/belief/draft.h"
#include "engine/belief/situation.h"

typedef struct {
    NodeId origins[PART_COUNT];          /* a fault started in this part */
    NodeId faulty;                       /* in any part */
    NodeId environment;                  /* a change did it harm; NO_NODE if none is suspect */
    NodeId flooded;                      /* it is asked for more than the workload accounts for */
    NodeId affected[SYMPTOM_KIND_COUNT]; /* it is slow, or failing, wherever that started */
    NodeId seems[SYMPTOM_KIND_COUNT];    /* to its callers, who see its network too */
    NodeId waiting[SYMPTOM_KIND_COUNT];  /* something that it calls is */
} ComponentNodes;

typedef struct Hosts Hosts;

typedef struct {
    ComponentNodes *components;
    NodeId workload; /* the load changed, the way that was measured; NO_NODE if it was steady */
    NodeId overload; /* the same node if that is upward or in mix, else NO_NODE */
    NodeId remix;    /* likewise, if the kinds of request changed their shares */
    Hosts *hosts;    /* see engine/belief/hosts.h */
} CauseNodes;

void cause_nodes_clear(CauseNodes *nodes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CauseNodes, cause_nodes_clear)

/* Leaves the nodes of engine/belief/spread.h unset. */
CauseNodes causes_draft(Draft *draft, const Situation *situation);
