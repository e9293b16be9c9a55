/* serve/fleet/fleet_message.h: what every message between workers looks like.
 *
 *     {"culprit_fleet": 1, "kind": "model", "worker": "db3-51c09a2e", "stamp": 0, "body": {}}
 *
 * A long one is gzipped. Unknown members are ignored, so a body can gain some within a version. */
#pragma once

#include "store/codec.h"

enum { MESSAGE_VERSION = 1 };

/* Its text is interned. */
typedef struct {
    const char *kind;
    const char *worker; /* that wrote it */
    TimeMs stamp;       /* orders the versions of a record; otherwise 0 */
} Envelope;

GBytes *fleet_message_write(const Envelope *envelope, Description *describe, const void *body);

/* Whether what that wrote is within the size that readers take. */
bool fleet_message_fits(GBytes *bytes);

/* Start with all zeros. */
typedef struct {
    Envelope envelope;
    JsonTree tree;
} FleetMessage;

void fleet_message_clear(FleetMessage *message);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FleetMessage, fleet_message_clear)

bool fleet_message_read(FleetMessage *message, const void *bytes, size_t size, GError **error);

/* On failure `body` is partly set, and can be freed. */
bool fleet_message_decode(const FleetMessage *message, Description *describe, void *body,
                          GError **error);

/* Whether fleet_message_read failed because a later version wrote the message. */
bool fleet_message_is_too_new(const GError *error);
