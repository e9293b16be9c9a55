/* serve/notify/announcements.h: decides what is worth a message.
 *
 * Incidents that overlap and have one cause share the messages of the first. A cause that changes
 * is told only once it has stood for the debounce. */
#pragma once

#include "config/config.h"
#include "store/store.h"

/* Puts messages in the outbox, in the caller's transaction. `progress` is the end of the last epoch
 * that was judged: a cause stands its time in data, not on the clock. */
void tracked_incidents_announce(const Config *config, TimeMs step_ms, TimeMs progress, TimeMs now,
                                Store *store);
