/* ingest/bundle/bundle_contents.h: what goes into a bundle, without its secrets. */
#pragma once

#include "engine/logs/redactor.h"
#include "ingest/prometheus/fetch_result.h"

/* A copy of `fetched`, with the config's inputs among its files. A file without a secret is kept as
 * it is, and so is all if `redactor` is NULL. One of metrics that has a secret becomes tracks,
 * which alone have an `input`. */
FetchResult *bundle_contents_new(const FetchResult *fetched, const FetchTerms *terms,
                                 const Config *config, Redactor *redactor, GError **error);
