/* ingest/otlp/otlp_values.h: the parts of OTLP's JSON that spans, logs and metrics share. */
#pragma once

#include "engine/traces/decoded_span.h"
#include "ingest/otlp/json_cursor.h"

/* An enum's number, also as 2.0, which is how data frames write it back; -1 for a name. */
static inline int otlp_enum(Slice text) {
    Slice digits = slice_take_all(&text, G_ASCII_DIGIT);
    bool is_whole = slice_is_empty(text) || slice_equals(text, ".0");
    return is_whole && !slice_is_empty(digits) && slice_length(digits) <= 2 ? slice_number(digits)
                                                                            : -1;
}

/* An AnyValue as text; empty for an array or a map. */
static inline Slice otlp_value(JsonCursor *json) {
    Slice value = {0};
    Slice key;
    for (bool open = json_enter(json, '{'); open && json_next_member(json, &key);) {
        Slice text = json_text(json);
        value = slice_is_empty(text) ? value : text;
    }
    return value;
}

/* One KeyValue. These make up most of a file, and nearly all are written in one way. */
static inline DecodedAttribute otlp_attribute(JsonCursor *json) {
    DecodedAttribute attribute = {0};
    bool open = json_take(json, "{\"key\":\"");
    if (open) {
        attribute.key = json_rest_of_string(json);
        if (json_take(json, ",\"value\":{\"stringValue\":\"")) {
            attribute.value = json_rest_of_string(json);
            if (json_take(json, "}}")) {
                return attribute;
            }
            for (Slice key; json_next_member(json, &key);) {
                json_skip(json);
            }
        }
    }
    Slice key;
    for (open = open || json_enter(json, '{'); open && json_next_member(json, &key);) {
        if (slice_equals(key, "value")) {
            attribute.value = otlp_value(json);
        } else if (slice_equals(key, "key")) {
            attribute.key = json_text(json);
        } else {
            json_skip(json);
        }
    }
    return attribute;
}

/* Steps to the value of an object's next member of that name, skipping the others. */
static inline bool json_find_member(JsonCursor *json, const char *name) {
    for (Slice key; json_next_member(json, &key);) {
        if (slice_equals(key, name)) {
            return true;
        }
        json_skip(json);
    }
    return false;
}
