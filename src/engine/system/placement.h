/* engine/system/placement.h: which replica ran on which machine. */
#pragma once

#include "base/time.h"

/* All its text is interned. */
typedef struct {
    const char *component;
    const char *replica; /* or NULL */
    const char *host;    /* a component too */
    TimeRange time;
} Placement;
