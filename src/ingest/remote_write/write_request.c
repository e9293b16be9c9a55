/* The fields' numbers are those of prompb/remote.proto and types.proto. Without native
 * histograms: one pass, and three allocations for a request of any size. */
#include "ingest/remote_write/write_request.h"

#include <xxhash.h>

#include "base/array.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/protobuf.h"
#include "ingest/remote_write/native_histogram.h"

enum { REQUEST_SERIES = 1, REQUEST_METADATA = 3 };
enum { SERIES_LABEL = 1, SERIES_SAMPLE = 2, SERIES_HISTOGRAM = 4 };
enum { LABEL_NAME = 1, LABEL_VALUE = 2 };
enum { SAMPLE_VALUE = 1, SAMPLE_TIME = 2 };
enum { METADATA_TYPE = 1, METADATA_FAMILY = 2 };
enum { TYPE_COUNTER = 1, TYPE_GAUGE, TYPE_HISTOGRAM, TYPE_GAUGE_HISTOGRAM, TYPE_SUMMARY };

enum { MOST_TYPES = 1 << 16, FIRST_ROOM = 1024 };
#define METRIC_KEY "__name__"
#define STALE_NAN UINT64_C(0x7ff0000000000002)

typedef struct {
    WriteRequest *request;
    size_t series_room;
    size_t sample_count;
    size_t sample_room;
    size_t part_bytes; /* of the labels of histograms, once for each of their parts */
} WriteRequestReader;

bool sample_is_stale(Sample sample) {
    uint64_t bits = 0;
    memcpy(&bits, &sample.value, sizeof bits);
    return bits == STALE_NAN;
}

static bool is_past_limit(const WriteRequestReader *reading) {
    return reading->sample_count > LIMIT_PUSHED_POINTS || reading->part_bytes > LIMIT_DECODED_BYTES;
}

static void sample_add(WriteRequestReader *reading, Sample sample) {
    if (reading->sample_count == reading->sample_room) {
        reading->sample_room = MAX(2 * reading->sample_room, FIRST_ROOM);
        reading->request->samples =
            g_renew(Sample, reading->request->samples, reading->sample_room);
    }
    reading->request->samples[reading->sample_count++] = sample;
}

static void series_add(WriteRequestReader *reading, const WrittenSeries *series) {
    WriteRequest *request = reading->request;
    if (request->series_count == reading->series_room) {
        reading->series_room = MAX(2 * reading->series_room, FIRST_ROOM);
        request->series = g_renew(WrittenSeries, request->series, reading->series_room);
    }
    request->series[request->series_count++] = *series;
}

/* The first of a TimeSeries' names; NULL if it has none. The caller frees it. */
static char *metric_find(ProtoReader reader) {
    for (ProtoField field; proto_next(&reader, &field);) {
        ProtoReader label =
            proto_reader(field.bytes, proto_is(&field, SERIES_LABEL, PROTO_BYTES) ? field.value : 0,
                         reader.is_broken);
        ProtoField value = {0};
        bool is_metric = false;
        while (proto_next(&label, &field)) {
            is_metric |= proto_is(&field, LABEL_NAME, PROTO_BYTES) &&
                         field.value == strlen(METRIC_KEY) &&
                         memcmp(field.bytes, METRIC_KEY, field.value) == 0;
            value = proto_is(&field, LABEL_VALUE, PROTO_BYTES) ? field : value;
        }
        if (is_metric) {
            return g_strndup((const char *)value.bytes, MIN(value.value, LIMIT_NAME_BYTES));
        }
    }
    return NULL;
}

static void part_add(WriteRequestReader *reading, WrittenSeries series, WrittenPart part,
                     size_t index, const NativeHistogram *histogram) {
    Sample sum = {histogram->time, histogram->sum};
    double count = part == WRITTEN_COUNT ? histogram->count : histogram->buckets.counts[index];
    sample_add(reading,
               part == WRITTEN_SUM || sample_is_stale(sum) ? sum : (Sample){sum.time, count});
    size_t number = part + index;
    series.key = series.key ? XXH3_64bits_withSeed(&number, sizeof number, series.key) : 0;
    series.sample_count = 1;
    series.part = part;
    series.counter_hint = histogram->is_gauge ? COUNTER_HINT_GAUGE : COUNTER_HINT_COUNTER;
    series.bound = fixed_buckets_bound(&histogram->buckets, index);
    series_add(reading, &series);
}

