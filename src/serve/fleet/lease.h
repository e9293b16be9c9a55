/* serve/fleet/lease.h: who has a job, as an entry of a JetStream key-value bucket that expires.
 *
 * Every write is a compare-and-set, so at most one worker has a job's lease. */
#pragma once

#include "serve/fleet/link.h"

/* The caller destroys it. It fails if the fleet's leases have another length than the config's, or
 * cannot be written. */
kvStore *leases_open(const Link *link, GError **error);

typedef enum {
    LEASE_OURS,
    LEASE_THEIRS,
    LEASE_UNKNOWN, /* sets the error */
} LeaseHolder;

/* Takes the lease, or renews it. `*revision` is of our last write, or 0. */
LeaseHolder lease_claim(kvStore *leases, const char *job, const char *worker, uint64_t *revision,
                        GError **error);

/* If this fails, it expires. */
void lease_release(kvStore *leases, const char *job, uint64_t revision);
