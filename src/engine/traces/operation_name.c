#include "engine/traces/operation_name.h"

#include "engine/logs/mask.h"
#include "engine/logs/request.h"
#include "engine/logs/secrets.h"

enum { HASH_DIGITS = 8, ID_DIGITS = 3, METHOD_BYTES = 12, PORT_BYTES = 5 };

G_STATIC_ASSERT((int)REQUEST_DESCRIPTION_BYTES <= (int)SPAN_NAME_BYTES);

static char *write_part(Slice text, char *out, size_t room) {
    size_t length = MIN(slice_length(text), room);
    for (size_t i = 0; i < length; i++) {
        out[i] = (guchar)text.at[i] < ' ' ? ' ' : text.at[i];
    }
    return out + length;
}

char *span_text_write(Slice text, char *out) {
    return write_part(text, out, SPAN_NAME_BYTES);
}

/* Leaves the path in `url`, and returns the host and port, without a user or password. */
static Slice url_take_authority(Slice *url) {
    Slice rest = {slice_find(*url, ':'), url->end};
    if (slice_is_empty(rest) || !slice_take(&rest, "://")) {
        return (Slice){0};
    }
    Slice authority = {rest.at, rest.at};
    for (; authority.end < rest.end && *authority.end != '/' && *authority.end != '?';
         authority.end++) {
        authority.at = *authority.end == '@' ? authority.end + 1 : authority.at;
    }
    url->at = authority.end;
    return authority;
}

char *operation_name_write(const DecodedSpan *span, char *out) {
    Slice method = span->fields[SPAN_FIELD_HTTP_METHOD];
    Slice name = span->name;
    if (!slice_is_empty(name) && !slice_take(&name, "HTTP ")) {
        slice_take(&name, "http ");
    }
    bool is_bare = span->kind != SPAN_CLIENT && !slice_is_empty(method) &&
                   slice_length(method) <= METHOD_BYTES &&
                   slice_length(name) == slice_length(method) &&
                   g_ascii_strncasecmp(name.at, method.at, slice_length(name)) == 0;
    if (is_bare && !slice_is_empty(span->fields[SPAN_FIELD_ROUTE])) {
        out = span_text_write(method, out);
        *out++ = ' ';
        return write_part(span->fields[SPAN_FIELD_ROUTE], out, SPAN_NAME_BYTES - METHOD_BYTES - 1);
    }
    Slice path = span->fields[SPAN_FIELD_PATH];
    if (is_bare && slice_is_empty(path)) {
        path = span->fields[SPAN_FIELD_URL];
        url_take_authority(&path);
    }
    if (is_bare && !slice_is_empty(path)) {
        return out + request_describe(&(Request){.method = method, .path = path}, false, out);
    }
    return span_text_write(span->name, out);
}

char *peer_address_write(const DecodedSpan *span, char *out) {
    Slice host = span->fields[SPAN_FIELD_HOST];
    if (slice_is_empty(host)) {
        Slice url = span->fields[SPAN_FIELD_URL];
        Slice authority = url_take_authority(&url);
        if (!slice_is_empty(authority)) {
            return span_text_write(authority, out);
        }
        host = span->fields[SPAN_FIELD_ADDRESS];
    }
    out = write_part(host, out, SPAN_NAME_BYTES - PORT_BYTES - 1);
    if (!slice_is_empty(host) && !slice_is_empty(span->fields[SPAN_FIELD_PORT])) {
        *out++ = ':';
        out = write_part(span->fields[SPAN_FIELD_PORT], out, PORT_BYTES);
    }
    return out;
}

char *span_text_clean(Slice text) {
    if (slice_is_empty(text)) {
        return g_strdup("");
    }
    g_autofree char *masked = secrets_mask(text, SECRET_MASK);
    return g_strstrip(masked ? g_utf8_make_valid(masked, -1)
                             : g_utf8_make_valid(text.at, (gssize)slice_length(text)));
}

/* "v2", "ec2" and "base64" are words. */
static bool is_id(Slice word) {
    size_t digits = 0;
    for (const char *at = word.at; at < word.end; at++) {
        digits += g_ascii_isdigit(*at);
    }
    return digits == slice_length(word) || digits >= ID_DIGITS ||
           (slice_length(word) >= HASH_DIGITS && slice_is_all(word, G_ASCII_XDIGIT));
}

/* The rest of a UUID, a date or an address. */
static void skip_rest_of_id(Slice *rest) {
    while (slice_peek(*rest, 0) == '-' || slice_peek(*rest, 0) == '.') {
        Slice after = {rest->at + 1, rest->end};
        Slice word = slice_take_all(&after, G_ASCII_ALNUM);
        bool of_uuid = slice_length(word) == 4 && *rest->at == '-';
        if (slice_is_empty(word) ||
            !(is_id(word) || (of_uuid && slice_is_all(word, G_ASCII_XDIGIT)))) {
            return;
        }
        *rest = after;
    }
}

char *operation_name_clean(Slice name) {
    g_autofree char *text = span_text_clean(name);
    char *query = strchr(text, '?');
    if (query && memchr(text, '/', (size_t)(query - text)) && g_ascii_isalnum(query[1])) {
        *query = '\0';
    }
    GString *clean = g_string_new(NULL);
    for (Slice rest = slice_of(text); !slice_is_empty(rest);) {
        Slice word = slice_take_all(&rest, G_ASCII_ALNUM);
        if (slice_is_empty(word)) {
            g_string_append_c(clean, *rest.at++);
        } else if (is_id(word)) {
            g_string_append(clean, MASK);
            skip_rest_of_id(&rest);
        } else {
            g_string_append_len(clean, word.at, (gssize)slice_length(word));
        }
    }
    return g_string_free(clean, false);
}

char *peer_name(const char *address, const char *system) {
    const char *port = strrchr(address, ':');
    g_autofree char *host = port ? g_strndup(address, (size_t)(port - address)) : g_strdup(address);
    if (!*host || strchr(host, ':') || *host == '/' || g_hostname_is_ip_address(host) ||
        g_str_equal(host, "localhost")) {
        return g_strdup(*system ? system : address);
    }
    if (g_str_has_suffix(host, ".svc") || strstr(host, ".svc.")) {
        host[strcspn(host, ".")] = '\0';
    }
    return g_steal_pointer(&host);
}
