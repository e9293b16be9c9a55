/* The fields' numbers are those of opentelemetry-proto. Fields may come in any order, so a resource
 * is looked for before its items, and a metric's description before its points. Nothing here
 * recurses. */
#include "ingest/otlp/otlp_protobuf.h"

#include <math.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/protobuf.h"
#include "ingest/otlp/otlp_logs.h"
#include "ingest/otlp/otlp_metrics.h"

#define BYTES(number) PROTO_TAG(number, PROTO_BYTES)
#define VARINT(number) PROTO_TAG(number, PROTO_VARINT)
#define FIXED64(number) PROTO_TAG(number, PROTO_FIXED64)

enum { STATUS_ERROR = 2, TEMPORALITY_DELTA = 1, FLAG_NO_VALUE = 1 };

typedef struct {
    const SpanSink *sink;
    uint32_t span_resource;
    OtlpAttributes *resource;
    GStringChunk *numbers; /* as text, until the item's end */
    size_t weight;         /* of what has been decoded: see weight_add */
    bool is_broken;
} Decoder;

/* A few bytes can stand for many samples, each with a long name. So what is made is counted, in
 * bytes, and not what is read. */
static void weight_add(Decoder *decoder, size_t bytes) {
    decoder->weight += bytes;
    decoder->is_broken |= decoder->weight > LIMIT_DECODED_BYTES;
}

static Slice slice_in(const ProtoField *field) {
    return (Slice){(const char *)field->bytes, (const char *)field->bytes + field->value};
}

/* Steps to the next field with that number, and opens it. */
static bool message_next(ProtoReader *reader, unsigned number, ProtoReader *message) {
    for (ProtoField field; proto_next(reader, &field);) {
        if (field.tag == BYTES(number)) {
            *message = proto_open(reader, &field);
            return true;
        }
    }
    return false;
}

/* An AnyValue as JSON would have it; empty for an array, a map or bytes. */
static Slice value_read(Decoder *decoder, ProtoReader reader) {
    Slice value = {0};
    char digits[G_ASCII_DTOSTR_BUF_SIZE] = "";
    for (ProtoField field; proto_next(&reader, &field);) {
        if (field.tag == BYTES(1)) {
            value = slice_in(&field);
        } else if (field.tag == VARINT(2)) {
            value = slice_of(field.value ? "true" : "false");
        } else if (field.tag == VARINT(3)) {
            g_snprintf(digits, sizeof digits, "%" G_GINT64_FORMAT, (int64_t)field.value);
        } else if (field.tag == FIXED64(4)) {
            g_ascii_formatd(digits, sizeof digits, "%.15g", proto_double(field.value));
        }
    }
    return *digits ? slice_of(g_string_chunk_insert(decoder->numbers, digits)) : value;
}

static DecodedAttribute attribute_read(Decoder *decoder, ProtoReader reader) {
    DecodedAttribute attribute = {0};
    for (ProtoField field; proto_next(&reader, &field);) {
        if (field.tag == BYTES(1)) {
            attribute.key = slice_in(&field);
        } else if (field.tag == BYTES(2)) {
            attribute.value = value_read(decoder, proto_open(&reader, &field));
        }
    }
    return attribute;
}

static void attribute_add(Decoder *decoder, ProtoReader reader, OtlpAttributes *attributes) {
    DecodedAttribute attribute = attribute_read(decoder, reader);
    otlp_attributes_add(attributes, attribute.key, attribute.value);
}

/* Zero unless it has 8 or 16 bytes. */
static TraceId id_of(const ProtoField *field) {
    TraceId id = {0};
    for (size_t i = 0; (field->value == 8 || field->value == 16) && i < field->value; i++) {
        id = (TraceId){id.high << 8 | id.low >> 56, id.low << 8 | field->bytes[i]};
    }
    return id;
}

static int64_t time_of(const ProtoField *field) {
    return field->value <= INT64_MAX ? (int64_t)field->value : -1;
}