/* Each part has the message's labels, which may have to be read for it. */
static void histograms_read(WriteRequestReader *reading, WrittenSeries series, ProtoReader reader) {
    g_autofree char *metric = metric_find(reader);
    FixedBuckets empty = fixed_buckets_make(metric ? metric : "");
    for (ProtoField field; !is_past_limit(reading) && proto_next(&reader, &field);) {
        NativeHistogram histogram;
        if (!proto_is(&field, SERIES_HISTOGRAM, PROTO_BYTES)) {
            continue;
        }
        if (!native_histogram_read(&histogram, proto_open(&reader, &field), &empty)) {
            reading->request->unread_count++;
            continue;
        }
        part_add(reading, series, WRITTEN_COUNT, 0, &histogram);
        part_add(reading, series, WRITTEN_SUM, 0, &histogram);
        for (size_t i = 0; i < FIXED_BUCKET_COUNT; i++) {
            part_add(reading, series, WRITTEN_BUCKET, i, &histogram);
        }
        reading->part_bytes += (size_t)series.size * (FIXED_BUCKET_COUNT + 2);
    }
}

static void sample_read(WriteRequestReader *reading, ProtoReader reader) {
    Sample sample = {0};
    for (ProtoField field; proto_next(&reader, &field);) {
        if (proto_is(&field, SAMPLE_VALUE, PROTO_FIXED64)) {
            sample.value = proto_double(field.value);
        } else if (proto_is(&field, SAMPLE_TIME, PROTO_VARINT)) {
            sample.time = (TimeMs)field.value;
        }
    }
    sample_add(reading, sample);
}

static void series_read(WriteRequestReader *reading, ProtoReader reader) {
    ProtoReader whole = reader;
    WrittenSeries series = {.message = reader.at};
    bool labels_lead = true;
    bool has_histograms = false;
    ProtoField field;
    for (const uint8_t *start = reader.at; proto_next(&reader, &field); start = reader.at) {
        if (proto_is(&field, SERIES_LABEL, PROTO_BYTES)) {
            labels_lead &= start == series.message + series.size;
            series.size = (uint32_t)(reader.at - series.message);
        } else if (proto_is(&field, SERIES_SAMPLE, PROTO_BYTES)) {
            sample_read(reading, proto_open(&reader, &field));
            series.sample_count++;
        } else {
            has_histograms |= proto_is(&field, SERIES_HISTOGRAM, PROTO_BYTES);
        }
    }
    series.key = labels_lead ? XXH3_64bits(series.message, series.size) : 0;
    if (series.sample_count > 0) {
        series_add(reading, &series);
    }
    if (has_histograms) {
        histograms_read(reading, series, whole);
    }
}

static void type_add(GArray *types, const char *family, const char *suffix,
                     CounterHint counter_hint) {
    g_array_append_val(types, ((MetricType){g_strconcat(family, suffix, NULL), counter_hint}));
}

/* A counter's family has the suffix in Prometheus' own format, and lacks it in OpenMetrics. */
static void metadata_read(GArray *types, ProtoReader reader) {
    uint64_t type = 0;
    g_autofree char *family = NULL;
    for (ProtoField field; proto_next(&reader, &field);) {
        if (proto_is(&field, METADATA_TYPE, PROTO_VARINT)) {
            type = field.value;
        } else if (proto_is(&field, METADATA_FAMILY, PROTO_BYTES) &&
                   field.value <= LIMIT_NAME_BYTES) {
            g_free(family);
            family = g_strndup((const char *)field.bytes, field.value);
        }
    }
    if (!family || type < TYPE_COUNTER || type > TYPE_SUMMARY || types->len >= MOST_TYPES) {
        return;
    }
    type_add(types, family, "", type == TYPE_COUNTER ? COUNTER_HINT_COUNTER : COUNTER_HINT_GAUGE);
    if (type == TYPE_HISTOGRAM || type == TYPE_SUMMARY) {
        type_add(types, family, "_sum", COUNTER_HINT_COUNTER);
        type_add(types, family, "_count", COUNTER_HINT_COUNTER);
    } else if (type == TYPE_GAUGE_HISTOGRAM) {
        type_add(types, family, "_bucket", COUNTER_HINT_GAUGE);
    }
}

