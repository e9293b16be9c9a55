#include "engine/traces/span_batch.h"

#include "engine/traces/operation_name.h"

/* 2200. */
static const int64_t LATEST_NS = INT64_C(7258118400) * SECOND_NS;

/* The attributes that tell one deployment of a service from another, and their labels. */
static const struct {
    const char *key;
    const char *label;
} DEPLOYMENT[] = {
    {"service.version", "version"},
    {"k8s.pod.name", "pod"},
    {"k8s.node.name", "node"},
    {"host.name", "host"},
    {"hostname", "host"},
    {"cloud.region", "region"},
    {"cloud.availability_zone", "zone"},
};

SpanBatch *span_batch_new(void) {
    SpanBatch *batch = g_new(SpanBatch, 1);
    *batch = (SpanBatch){.spans = g_array_new(false, false, sizeof(Span)),
                         .origins = g_array_new(false, false, sizeof(BatchOrigin)),
                         .resources = g_array_new(false, true, sizeof(BatchResource)),
                         .attributes = g_array_new(false, false, sizeof(uint32_t)),
                         .texts = string_table_new(),
                         .spellings = string_table_new(),
                         .cleaned = g_array_new(false, false, sizeof(uint32_t))};
    return batch;
}

void span_batch_free(SpanBatch *batch) {
    if (batch) {
        g_array_unref(batch->spans);
        g_array_unref(batch->origins);
        g_array_unref(batch->resources);
        g_array_unref(batch->attributes);
        string_table_free(batch->texts);
        string_table_free(batch->spellings);
        g_array_unref(batch->cleaned);
        g_free(batch);
    }
}

void span_batch_truncate(SpanBatch *batch, size_t count) {
    g_array_set_size(batch->spans, (guint)count);
    g_array_set_size(batch->origins, (guint)count);
}

void span_batch_clear(SpanBatch *batch) {
    span_batch_truncate(batch, 0);
    g_array_set_size(batch->resources, 0);
    g_array_set_size(batch->attributes, 0);
    g_array_set_size(batch->cleaned, 0);
    string_table_clear(batch->texts);
    string_table_clear(batch->spellings);
    batch->rejected = batch->rejected_records = 0;
}

uint32_t span_batch_restart(SpanBatch *batch, uint32_t resource) {
    BatchResource kept = g_array_index(batch->resources, BatchResource, resource);
    g_autoptr(StringTable) old = batch->texts;
    batch->texts = string_table_new();
    span_batch_clear(batch);
    if (kept.service) {
        kept.service = string_table_add(batch->texts, string_table_text(old, kept.service - 1)) + 1;
    }
    for (uint32_t i = 0; i < kept.attribute_count; i++) {
        kept.attributes[i] =
            string_table_add(batch->texts, string_table_text(old, kept.attributes[i]));
    }
    g_array_append_val(batch->resources, kept);
    return 0;
}

uint32_t span_batch_add_resource(SpanBatch *batch) {
    g_array_set_size(batch->resources, batch->resources->len + 1);
    return batch->resources->len - 1;
}

static uint32_t attribute_add(SpanBatch *batch, Slice key, Slice value) {
    char text[2 * SPAN_NAME_BYTES + 1];
    char *end = span_text_write(key, text);
    *end++ = '\0';
    return string_table_add(batch->texts, (Slice){text, span_text_write(value, end)});
}

bool span_batch_describe_resource(SpanBatch *batch, uint32_t resource, Slice key, Slice value) {
    BatchResource *described = &g_array_index(batch->resources, BatchResource, resource);
    if (slice_equals(key, "service.name") && !slice_is_empty(value)) {
        char name[SPAN_NAME_BYTES];
        described->service =
            string_table_add(batch->texts, (Slice){name, span_text_write(value, name)}) + 1;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(DEPLOYMENT); i++) {
        if (slice_equals(key, DEPLOYMENT[i].key) && !slice_is_empty(value) &&
            described->attribute_count < SPAN_ATTRIBUTES) {
            described->attributes[described->attribute_count++] =
                attribute_add(batch, slice_of(DEPLOYMENT[i].label), value);
            return true;
        }
    }
    return slice_starts_with(key, "service.") || slice_starts_with(key, "process.") ||
           slice_starts_with(key, "host.") || slice_starts_with(key, "os.");
}

