/* ingest/http/credentials.h: an endpoint's secrets, read from their files and variables. */
#pragma once

#include "config/endpoint.h"

/* One line, from the environment's `variable` or, if that is NULL, from `file`. The caller frees
 * it. */
char *secret_read(const char *variable, const char *file, GError **error);

typedef struct {
    GPtrArray *headers; /* "Authorization: ...", and the tenant's */
    GPtrArray *secrets; /* each, in every form that is sent */
} Credentials;

/* Also checks that the certificates can be read. Clear `credentials` even after a failure. */
bool credentials_read(Credentials *credentials, const Endpoint *endpoint, GError **error);
void credentials_clear(Credentials *credentials);

/* Replaces each secret in `text`. */
void credentials_mask(const Credentials *credentials, GString *text);
