/* engine/traces/operation_name.h: what a span did and whom it called, without ids or secrets. */
#pragma once

#include "engine/traces/decoded_span.h"

/* Longer names are cut. */
enum { SPAN_NAME_BYTES = 200 };

/* Each writes at most SPAN_NAME_BYTES, and returns the end. They are quick, and hide nothing. */

/* The span's name. To a server's that is a bare HTTP method, its route or path is added. */
char *operation_name_write(const DecodedSpan *span, char *out);
/* A client's far end, as "host" or "host:port"; nothing if its attributes do not tell. */
char *peer_address_write(const DecodedSpan *span, char *out);
/* `text`, with spaces for control characters. */
char *span_text_write(Slice text, char *out);

/* Valid UTF-8, with secrets hidden. The caller frees what these return. */
char *span_text_clean(Slice text);
/* Likewise, and with <*> for numbers, hashes and UUIDs. */
char *operation_name_clean(Slice name);

/* The component to name for a peer that has no spans: "cart" for "cart.shop.svc:80", or the
 * `system` of a database that has only a numeric address. Empty if both are. */
char *peer_name(const char *address, const char *system);
