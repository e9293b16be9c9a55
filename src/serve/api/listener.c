#include "serve/api/listener.h"

#include <errno.h>
#include <netdb.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"

typedef struct addrinfo AddressList;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AddressList, freeaddrinfo)

static AddressList *address_resolve(const char *address, GError **error) {
    g_auto(GStrv) parts =
        g_regex_split_simple("^(?:(?|\\[(.*)\\]|([^:]*)):)?(\\d+)\\z", address, G_REGEX_RAW, 0);
    g_autofree char *shown = text_excerpt(address, -1);
    if (g_strv_length(parts) < 3 ||
        !g_ascii_string_to_unsigned(parts[2], 10, 0, G_MAXUINT16, NULL, NULL)) {
        error_set(error, ERROR_INPUT,
                  "cannot listen on \"%s\": give HOST:PORT, such as " DEFAULT_LISTEN, shown);
        return NULL;
    }
    const char *host = *parts[1] && !g_str_equal(parts[1], "localhost") ? parts[1] : "127.0.0.1";
    AddressList *found = NULL;
    int status = getaddrinfo(host, parts[2], &(AddressList){.ai_socktype = SOCK_STREAM}, &found);
    if (status != 0) {
        error_set(error, ERROR_INPUT, "cannot listen on \"%s\": %s", shown, gai_strerror(status));
    }
    return found;
}

/* "127.0.0.1:80" or "[::1]:80". */
static char *address_format(const struct sockaddr *address, socklen_t size) {
    char host[NI_MAXHOST] = "";
    char port[NI_MAXSERV] = "";
    getnameinfo(address, size, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    return strchr(host, ':') ? g_strdup_printf("[%s]:%s", host, port)
                             : g_strdup_printf("%s:%s", host, port);
}

bool listener_check_token(const Listener *listener, bool has_token, GError **error) {
    return listener->is_loopback || has_token ||
           error_set(error, ERROR_INPUT,
                     "other machines could reach this address, so it needs a token: set "
                     "CULPRIT_TOKEN, or token_file under serve in the config");
}

bool listener_open(Listener *listener, const char *address, bool has_token, GError **error) {
    *listener = (Listener){.descriptor = -1};
    g_autoptr(AddressList) found = address_resolve(address, error);
    if (!found) {
        return false;
    }
    g_autofree char *wanted = address_format(found->ai_addr, found->ai_addrlen);
    listener->is_loopback = g_str_has_prefix(wanted, "127.") || g_str_has_prefix(wanted, "[::1]");
    if (!listener_check_token(listener, has_token, error)) {
        return false;
    }
    struct sockaddr_storage bound = {0};
    socklen_t size = sizeof bound;
    listener->descriptor = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener->descriptor < 0 ||
        setsockopt(listener->descriptor, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(listener->descriptor, found->ai_addr, found->ai_addrlen) != 0 ||
        listen(listener->descriptor, SOMAXCONN) != 0 ||
        getsockname(listener->descriptor, (struct sockaddr *)&bound, &size) != 0) {
        return error_set(error, ERROR_INPUT,
                         "cannot listen on %s: %s; give another address with --listen", wanted,
                         g_strerror(errno));
    }
    g_autofree char *got = address_format((struct sockaddr *)&bound, size);
    listener->url = g_strconcat("http://", got, NULL);
    return true;
}

void listener_clear(Listener *listener) {
    if (listener->descriptor >= 0) {
        close(listener->descriptor);
    }
    g_free(listener->url);
}
