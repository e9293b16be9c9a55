#include "ingest/otlp/otlp_attributes.h"

/* The SDKs' default limit, twice over. */
enum { MOST_ATTRIBUTES = 256 };

OtlpAttributes *otlp_attributes_new(void) {
    return g_ptr_array_new_with_free_func(g_free);
}

char *otlp_text_copy(Slice text) {
    return slice_is_empty(text) ? g_strdup("")
                                : g_utf8_make_valid(text.at, (gssize)slice_length(text));
}

void otlp_attributes_add(OtlpAttributes *attributes, Slice key, Slice value) {
    if (!slice_is_empty(key) && !slice_is_empty(value) && attributes->len < 2 * MOST_ATTRIBUTES) {
        g_ptr_array_add(attributes, otlp_text_copy(key));
        g_ptr_array_add(attributes, g_strstrip(otlp_text_copy(value)));
    }
}

const char *otlp_attributes_find(const OtlpAttributes *attributes, const char *const *keys) {
    for (; *keys; keys++) {
        for (guint i = 0; i < attributes->len; i += 2) {
            if (g_str_equal(attributes->pdata[i], *keys)) {
                return attributes->pdata[i + 1];
            }
        }
    }
    return NULL;
}