static void type_clear(void *data) {
    g_free(((MetricType *)data)->metric);
}

bool write_request_read(WriteRequest *request, const char *bytes, size_t size, GError **error) {
    *request = (WriteRequest){.types = array_new(sizeof(MetricType), type_clear)};
    WriteRequestReader reading = {.request = request};
    bool is_broken = false;
    ProtoReader reader = proto_reader(bytes, size, &is_broken);
    for (ProtoField field; proto_next(&reader, &field);) {
        if (proto_is(&field, REQUEST_SERIES, PROTO_BYTES)) {
            series_read(&reading, proto_open(&reader, &field));
        } else if (proto_is(&field, REQUEST_METADATA, PROTO_BYTES)) {
            metadata_read(request->types, proto_open(&reader, &field));
        }
        if (is_past_limit(&reading)) {
            return error_set(error, ERROR_LIMIT,
                             "it has more than the limit of %zu samples, or of %zu MiB of labels, "
                             "where a native histogram counts %d times; send smaller batches",
                             LIMIT_PUSHED_POINTS, LIMIT_DECODED_BYTES / MEBIBYTE,
                             FIXED_BUCKET_COUNT + 2);
        }
    }
    return !is_broken ||
           error_set(error, ERROR_INPUT, "it is not a WriteRequest of remote write 1.0");
}

void write_request_clear(WriteRequest *request) {
    g_free(request->series);
    g_free(request->samples);
    g_clear_pointer(&request->types, g_array_unref);
}

/* Its text goes to `*room`. A member is NULL if it is not text. */
static Label label_read(ProtoReader reader, char **room) {
    Label label = {"", ""};
    for (ProtoField field; proto_next(&reader, &field);) {
        bool is_name = proto_is(&field, LABEL_NAME, PROTO_BYTES);
        if (is_name || proto_is(&field, LABEL_VALUE, PROTO_BYTES)) {
            char *text = memcpy(*room, field.bytes, field.value);
            text[field.value] = '\0';
            *room += field.value + 1;
            *(is_name ? &label.key : &label.value) =
                g_utf8_validate_len(text, field.value, NULL) ? text : NULL;
        }
    }
    return label;
}

static bool keys_are_distinct(const SeriesInfo *info) {
    for (size_t i = 1; i < info->label_count; i++) {
        if (g_str_equal(info->labels[i - 1].key, info->labels[i].key)) {
            return false;
        }
    }
    return true;
}

SeriesInfo *written_series_info(const WrittenSeries *series) {
    char texts[LIMIT_NAME_BYTES];
    char *room = texts;
    g_autoptr(GArray) labels = g_array_sized_new(false, false, sizeof(Label), 16);
    const char *metric = "";
    bool is_broken = false;
    ProtoReader reader = proto_reader(series->message, series->size, &is_broken);
    for (ProtoField field; proto_next(&reader, &field);) {
        if (!proto_is(&field, SERIES_LABEL, PROTO_BYTES)) {
            continue;
        }
        if (field.value > (size_t)(texts + sizeof texts - room)) {
            return NULL;
        }
        Label label = label_read(proto_open(&reader, &field), &room);
        if (!label.key || !label.value || !*label.key) {
            return NULL;
        }
        if (g_str_equal(label.key, METRIC_KEY)) {
            metric = label.value;
        } else if (*label.value) { /* an empty label is none */
            g_array_append_val(labels, label);
        }
    }
    static const char *const suffixes[] = {[WRITTEN_WHOLE] = "",
                                           [WRITTEN_COUNT] = "_count",
                                           [WRITTEN_SUM] = "_sum",
                                           [WRITTEN_BUCKET] = "_bucket"};
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (series->part == WRITTEN_BUCKET) {
        g_array_append_vals(labels, &(Label){"le", bucket_bound_format(series->bound, digits)}, 1);
    }
    g_autofree char *own = g_strconcat(metric, suffixes[series->part], NULL);
    g_autofree char *name = series_name_format(own, (const Label *)labels->data, labels->len);
    g_autoptr(SeriesInfo) info = *metric && !is_broken ? series_info_new(name) : NULL;
    return info && keys_are_distinct(info) ? g_steal_pointer(&info) : NULL;
}