static bool status_is_error(ProtoReader reader) {
    bool failed = false;
    for (ProtoField field; proto_next(&reader, &field);) {
        failed = field.tag == VARINT(3) ? field.value == STATUS_ERROR : failed;
    }
    return failed;
}

static void span_read(Decoder *decoder, ProtoReader reader) {
    DecodedSpan span;
    decoded_span_reset(&span);
    for (ProtoField field; proto_next(&reader, &field);) {
        if (field.tag == BYTES(1)) {
            span.trace = id_of(&field);
        } else if (field.tag == BYTES(2) || field.tag == BYTES(4)) {
            *(field.tag == BYTES(2) ? &span.id : &span.parent) = id_of(&field).low;
        } else if (field.tag == BYTES(5)) {
            span.name = slice_in(&field);
        } else if (field.tag == VARINT(6) && field.value < SPAN_KIND_COUNT) {
            span.kind = (SpanKind)field.value;
        } else if (field.tag == FIXED64(7) || field.tag == FIXED64(8)) {
            *(field.tag == FIXED64(7) ? &span.start_ns : &span.end_ns) = time_of(&field);
        } else if (field.tag == BYTES(9)) {
            DecodedAttribute attribute = attribute_read(decoder, proto_open(&reader, &field));
            decoded_span_attribute(&span, attribute.key, attribute.value);
        } else if (field.tag == BYTES(15)) {
            span.failed = status_is_error(proto_open(&reader, &field));
        }
    }
    if (!decoder->is_broken &&
        span_batch_add(decoder->sink->batch, decoder->span_resource, &span)) {
        weight_add(decoder, 2 * sizeof(Span));
    }
}

static void text_replace(char **text, Slice value) {
    g_free(*text);
    *text = otlp_text_copy(value);
}

static void body_read(Decoder *decoder, ProtoReader reader, OtlpLogRecord *record) {
    text_replace(&record->body, value_read(decoder, reader));
    for (ProtoReader map, pair; message_next(&reader, 6, &map);) {
        while (message_next(&map, 1, &pair)) {
            attribute_add(decoder, pair, record->attributes);
        }
    }
}

static void record_read(Decoder *decoder, ProtoReader reader) {
    g_autoptr(OtlpLogRecord) record = otlp_log_record_new();
    for (ProtoField field; proto_next(&reader, &field);) {
        if (field.tag == FIXED64(1) || field.tag == FIXED64(11)) {
            *(field.tag == FIXED64(1) ? &record->time_ns : &record->observed_ns) = time_of(&field);
        } else if (field.tag == VARINT(2)) {
            record->severity = time_of(&field);
        } else if (field.tag == BYTES(3)) {
            text_replace(&record->severity_text, slice_in(&field));
        } else if (field.tag == BYTES(5)) {
            body_read(decoder, proto_open(&reader, &field), record);
        } else if (field.tag == BYTES(6)) {
            attribute_add(decoder, proto_open(&reader, &field), record->attributes);
        } else if (field.tag == BYTES(9)) {
            record->trace = id_of(&field);
        }
    }
    const SpanSink *sink = decoder->sink;
    size_t before = sink->log_lines->len;
    sink->batch->rejected_records += !otlp_log_append(sink->log_lines, decoder->resource, record);
    weight_add(decoder, sink->log_lines->len - before);
}

typedef enum { NUMBERS_VARINT, NUMBERS_FIXED, NUMBERS_DOUBLE } NumberForm;

/* One number of a repeated field, or all if they are packed. More than any histogram may have are
 * dropped, which makes it invalid. */
static void numbers_read(const ProtoReader *outer, const ProtoField *field, NumberForm form,
                         GArray *numbers) {
    bool is_packed = (field->tag & 7) == PROTO_BYTES;
    ProtoReader packed = is_packed ? proto_open(outer, field) : (ProtoReader){0};
    for (bool more = !is_packed || proto_has_more(&packed); more;
         more = is_packed && proto_has_more(&packed)) {
        uint64_t bits = !is_packed               ? field->value
                        : form == NUMBERS_VARINT ? proto_varint(&packed)
                                                 : proto_fixed(&packed, sizeof bits);
        double number = form == NUMBERS_DOUBLE ? proto_double(bits) : (double)bits;
        g_array_append_vals(numbers, &number, numbers->len <= 16 * LIMIT_BUCKETS);
    }
}

