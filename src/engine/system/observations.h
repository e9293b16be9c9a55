/* engine/system/observations.h: all that was seen of one instance of a service. */
#pragma once

#include "engine/logs/digest.h"
#include "engine/series/frame.h"
#include "engine/system/accesses.h"
#include "engine/system/blind_spot.h"
#include "engine/system/change.h"
#include "engine/system/meaning.h"
#include "engine/system/placement.h"
#include "engine/system/topology.h"

/* Read-only once made, and then safe to share between threads. */
typedef struct {
    Frame *frame;
    Meaning *meanings; /* one per series */
    LogDigest *logs;   /* owned; or NULL. Its occurrences are the frame's last series, in order */
    struct TraceDigest *spans; /* owned; or NULL */
    GArray *changes; /* Change; whoever makes the observations adds them, with changes_add */
    GPtrArray *access_traces; /* Accesses, one per component that has an access trace */
    Topology *calls;          /* those that the series themselves state, as a mesh's do */
    bool calls_partial; /* only clients state them, and a client that is not measured states none */
    GPtrArray *requests;   /* RequestFamily: what each replica serves, with all its labels */
    GArray *placements;    /* Placement */
    GHashTable *originals; /* "staging/cart" -> "cart", both interned */
    GArray *blind_spots;   /* BlindSpot; a source adds its own */
    size_t left_out;       /* how many series the profiles said are no evidence */
} Observations;

/* For whoever sets the frame and the meanings: see engine/system/interpretation.h. */
Observations *observations_new_empty(void);
void observations_free(Observations *observations);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Observations, observations_free)

/* The log records that a series counts: their template, exact times and examples. NULL for any
 * other series. */
const Occurrences *observations_messages(const Observations *observations, size_t series);
