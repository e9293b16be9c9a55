/* store/standby.h: a store in memory, in which a watcher goes on while the real one fails. */
#pragma once

#include "config/config.h"
#include "store/sql.h"

/* With as much as can be read of what a watcher needs from `failed`, whose fault it keeps as its
 * `stands_in_for`. If `failed` is itself a standby, the new one has only how far it had come. */
Store *standby_new(Store *failed);

/* Writes what the config's watcher has found since then to `store`: all of it, or nothing. If
 * another watcher has moved the store on from `progress` meanwhile, its view stands. */
bool standby_write_back(Store *standby, Store *store, const Config *config, TimeMs progress,
                        GError **error);