static int integer_of(const ProtoField *field) {
    return (int)proto_signed((uint32_t)field->value);
}

static void positive_buckets_read(ProtoReader reader, OtlpPoint *point) {
    for (ProtoField field; proto_next(&reader, &field);) {
        if (field.tag == VARINT(1)) {
            point->offset = integer_of(&field);
        } else if (field.tag == BYTES(2) || field.tag == VARINT(2)) {
            numbers_read(&reader, &field, NUMBERS_VARINT, point->counts);
        }
    }
}

static void quantile_read(ProtoReader reader, OtlpPoint *point) {
    double pair[2] = {0};
    for (ProtoField field; proto_next(&reader, &field);) {
        if (field.tag == FIXED64(1) || field.tag == FIXED64(2)) {
            pair[field.tag == FIXED64(2)] = proto_double(field.value);
        }
    }
    g_array_append_val(point->bounds, pair[0]);
    g_array_append_val(point->counts, pair[1]);
}

static double finite_of(const ProtoField *field) {
    return isfinite(proto_double(field->value)) ? proto_double(field->value) : NAN;
}

/* The fields from 4 on, in which the kinds of point differ. */
static void measure_read(const ProtoReader *reader, const ProtoField *field, OtlpMetricType type,
                         OtlpPoint *point) {
    if (type == OTLP_GAUGE || type == OTLP_SUM) {
        point->value = field->tag == FIXED64(4)   ? finite_of(field)
                       : field->tag == FIXED64(6) ? (double)(int64_t)field->value
                                                  : point->value;
    } else if (field->tag == FIXED64(4)) {
        point->count = (double)field->value;
    } else if (field->tag == FIXED64(5)) {
        point->sum = finite_of(field);
    } else if (type == OTLP_HISTOGRAM && (field->tag == BYTES(6) || field->tag == FIXED64(6))) {
        numbers_read(reader, field, NUMBERS_FIXED, point->counts);
    } else if (type == OTLP_HISTOGRAM && (field->tag == BYTES(7) || field->tag == FIXED64(7))) {
        numbers_read(reader, field, NUMBERS_DOUBLE, point->bounds);
    } else if (type == OTLP_EXPONENTIAL_HISTOGRAM && field->tag == VARINT(6)) {
        point->scale = integer_of(field);
    } else if (type == OTLP_EXPONENTIAL_HISTOGRAM && field->tag == BYTES(8)) {
        positive_buckets_read(proto_open(reader, field), point);
    } else if (type == OTLP_SUMMARY && field->tag == BYTES(6)) {
        quantile_read(proto_open(reader, field), point);
    }
}

/* Per OtlpMetricType: its field in a Metric, and two in each of its points. */
static const struct {
    unsigned data;
    unsigned attributes;
    unsigned flags;
} METRIC_FIELDS[] = {[OTLP_GAUGE] = {5, 7, 8},
                     [OTLP_SUM] = {7, 7, 8},
                     [OTLP_HISTOGRAM] = {9, 9, 10},
                     [OTLP_EXPONENTIAL_HISTOGRAM] = {10, 1, 10},
                     [OTLP_SUMMARY] = {11, 7, 8}};

static void point_read(Decoder *decoder, ProtoReader reader, OtlpMetric *metric) {
    OtlpPoint *point = otlp_metric_add_point(metric);
    for (ProtoField field; proto_next(&reader, &field);) {
        if (field.tag == BYTES(METRIC_FIELDS[metric->type].attributes)) {
            attribute_add(decoder, proto_open(&reader, &field), point->attributes);
        } else if (field.tag == FIXED64(2) || field.tag == FIXED64(3)) {
            *(field.tag == FIXED64(2) ? &point->start_ns : &point->time_ns) = time_of(&field);
        } else if (field.tag == VARINT(METRIC_FIELDS[metric->type].flags)) {
            point->has_no_value = field.value & FLAG_NO_VALUE;
        } else {
            measure_read(&reader, &field, metric->type, point);
        }
    }
    OtlpSamples *samples = decoder->sink->samples;
    size_t before = samples->bytes;
    decoder->sink->batch->rejected_records += otlp_samples_add(samples, decoder->resource, metric);
    weight_add(decoder,
               samples->bytes - before + (decoder->resource->len + 1) * sizeof(OtlpSample));
    g_ptr_array_set_size(metric->points, 0);
}

