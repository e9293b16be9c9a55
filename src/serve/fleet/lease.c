/* An entry's value is its holder's name, or empty once released: a deletion cannot compare. */
#include "serve/fleet/lease.h"

#include "base/error.h"
#include "base/time_text.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(kvStore, kvStore_Destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kvStatus, kvStatus_Destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kvEntry, kvEntry_Destroy)

kvStore *leases_open(const Link *link, GError **error) {
    const FleetConfig *fleet = link->worker->config;
    g_autofree char *bucket = g_strconcat(fleet->name, "-leases", NULL);
    g_autoptr(kvStore) leases = NULL;
    natsStatus status = js_KeyValue(&leases, link->jetstream, bucket);
    if (status == NATS_NOT_FOUND) {
        kvConfig config;
        kvConfig_Init(&config);
        config.Bucket = bucket;
        config.TTL = fleet->lease_ms * NS_PER_MS;
        config.Replicas = (int)fleet->replicas;
        status = js_CreateKeyValue(&leases, link->jetstream, &config);
    }
    g_autoptr(kvStatus) found = NULL;
    if (!link_check(status, "open the leases", error) ||
        !link_check(kvStore_Status(&found, leases), "open the leases", error)) {
        return NULL;
    }
    if (kvStatus_TTL(found) != fleet->lease_ms * NS_PER_MS) {
        g_autofree char *length = duration_format(kvStatus_TTL(found) / NS_PER_MS);
        error_set(error, ERROR_INPUT,
                  "this fleet's leases last %s; give every worker that lease, or remove the NATS "
                  "bucket %s",
                  length, bucket);
        return NULL;
    }
    return link_check(kvStore_PutString(NULL, leases, "trial", link->worker->name), "take a lease",
                      error)
               ? g_steal_pointer(&leases)
               : NULL;
}

LeaseHolder lease_claim(kvStore *leases, const char *job, const char *worker, uint64_t *revision,
                        GError **error) {
    IdText key = link_token(job);
    uint64_t last = *revision;
    natsStatus status =
        last ? kvStore_UpdateString(revision, leases, key.digits, worker, last) : NATS_ERR;
    /* A failed comparison has no status of its own. It may be against a write of ours whose answer
     * was lost. */
    if (status == NATS_ERR) {
        g_autoptr(kvEntry) entry = NULL;
        status = kvStore_Get(&entry, leases, key.digits);
        if (entry && kvEntry_ValueLen(entry) > 0 &&
            !g_str_equal(kvEntry_ValueString(entry), worker)) {
            *revision = 0;
            return LEASE_THEIRS;
        }
        status = entry ? kvStore_UpdateString(revision, leases, key.digits, worker,
                                              kvEntry_Revision(entry))
                 : status == NATS_NOT_FOUND
                     ? kvStore_CreateString(revision, leases, key.digits, worker)
                     : status;
    }
    return link_check(status, "take a lease", error) ? LEASE_OURS : LEASE_UNKNOWN;
}

void lease_release(kvStore *leases, const char *job, uint64_t revision) {
    if (revision) {
        kvStore_Update(NULL, leases, link_token(job).digits, "", 0, revision);
    }
}
