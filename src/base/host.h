/* base/host.h: what a host's name or address tells without a look-up. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* `host` has no port and no brackets. */
static inline bool host_is_loopback(const char *host) {
    return g_str_equal(host, "localhost") || g_str_equal(host, "::1") ||
           (g_str_has_prefix(host, "127.") && g_hostname_is_ip_address(host));
}
