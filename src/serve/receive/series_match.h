/* serve/receive/series_match.h: which pushed series are an instance's or a shard's own. */
#pragma once

#include "config/config.h"

/* Read-only. */
typedef struct SeriesMatch SeriesMatch;

/* Borrows the config. */
SeriesMatch *series_match_new(const Config *config, GError **error);
void series_match_free(SeriesMatch *match);

/* Whether the config's `match` admits it, as PromQL would; or an SLO may read it. */
bool series_match_admits(const SeriesMatch *match, const SeriesInfo *info);
