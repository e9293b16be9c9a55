/* ingest/prometheus/harvest.h: all that was fetched for one diagnosis, before it is understood. */
#pragma once

#include "config/config.h"
#include "engine/series/collection.h"

/* An array that owns its Tracks. */
GPtrArray *tracks_new(void);

/* Moves them all into `collection`. */
void tracks_collect(GPtrArray *tracks, Collection *collection);

/* Copies of `tracks` as observations, in steps of `step_ms`; without the config's inputs. */
Observations *tracks_observe(const GPtrArray *tracks, const Config *config, TimeMs step_ms,
                             GError **error);

/* An input that is in memory. */
typedef struct {
    char *name;
    GBytes *bytes;
} HeldFile;

typedef struct Harvest {
    GPtrArray *tracks;
    GArray *files; /* HeldFile */
    Notices *gaps; /* what is missing, and why */
} Harvest;

Harvest *harvest_new(void);
Harvest *harvest_copy(const Harvest *harvest);
void harvest_free(Harvest *harvest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Harvest, harvest_free)

/* Takes `bytes`. */
void harvest_add_file(Harvest *harvest, const char *name, GBytes *bytes);

/* With the config's inputs. The gaps become blind spots. Uses up the tracks. */
Observations *harvest_observe(Harvest *harvest, const Config *config, Notices *notices,
                              GError **error);
