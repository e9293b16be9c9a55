/* serve/api/api_server.h: the routes over HTTP, with a thread per connection. */
#pragma once

#include "base/limits.h"
#include "serve/fleet/fleet.h"

#define API_MOST_BODY_BYTES (4 * MEBIBYTE)
#define API_MOST_PUSHED_BYTES (256 * MEBIBYTE) /* in all the bodies that are arriving */
enum {
    API_MOST_CONNECTIONS = 64,
    API_MOST_SENDERS = 448, /* more of them, if it receives */
    API_MOST_DIAGNOSES = 2, /* at once */
    /* Of other reads, of writes, and of pushes. The rest wait, so that a crowd cannot starve the
       watcher. */
    API_MOST_AT_WORK = 2,
    API_IDLE_SECONDS = 15,
};

typedef struct ApiServer ApiServer;

/* Borrows `fleet`, and the socket `descriptor`, which listens. `token` may be NULL. */
ApiServer *api_server_start(Fleet *fleet, int descriptor, const char *token, GError **error);

/* Waits for the requests that are being answered. */
void api_server_free(ApiServer *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ApiServer, api_server_free)

void api_server_set_token(ApiServer *server, const char *token);
