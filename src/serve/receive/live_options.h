/* serve/receive/live_options.h: how the service reads its sources, by a Config. */
#pragma once

#include "config/config.h"
#include "engine/series/registry.h"
#include "ingest/files/loader.h"

/* Owns its members, on which `load` draws. */
typedef struct {
    Config *config;
    GPtrArray *ignore;
    GPtrArray *objectives; /* their text is borrowed, and may be replaced */
    LoadOptions load;      /* it keeps all of time */
} LiveOptions;

LiveOptions *live_options_new(const Config *config);
void live_options_free(LiveOptions *options);

/* Borrows from `options`. */
RegistryOptions live_options_for_registry(const LiveOptions *options, bool is_scraped);

/* These are the config's, or else the defaults. */
TimeMs live_window(const Config *config, TimeMs step_ms);
size_t live_memory_limit(const Config *config);
