/* ingest/bundle/bundle_manifest.h: a bundle's settings and gaps, as JSON. */
#pragma once

#include "base/json_node.h"
#include "base/json_writer.h"
#include "engine/logs/redactor.h"
#include "ingest/prometheus/fetch_result.h"

/* The year 10000: no time in a bundle is later. */
#define LATEST_SAVED_MS INT64_C(253402300800000)

/* Members of an object. Reads the config's file again, for the sections that only it can say.
 * `redactor` may be NULL. */
bool manifest_write_settings(JsonWriter *writer, const FetchTerms *terms, const Config *config,
                             Redactor *redactor, GError **error);
bool manifest_read_settings(const JsonNode *manifest, Config *config, GError **error);
