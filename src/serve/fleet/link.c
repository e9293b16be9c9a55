#include "serve/fleet/link.h"

#include <xxhash.h>

#include "base/error.h"
#include "base/text.h"
#include "ingest/http/credentials.h"

enum { TRIES_PER_LEASE = 4, HEADER_ROOM = 512, FOR_EVER = -1 };
#define PARTING_MS 250
#define RECONNECT_PAUSE_MS 250
#define LEAST_CONNECT_TIMEOUT_MS (2 * SECOND_MS)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(natsOptions, natsOptions_Destroy)

bool link_check(natsStatus status, const char *action, GError **error) {
    if (status == NATS_OK) {
        return true;
    }
    /* The library's text is the better, but starts with its place in the source: "(conn.c:9): ". */
    natsStatus last = NATS_OK;
    const char *detail = nats_GetLastError(&last);
    const char *place_end = last == status && detail ? strstr(detail, "): ") : NULL;
    g_autofree char *reason =
        text_printable(place_end ? place_end + strlen("): ") : natsStatus_GetText(status), -1);
    const char *remedy =
        strstr(reason, "non-clustered")         ? "; set \"replicas: 1\" under fleet"
        : status == NATS_CONNECTION_AUTH_FAILED ? "; check the credentials under fleet"
        : status == NATS_SSL_ERROR              ? "; check ca_file and the host's name"
        : status == NATS_NO_RESPONDERS ? "; JetStream is off, or too few of its servers are up"
                                       : "";
    return error_set(error, ERROR_SYSTEM, "NATS: cannot %s: %s%s", action, reason, remedy);
}

TimeMs link_timeout(const FleetConfig *config) {
    return config->lease_ms / TRIES_PER_LEASE;
}

IdText link_token(const char *name) {
    return id_text(XXH3_64bits(name, strlen(name)));
}

static bool secrets_give(natsOptions *options, const FleetConfig *config, GError **error) {
    const Endpoint *access = &config->access;
    if (config->credentials_file) {
        g_autofree char *unused = NULL;
        g_autoptr(GError) failure = NULL;
        if (!g_file_get_contents(config->credentials_file, &unused, NULL, &failure)) {
            return error_set(error, ERROR_INPUT, "%s", failure->message);
        }
        natsOptions_SetUserCredentialsFromFiles(options, config->credentials_file, NULL);
    }
    if (access->token_env || access->token_file) {
        g_autofree char *token = secret_read(access->token_env, access->token_file, error);
        if (!token) {
            return false;
        }
        natsOptions_SetToken(options, token);
    }
    if (access->user) {
        g_autofree char *password = secret_read(access->password_env, access->password_file, error);
        if (!password) {
            return false;
        }
        natsOptions_SetUserInfo(options, access->user, password);
    }
    return true;
}

static bool certificates_give(natsOptions *options, const FleetConfig *config, GError **error) {
    const Endpoint *access = &config->access;
    bool secure = access->ca_file || access->cert_file;
    for (guint i = 0; i < config->urls->len; i++) {
        secure |= g_str_has_prefix(config->urls->pdata[i], "tls://");
    }
    if (secure) {
        natsOptions_SetSecure(options, true);
    }
    if (access->ca_file &&
        natsOptions_LoadCATrustedCertificates(options, access->ca_file) != NATS_OK) {
        return error_set(error, ERROR_INPUT, "%s is not a readable file of PEM certificates",
                         access->ca_file);
    }
    return !access->cert_file ||
           natsOptions_LoadCertificatesChain(options, access->cert_file, access->key_file) ==
               NATS_OK ||
           error_set(error, ERROR_INPUT, "%s and %s are not a readable PEM certificate and its key",
                     access->cert_file, access->key_file);
}

/* In place of the library's, which prints. The call that suffers reports it. */
static void error_ignore(natsConnection *connection G_GNUC_UNUSED,
                         natsSubscription *subscription G_GNUC_UNUSED,
                         natsStatus status G_GNUC_UNUSED, void *data G_GNUC_UNUSED) {
}

