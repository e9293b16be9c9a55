/* engine/system/blind_spot.h: something that could not be seen, and so could not be ruled out. */
#pragma once

#include <glib.h>

#include "base/time.h"

typedef enum {
    BLIND_PARTIAL,     /* a source gave only some of what was asked, or was not asked for it all */
    BLIND_DEAD_TARGET, /* a target could not be read */
    BLIND_STALE,       /* a target's values were repeats of an old sample */
    BLIND_NO_DATA,     /* a component has no values in the incident */
    BLIND_NO_BASELINE, /* or none to compare them with */
    BLIND_KIND_COUNT,
} BlindKind;

typedef struct {
    BlindKind kind;
    char *component; /* or NULL */
    char *text;      /* stands alone, without a full stop: "db has no data" */
    TimeRange time;  /* empty if it holds throughout */
} BlindSpot;

/* An array of BlindSpot, which owns their text. */
GArray *blind_spots_new(void);

/* `component` may be NULL. */
void blind_spots_add(GArray *spots, BlindKind kind, const char *component, TimeRange time,
                     const char *format, ...) G_GNUC_PRINTF(5, 6);

/* Spots that follow each other and have one text, such as a target's outages, within some time. */
typedef struct {
    const BlindSpot *first;
    TimeRange hull; /* of those that overlap that time */
    TimeMs length;  /* of the overlaps */
} Outages;

/* Of the spots from `*next` on, which it moves past them. */
Outages blind_spots_take_outages(const GArray *spots, guint *next, TimeRange within);

/* "partial", "dead_target", "stale", "no_data", "no_baseline". */
const char *blind_kind_name(BlindKind kind);
