/* ingest/bundle/bundle.h: one file from which a diagnosis can be repeated offline.
 *
 * It holds the fetch result, the input files, and the settings that bear on the result: never a
 * server's address, its credentials or the store, and no secret that a report would mask. */
#pragma once

#include "ingest/prometheus/fetch_result.h"

/* Replaces `path` only once all is written. */
bool bundle_write(const char *path, const FetchResult *fetch_result, const FetchTerms *terms,
                  const Config *config, GError **error);

/* Whether `path` is a regular file that starts as a bundle does. */
bool bundle_recognise(const char *path);

/* Also puts its settings into `config`, which is new. */
FetchResult *bundle_read(const char *path, Config *config, GError **error);
