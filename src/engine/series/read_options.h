/* engine/series/read_options.h: how to read what an input leaves open. */
#pragma once

#include <glib.h>

#include "base/timestamp.h"

typedef enum {
    DECIMAL_AUTO, /* from the file, or an error if it does not tell */
    DECIMAL_POINT,
    DECIMAL_COMMA,
} DecimalMark;

/* All borrowed. Zero is the default for every field. The lists are NULL-terminated, and
 * series are given as series_info_matches takes them. */
typedef struct {
    GTimeZone *zone;                /* of times that name none; NULL for UTC (--timezone) */
    DateOrder date_order;           /* of 01/02/2026 (--date-order dmy|mdy) */
    DecimalMark decimal_mark;       /* of 1,234 (--decimal point|comma) */
    TimeMs step_ms;                 /* of the frame; 0 to take it from the inputs (--step) */
    TimeRange keep;                 /* if not empty, samples outside it are dropped (--since) */
    size_t memory_limit;            /* see engine/series/footprint.h (--memory-limit) */
    const char *const *ignore;      /* series to drop */
    const char *const *counters;    /* series that are running totals, whatever they look like */
    const char *const *gauges;      /* series that are not */
    const char *const *objectives;  /* the SLOs' text: see engine/series/slo_mention.h */
    const GPtrArray *slo_secrets;   /* those for which they have stand-ins; or NULL */
    bool keeps_secrets;             /* see engine/series/label_secrets.h */
    const GPtrArray *table_formats; /* TableFormat: the user's own */
} ReadOptions;
