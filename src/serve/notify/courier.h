/* serve/notify/courier.h: takes one receiver's messages from the outbox to it, in order.
 *
 * A message leaves the outbox after it is delivered, so a crash between the two sends it twice. */
#pragma once

#include "config/serve_section.h"
#include "store/store.h"

/* Not thread-safe, but for courier_take_over. */
typedef struct Courier Courier;

/* Reads the receiver's secrets. `receiver` must outlive it, like `stop`: see HttpOptions. */
Courier *courier_new(const Receiver *receiver, const int *stop, GError **error);
void courier_free(Courier *courier);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Courier, courier_free)

typedef enum {
    DELIVERY_IDLE, /* there is no message */
    DELIVERY_SENT,
    DELIVERY_DROPPED, /* the receiver will never take this one */
    DELIVERY_FAILED,  /* it stays, to be tried again after the pause */
    DELIVERY_COUNT,
} Delivery;

/* Takes its receiver's messages out of a standby, and holds them in memory until they are sent. */
void courier_take_over(Courier *courier, Store *standby, TimeMs now);

/* Tries the oldest message. The last two outcomes set `error`. `store` is NULL if it cannot be
 * opened. A message that cannot be removed from it is remembered, and not sent again. */
Delivery courier_deliver(Courier *courier, Store *store, GError **error);

/* After a failure: a second, doubled each time up to a minute, or what the receiver asked for. */
TimeMs courier_pause(const Courier *courier);
