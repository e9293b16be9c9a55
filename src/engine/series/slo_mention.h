/* engine/series/slo_mention.h: what the SLOs' text says of a series, before there is a frame to
 * parse it against. */
#pragma once

#include "engine/series/series_info.h"

typedef struct {
    bool is_named;    /* its metric is */
    bool is_rate;     /* it stands in rate() or the like */
    bool is_compared; /* by itself, with something that is no rate */
    double bound;     /* of that comparison, if that is a number without a unit; else NaN */
} SloMention;

/* `objectives` is NULL-terminated, or NULL. Costs their length. */
SloMention slo_mention_find(const char *const *objectives, const SeriesInfo *info);

/* Whether an SLO may read this bucket of a histogram, whose label `le` is `bound`. */
bool slo_mention_needs_bucket(const char *const *objectives, const SeriesInfo *info, double bound);

/* Whether an SLO holds `text` itself. */
bool slo_mention_spells(const char *const *objectives, const char *text);