bool span_label_is_placement(Slice label) {
    for (size_t i = 0; i < G_N_ELEMENTS(DEPLOYMENT); i++) {
        if (slice_equals(label, DEPLOYMENT[i].label)) {
            return true;
        }
    }
    return false;
}

/* From "name\0address\0peer.service\0system". */
static uint32_t operation_clean(SpanBatch *batch, Slice spelling) {
    g_autofree char *name = operation_name_clean(slice_take_until(&spelling, '\0'));
    g_autofree char *address = span_text_clean(slice_take_until(&spelling, '\0'));
    g_autofree char *stated = span_text_clean(slice_take_until(&spelling, '\0'));
    g_autofree char *system = span_text_clean(spelling);
    g_autofree char *peer = *stated ? g_strdup(stated) : peer_name(address, system);
    g_autoptr(GString) text = g_string_new(*name ? name : "unnamed");
    g_string_append(g_string_append_c(text, '\0'), address);
    g_string_append(g_string_append_c(text, '\0'), peer);
    return string_table_add(batch->texts, (Slice){text->str, text->str + text->len});
}

static uint32_t operation_add(SpanBatch *batch, const DecodedSpan *decoded, SpanKind kind) {
    char text[4 * (SPAN_NAME_BYTES + 1)];
    char *end = operation_name_write(decoded, text);
    if (span_kind_sends(kind)) {
        *end++ = '\0';
        end = peer_address_write(decoded, end);
        *end++ = '\0';
        end = span_text_write(decoded->fields[SPAN_FIELD_PEER_SERVICE], end);
        *end++ = '\0';
        end = span_text_write(decoded->fields[SPAN_FIELD_SYSTEM], end);
    }
    uint32_t spelling = string_table_add(batch->spellings, (Slice){text, end});
    if (spelling == batch->cleaned->len) {
        uint32_t cleaned = operation_clean(batch, (Slice){text, end});
        g_array_append_val(batch->cleaned, cleaned);
    }
    return g_array_index(batch->cleaned, uint32_t, spelling);
}

bool span_batch_add(SpanBatch *batch, uint32_t resource, const DecodedSpan *decoded) {
    bool timed = EARLIEST_OTLP_NS <= decoded->start_ns && decoded->start_ns <= decoded->end_ns &&
                 decoded->end_ns < LATEST_NS;
    if (!(timed || decoded->is_fragment) || !decoded->id ||
        !(decoded->trace.high | decoded->trace.low)) {
        batch->rejected++;
        return false;
    }
    SpanKind kind = decoded_span_kind(decoded);
    Span span = {.trace = decoded->trace,
                 .id = decoded->id,
                 .parent = decoded->parent == decoded->id ? 0 : decoded->parent,
                 .operation = operation_add(batch, decoded, kind),
                 .kind = (uint8_t)kind,
                 .failed = decoded_span_failed(decoded),
                 .follows = decoded->follows};
    if (timed) {
        span.start_ns = decoded->start_ns;
        span.seconds = (float)((double)(decoded->end_ns - decoded->start_ns) / (double)SECOND_NS);
    }
    BatchOrigin origin = {resource, batch->attributes->len, 0};
    if (!span.parent || kind == SPAN_UNSPECIFIED || span_kind_receives(kind)) {
        for (; origin.attribute_count < decoded->attribute_count; origin.attribute_count++) {
            const DecodedAttribute *attribute = &decoded->attributes[origin.attribute_count];
            uint32_t number = attribute_add(batch, attribute->key, attribute->value);
            g_array_append_val(batch->attributes, number);
        }
    }
    g_array_append_val(batch->spans, span);
    g_array_append_val(batch->origins, origin);
    return true;
}
