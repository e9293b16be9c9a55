/* serve/fleet/message_parts.h: a message that is too large for NATS, as several.
 *
 * A part has a stretch of its bytes, and the header `Culprit-Part: ID OFFSET TOTAL`. NATS keeps one
 * sender's order, but may lose a part. Then the message is lost, as a whole one might be. */
#pragma once

#include "serve/fleet/link.h"

/* Whole if it fits. Nothing says whether it arrives. */
bool message_parts_send(const Link *link, const char *subject, GBytes *bytes, GError **error);

/* The messages that have begun to arrive. Not thread-safe. */
typedef GHashTable MessageParts;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MessageParts, g_hash_table_unref)

MessageParts *message_parts_new(void);

/* Takes `message`. Returns it if it is no part, the whole if it is the last, and else NULL. */
natsMsg *message_parts_join(MessageParts *parts, natsMsg *message);
