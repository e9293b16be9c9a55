/* ingest/otlp/otlp_attributes.h: the attributes of a resource, a data point or a log record. */
#pragma once

#include "base/slice.h"

/* Keys and values by turns, which it owns, in valid UTF-8. */
typedef GPtrArray OtlpAttributes;

OtlpAttributes *otlp_attributes_new(void);

/* One without a key or a value is left out. */
void otlp_attributes_add(OtlpAttributes *attributes, Slice key, Slice value);

/* The value of the first of `keys`, a NULL-terminated list, that is there; or NULL. */
const char *otlp_attributes_find(const OtlpAttributes *attributes, const char *const *keys);

/* Valid UTF-8. The caller frees it. */
char *otlp_text_copy(Slice text);
