#include "support/write_builder.h"

#include <snappy-c.h>

#include "base/protobuf.h"

static void label_write(GString *labels, const char *key, const char *value) {
    g_autoptr(GString) label = g_string_new(NULL);
    proto_write_bytes(label, 1, key, strlen(key));
    proto_write_bytes(label, 2, value, strlen(value));
    proto_write_bytes(labels, 1, label->str, label->len);
}

void write_labels(GString *labels, const char *name) {
    g_autoptr(SeriesInfo) info = series_info_new(name);
    label_write(labels, "__name__", info->metric);
    for (size_t i = 0; i < info->label_count; i++) {
        label_write(labels, info->labels[i].key, info->labels[i].value);
    }
}

static size_t varint_size(uint64_t value) {
    return (g_bit_storage(value) + 6) / 7;
}

void write_labelled(GString *request, const GString *labels, const Sample *samples, size_t count) {
    enum { SAMPLE_HEAD = 2, SAMPLE_BODY = 2 + sizeof(double) }; /* apart from its time */
    size_t size = labels->len;
    for (size_t i = 0; i < count; i++) {
        size += SAMPLE_HEAD + SAMPLE_BODY + varint_size((uint64_t)samples[i].time);
    }
    proto_write_varint(request, PROTO_TAG(1, PROTO_BYTES));
    proto_write_varint(request, size);
    g_string_append_len(request, labels->str, (gssize)labels->len);
    for (size_t i = 0; i < count; i++) {
        proto_write_varint(request, PROTO_TAG(2, PROTO_BYTES));
        proto_write_varint(request, SAMPLE_BODY + varint_size((uint64_t)samples[i].time));
        proto_write_varint(request, PROTO_TAG(1, PROTO_FIXED64));
        g_string_append_len(request, (const char *)&samples[i].value, sizeof(double));
        proto_write_number(request, 2, (uint64_t)samples[i].time);
    }
}

void write_series(GString *request, const char *name, const Sample *samples, size_t count) {
    g_autoptr(GString) labels = g_string_new(NULL);
    write_labels(labels, name);
    write_labelled(request, labels, samples, count);
}

void write_metadata(GString *request, const char *family, unsigned type) {
    g_autoptr(GString) metadata = g_string_new(NULL);
    proto_write_number(metadata, 1, type);
    proto_write_bytes(metadata, 2, family, strlen(family));
    proto_write_bytes(request, 3, metadata->str, metadata->len);
}

void write_exposition(GString *request, const char *text, const char *labels, TimeMs time) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line && **line; line++) {
        char *space = strrchr(*line, ' ');
        *space = '\0';
        g_autofree char *name = g_strconcat(*line, labels, NULL);
        write_series(request, name, &(Sample){time, g_ascii_strtod(space + 1, NULL)}, 1);
    }
}

double write_stale_marker(void) {
    return proto_double(UINT64_C(0x7ff0000000000002));
}

void write_compress(const GString *request, GString *packed) {
    size_t size = snappy_max_compressed_length(request->len);
    snappy_compress(request->str, request->len, g_string_set_size(packed, size)->str, &size);
    g_string_truncate(packed, size);
}
