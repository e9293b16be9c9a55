/* serve/api/listener.h: the socket that the server listens on. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define DEFAULT_LISTEN "127.0.0.1:9747"

/* Owns its members. */
typedef struct {
    int descriptor; /* -1 for none */
    bool is_loopback;
    char *url; /* with the port that it got */
} Listener;

/* `address` is HOST:PORT. A port alone, or :PORT, is on loopback, and port 0 is any that is free.
 * Without `has_token`, an address that is not loopback is refused before it is bound. Clear the
 * listener even after a failure. */
bool listener_open(Listener *listener, const char *address, bool has_token, GError **error);
void listener_clear(Listener *listener);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Listener, listener_clear)

/* Fails if it is not on loopback, and there is no token. */
bool listener_check_token(const Listener *listener, bool has_token, GError **error);
