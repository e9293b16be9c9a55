/* engine/series/tally.h: whether a series is a running total, before its values are looked at. */
#pragma once

typedef enum {
    TALLY_UNKNOWN,
    TALLY_EXPECTED, /* named as a running total is, though dashboards keep such names for rates */
    TALLY_COUNTER,
    TALLY_GAUGE,
} Tally;