static void metric_read(Decoder *decoder, ProtoReader reader) {
    g_autoptr(OtlpMetric) metric = otlp_metric_new();
    ProtoReader data = proto_reader(NULL, 0, reader.is_broken);
    for (ProtoField field; proto_next(&reader, &field);) {
        if (field.tag == BYTES(1) || field.tag == BYTES(3)) {
            text_replace(field.tag == BYTES(1) ? &metric->name : &metric->unit, slice_in(&field));
        }
        for (OtlpMetricType type = 0; type < G_N_ELEMENTS(METRIC_FIELDS); type++) {
            if (field.tag == BYTES(METRIC_FIELDS[type].data)) {
                metric->type = type;
                data = proto_open(&reader, &field);
            }
        }
    }
    reader = data;
    for (ProtoField field; proto_next(&reader, &field);) {
        metric->is_delta =
            field.tag == VARINT(2) ? field.value == TEMPORALITY_DELTA : metric->is_delta;
        metric->is_monotonic = field.tag == VARINT(3) ? field.value != 0 : metric->is_monotonic;
    }
    for (ProtoReader point; message_next(&data, 1, &point);) {
        point_read(decoder, point, metric);
    }
}

static void resource_read(Decoder *decoder, OtlpSignal signal, ProtoReader group) {
    g_ptr_array_set_size(decoder->resource, 0);
    SpanBatch *batch = decoder->sink->batch;
    if (signal == OTLP_TRACES) {
        decoder->span_resource = span_batch_add_resource(batch);
        weight_add(decoder, 2 * sizeof(BatchResource));
    }
    for (ProtoReader resource, pair; message_next(&group, 1, &resource);) {
        while (message_next(&resource, 1, &pair)) {
            DecodedAttribute attribute = attribute_read(decoder, pair);
            if (signal == OTLP_TRACES) {
                span_batch_describe_resource(batch, decoder->span_resource, attribute.key,
                                             attribute.value);
            } else {
                otlp_attributes_add(decoder->resource, attribute.key, attribute.value);
            }
        }
    }
}

/* The three requests nest alike: groups (1) of a resource (1) and its scopes (2), with items (2).
 */
bool otlp_protobuf_read(OtlpSignal signal, const char *bytes, size_t size, const SpanSink *sink,
                        GError **error) {
    static void (*const item_readers[OTLP_SIGNAL_COUNT])(Decoder *, ProtoReader) = {
        span_read, metric_read, record_read};
    g_autoptr(GPtrArray) resource = otlp_attributes_new();
    g_autoptr(GStringChunk) numbers = g_string_chunk_new(1024);
    Decoder decoder = {sink, .resource = resource, .numbers = numbers};
    ProtoReader request = proto_reader(bytes, size, &decoder.is_broken);
    for (ProtoReader group, scope, item; message_next(&request, 1, &group);) {
        resource_read(&decoder, signal, group);
        while (message_next(&group, 2, &scope)) {
            while (message_next(&scope, 2, &item)) {
                item_readers[signal](&decoder, item);
                g_string_chunk_clear(numbers);
            }
        }
    }
    if (decoder.weight > LIMIT_DECODED_BYTES) {
        return error_set(error, ERROR_LIMIT,
                         "decoded, it is larger than the limit of %zu MiB; send smaller batches",
                         LIMIT_DECODED_BYTES / MEBIBYTE);
    }
    return !decoder.is_broken ||
           error_set(error, ERROR_INPUT, "it is not an export request of OTLP in protobuf");
}
