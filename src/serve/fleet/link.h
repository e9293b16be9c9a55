/* serve/fleet/link.h: one thread's connection to NATS.
 *
 * libnats moves to another server by itself, and keeps the subscriptions. A link is only opened
 * again, with its secrets read afresh, after the library gave up, as on a refused password. */
#pragma once

#include <nats/nats.h>

#include "base/id.h"
#include "serve/fleet/fleet_message.h"
#include "serve/fleet/worker.h"

/* JetStream takes lengths of time in nanoseconds. */
#define NS_PER_MS INT64_C(1000000)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(natsMsg, natsMsg_Destroy)

/* Not thread-safe. Start with only the worker. */
typedef struct {
    FleetWorker *worker;
    natsConnection *connection; /* these are NULL until it is open */
    jsCtx *jetstream;
    natsSubscription *subscription; /* see link_listen */
} Link;

void link_unsubscribe(Link *link);
void link_close(Link *link);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Link, link_close)

/* Whether the secrets and certificates can be read. Connects to nothing. */
bool link_check_config(const FleetConfig *config, GError **error);

/* Connects if need be. True while a server is connected. */
bool link_open(Link *link, GError **error);

/* The same, and subscribes unless it has. */
bool link_listen(Link *link, const char *subject, GError **error);

/* The next message of the subscription within `wait_ms`; or NULL. */
natsMsg *link_next(const Link *link, TimeMs wait_ms);

/* Reads a message of one kind, and gives its sender if asked. Any other is counted and dropped. */
bool link_read(const Link *link, natsMsg *message, const char *kind, Description *describe,
               void *body, const char **sender);

/* Takes `bytes`. Nothing says whether it arrives. `reply` may be NULL. */
bool link_send(const Link *link, const char *subject, const char *reply, GBytes *bytes,
               GError **error);

/* The most bytes that the server takes in one message; and whether these fit. */
size_t link_room(const Link *link);
bool link_check_size(const Link *link, GBytes *bytes, GError **error);

/* Whether `status` is a success. Otherwise the error says "NATS: cannot `action`: why". */
bool link_check(natsStatus status, const char *action, GError **error);

/* How long an answer from a server is waited for: several tries fit into a lease. */
TimeMs link_timeout(const FleetConfig *config);

/* Any name as one token of a subject or a key. */
IdText link_token(const char *name);
