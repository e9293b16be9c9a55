/* ingest/loki/loki.h: log lines from Loki, none lost and none twice. */
#pragma once

#include "ingest/prometheus/api.h"

/* Not thread-safe. */
typedef struct {
    const ServerConfig *config;
    Api api;                     /* with a journal, no line is fetched */
    const GPtrArray *components; /* borrowed: the only ones wanted; NULL or empty for all */
    char *query;                 /* LogQL, once it is known */
} Loki;

/* Asks nothing yet. `config` must outlive it, like `stop`, which is as in HttpOptions. */
Loki *loki_open(const ServerConfig *config, const int *stop, GError **error);
void loki_free(Loki *loki);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Loki, loki_free)

/* The entries of `range` as one log in order of time: JSON lines that name their components.
 * Consecutive ranges neither lose nor repeat one. What is left out is a warning; only a server that
 * answers nothing is an error. */
GString *loki_fetch(Loki *loki, TimeRange range, Notices *notices, GError **error);
