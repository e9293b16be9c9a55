/* serve/fleet/relay.h: a thread that keeps a store and the fleet's stream in step. Thread-safe. */
#pragma once

#include "serve/fleet/worker.h"

typedef struct Relay Relay;

/* Takes `store`, which has a ledger. `on_news` is called on the relay's thread after a change. */
Relay *relay_start(FleetWorker *worker, Store *store, void (*on_news)(void *data), void *data);

/* Once the worker is stopping. */
void relay_free(Relay *relay);

/* Whether the stream has acknowledged all that the store had at `moment`, by worker_now, but for
 * what is too large. */
bool relay_has_sent(Relay *relay, TimeMs moment);

/* Whether the store has all that the stream had at `moment`. If not, the relay will find out. */
bool relay_has_received(Relay *relay, TimeMs moment);

/* Waits until all that the store has now is sent. False if that takes longer than `patience_ms`,
 * or if an annotation or its incident is too large. */
bool relay_flush(Relay *relay, TimeMs patience_ms);
