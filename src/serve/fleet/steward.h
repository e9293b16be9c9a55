/* serve/fleet/steward.h: a thread that takes this worker's share of the jobs, and gives up the
 * rest.
 *
 * A job is an instance, or one shard of one. Thread-safe. */
#pragma once

#include "serve/fleet/allotment.h"
#include "serve/fleet/relay.h"
#include "store/codec.h"

typedef struct {
    const char *name; /* interned, like the next */
    const char *instance;
    Service *service;
    bool has_sources; /* without any, it only stands for the store */
    bool is_shard;
    bool is_unnamed; /* its config has no `instance` */
} Job;

typedef struct Steward Steward;

/* Takes `store`, which has a ledger. `jobs` are of Job, and off duty. */
Steward *steward_start(FleetWorker *worker, Store *store, Relay *relay, const GArray *jobs);

/* Hands every job back, as far as NATS can be reached, and ends the thread. */
void steward_retire(Steward *steward);
void steward_free(Steward *steward);

/* Of Candidate, by name: this worker, and those that it hears. The caller frees it. */
GArray *steward_roll(Steward *steward);

/* Of an array of Offer: the body of the message in which a worker says what it can do. */
Description hello_describe;
