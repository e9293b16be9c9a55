/* ingest/files/recordings.h: a Config's inputs as the histories of several instances.
 *
 * Files whose names agree up to the first dot are one instance of that name. */
#pragma once

#include "config/config.h"
#include "engine/ensemble/replay.h"

/* An array of History, in order of name, which owns all that they point to but the config's
 * aliases. An epoch violates if any SLO fails in it, and its state is unknown during maintenance.
 */
GArray *recordings_load(Config *config, Notices *notices, GError **error);
