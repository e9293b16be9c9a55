#include "ingest/http/credentials.h"

#include <errno.h>
#include <unistd.h>

#include "base/error.h"
#include "base/input_stream.h"
#include "base/limits.h"

/* A shorter one would match ordinary words, and masking those would spell it out. */
enum { SHORTEST_MASKED = 4 };

static bool check_is_one_line(const char *text, const char *what, GError **error) {
    for (const char *at = text; *at; at++) {
        if (g_ascii_iscntrl(*at)) {
            return error_set(error, ERROR_INPUT, "%s must be one line of plain text", what);
        }
    }
    return *text || error_set(error, ERROR_INPUT, "%s is empty or not set", what);
}

char *secret_read(const char *variable, const char *file, GError **error) {
    const char *name = variable;
    size_t size = 0;
    g_autofree char *secret = variable
                                  ? g_strdup(g_getenv(variable) ? g_getenv(variable) : "")
                                  : input_read_whole(file, LIMIT_SECRET_BYTES, &name, &size, error);
    if (!secret) {
        return NULL;
    }
    for (size = strlen(secret); size > 0 && strchr("\r\n", secret[size - 1]); size--) {
        secret[size - 1] = '\0';
    }
    return check_is_one_line(secret, name, error) ? g_steal_pointer(&secret) : NULL;
}

static bool add_token(Credentials *credentials, const Endpoint *endpoint, GError **error) {
    g_autofree char *text = secret_read(endpoint->token_env, endpoint->token_file, error);
    if (!text) {
        return false;
    }
    g_strstrip(text);
    const char *token = text + (g_str_has_prefix(text, "Bearer ") ? strlen("Bearer ") : 0);
    g_ptr_array_add(credentials->headers, g_strconcat("Authorization: Bearer ", token, NULL));
    g_ptr_array_add(credentials->secrets, g_strdup(token));
    return true;
}

static bool add_password(Credentials *credentials, const Endpoint *endpoint, GError **error) {
    char *password = secret_read(endpoint->password_env, endpoint->password_file, error);
    if (!password) {
        return false;
    }
    g_autofree char *pair = g_strjoin(":", endpoint->user, password, NULL);
    char *encoded = g_base64_encode((const guchar *)pair, strlen(pair));
    g_ptr_array_add(credentials->headers, g_strconcat("Authorization: Basic ", encoded, NULL));
    g_ptr_array_add(credentials->secrets, encoded);
    g_ptr_array_add(credentials->secrets, password);
    return true;
}

static bool add_tenant(Credentials *credentials, const Endpoint *endpoint, GError **error) {
    const char *name = endpoint->tenant_header ? endpoint->tenant_header : "X-Scope-OrgID";
    char *header = g_strjoin(": ", name, endpoint->tenant, NULL);
    g_ptr_array_add(credentials->headers, header);
    return check_is_one_line(header, "the tenant", error);
}

static bool check_is_readable(const char *path, GError **error) {
    return !path || access(path, R_OK) == 0 ||
           error_set(error, ERROR_INPUT, "cannot read %s: %s", path, g_strerror(errno));
}

bool credentials_read(Credentials *credentials, const Endpoint *endpoint, GError **error) {
    *credentials = (Credentials){g_ptr_array_new_with_free_func(g_free),
                                 g_ptr_array_new_with_free_func(g_free)};
    bool has_token = endpoint->token_env || endpoint->token_file;
    bool has_password = endpoint->password_env || endpoint->password_file;
    if (has_token && has_password) {
        return error_set(error, ERROR_INPUT, "both a token and a password are given; keep one");
    }
    if (has_password != (endpoint->user != NULL)) {
        return error_set(error, ERROR_INPUT,
                         "basic authentication needs both a user and a password");
    }
    return (!has_token || add_token(credentials, endpoint, error)) &&
           (!has_password || add_password(credentials, endpoint, error)) &&
           (!endpoint->tenant || add_tenant(credentials, endpoint, error)) &&
           check_is_readable(endpoint->ca_file, error) &&
           check_is_readable(endpoint->cert_file, error) &&
           check_is_readable(endpoint->key_file, error);
}

void credentials_clear(Credentials *credentials) {
    g_clear_pointer(&credentials->headers, g_ptr_array_unref);
    g_clear_pointer(&credentials->secrets, g_ptr_array_unref);
}

void credentials_mask(const Credentials *credentials, GString *text) {
    for (guint i = 0; i < credentials->secrets->len; i++) {
        const char *secret = credentials->secrets->pdata[i];
        if (strlen(secret) >= SHORTEST_MASKED) {
            g_string_replace(text, secret, "<secret>", 0);
        }
    }
}