static natsOptions *options_new(const FleetConfig *config, GError **error) {
    g_autoptr(natsOptions) options = NULL;
    if (!link_check(natsOptions_Create(&options), "start", error)) {
        return NULL;
    }
    TimeMs timeout = link_timeout(config);
    natsOptions_SetServers(options, (const char **)config->urls->pdata, (int)config->urls->len);
    natsOptions_SetTimeout(options, MAX(timeout, LEAST_CONNECT_TIMEOUT_MS));
    natsOptions_SetWriteDeadline(options, config->lease_ms);
    natsOptions_SetPingInterval(options, timeout);
    natsOptions_SetMaxReconnect(options, FOR_EVER);
    natsOptions_SetReconnectWait(options, RECONNECT_PAUSE_MS);
    natsOptions_SetErrorHandler(options, error_ignore, NULL);
    if (!secrets_give(options, config, error) || !certificates_give(options, config, error)) {
        g_prefix_error(error, "fleet: ");
        return NULL;
    }
    return g_steal_pointer(&options);
}

bool link_check_config(const FleetConfig *config, GError **error) {
    g_autoptr(natsOptions) options = options_new(config, error);
    return options != NULL;
}

/* libnats 3.4 frees a subscription even while its reading thread hands it a message (nats.c issue
 * 637). That thread is past the message once it has read the answer to a flush. */
void link_unsubscribe(Link *link) {
    if (link->subscription) {
        natsSubscription_Unsubscribe(link->subscription);
        natsConnection_FlushTimeout(link->connection, PARTING_MS);
        g_clear_pointer(&link->subscription, natsSubscription_Destroy);
    }
}

void link_close(Link *link) {
    link_unsubscribe(link);
    g_clear_pointer(&link->jetstream, jsCtx_Destroy);
    g_clear_pointer(&link->connection, natsConnection_Destroy);
}

static bool link_connect(Link *link, GError **error) {
    g_autoptr(natsOptions) options = options_new(link->worker->config, error);
    jsOptions settings = {.Wait = link_timeout(link->worker->config)};
    return options &&
           link_check(natsOptions_SetName(options, link->worker->name), "start", error) &&
           link_check(natsConnection_Connect(&link->connection, options), "connect", error) &&
           link_check(natsConnection_JetStream(&link->jetstream, link->connection, &settings),
                      "start", error);
}

bool link_open(Link *link, GError **error) {
    if (!link->jetstream || natsConnection_IsClosed(link->connection)) {
        link_close(link);
        return link_connect(link, error);
    }
    return natsConnection_Status(link->connection) == NATS_CONN_STATUS_CONNECTED ||
           error_set(error, ERROR_SYSTEM, "NATS: the connection is lost");
}

bool link_listen(Link *link, const char *subject, GError **error) {
    return link_open(link, error) &&
           (link->subscription ||
            link_check(natsConnection_SubscribeSync(&link->subscription, link->connection, subject),
                       "subscribe", error));
}

natsMsg *link_next(const Link *link, TimeMs wait_ms) {
    natsMsg *message = NULL;
    natsSubscription_NextMsg(&message, link->subscription, wait_ms);
    if (message && natsMsg_IsNoResponders(message)) {
        g_clear_pointer(&message, natsMsg_Destroy);
    }
    return message;
}

bool link_read(const Link *link, natsMsg *message, const char *kind, Description *describe,
               void *body, const char **sender) {
    g_auto(FleetMessage) read = {0};
    g_autoptr(GError) error = NULL;
    if (!fleet_message_read(&read, natsMsg_GetData(message), (size_t)natsMsg_GetDataLength(message),
                            &error) ||
        !(g_str_equal(read.envelope.kind, kind) ||
          error_set(&error, ERROR_INPUT, "\"kind\" must be %s", kind)) ||
        !fleet_message_decode(&read, describe, body, &error)) {
        worker_drop(link->worker, natsMsg_GetSubject(message), error);
        return false;
    }
    if (sender) {
        *sender = read.envelope.worker;
    }
    return true;
}

size_t link_room(const Link *link) {
    int64_t most = natsConnection_GetMaxPayload(link->connection);
    return (size_t)MAX(most - HEADER_ROOM, 0);
}

bool link_check_size(const Link *link, GBytes *bytes, GError **error) {
    return g_bytes_get_size(bytes) <= link_room(link) ||
           error_set(error, ERROR_LIMIT,
                     "a message of %zu bytes is too large for NATS; raise its max_payload",
                     g_bytes_get_size(bytes));
}

bool link_send(const Link *link, const char *subject, const char *reply, GBytes *bytes,
               GError **error) {
    g_autoptr(GBytes) taken = bytes;
    g_autoptr(natsMsg) message = NULL;
    return link_check_size(link, bytes, error) &&
           link_check(natsMsg_Create(&message, subject, reply, g_bytes_get_data(taken, NULL),
                                     (int)g_bytes_get_size(taken)),
                      "send", error) &&
           link_check(natsConnection_PublishMsg(link->connection, message), "send", error);
}
