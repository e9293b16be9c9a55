/* base/protobuf.h: Protocol Buffers' wire format, read in place, field by field.
 *
 *     for (ProtoField field; proto_next(&reader, &field);) {
 *         if (proto_is(&field, 1, PROTO_BYTES)) { ProtoReader inner = proto_open(&reader, &field);
 * ...
 *
 * protobuf-c would allocate for every label of every sample. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef enum {
    PROTO_VARINT = 0,
    PROTO_FIXED64 = 1,
    PROTO_BYTES = 2, /* text, a message, or packed numbers */
    PROTO_FIXED32 = 5,
} ProtoType;

/* Borrows its bytes. After a fault every loop ends, so check `*is_broken` once. */
typedef struct {
    const uint8_t *at;
    const uint8_t *end;
    bool *is_broken; /* shared with the readers of the messages within */
} ProtoReader;

typedef struct {
    uint64_t tag;         /* 8 x its number + its type */
    uint64_t value;       /* of PROTO_BYTES, their count */
    const uint8_t *bytes; /* likewise */
} ProtoField;

#define PROTO_TAG(number, type) ((uint64_t)(number) << 3 | (type))

static inline ProtoReader proto_reader(const void *bytes, size_t size, bool *is_broken) {
    return (ProtoReader){bytes, size ? (const uint8_t *)bytes + size : bytes, is_broken};
}

/* Always 0. */
static inline uint64_t proto_fail(ProtoReader *reader) {
    *reader->is_broken = true;
    reader->at = reader->end;
    return 0;
}

static inline bool proto_has_more(const ProtoReader *reader) {
    return reader->at != reader->end && !*reader->is_broken;
}

static inline uint64_t proto_varint(ProtoReader *reader) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && reader->at != reader->end; shift += 7) {
        uint8_t byte = *reader->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            return value;
        }
    }
    return proto_fail(reader);
}

/* Of 4 or 8 bytes. */
static inline uint64_t proto_fixed(ProtoReader *reader, size_t size) {
    uint64_t value = 0;
    if ((size_t)(reader->end - reader->at) < size) {
        return proto_fail(reader);
    }
    memcpy(&value, reader->at, size);
    reader->at += size;
    return GUINT64_FROM_LE(value);
}

static inline bool proto_next(ProtoReader *reader, ProtoField *field) {
    if (!proto_has_more(reader)) {
        return false;
    }
    *field = (ProtoField){.tag = proto_varint(reader)};
    switch (field->tag < PROTO_TAG(1, 0) ? -1 : (int)(field->tag & 7)) {
    case PROTO_BYTES:
        field->value = proto_varint(reader);
        field->bytes = reader->at;
        reader->at += field->value <= (size_t)(reader->end - reader->at) ? field->value : 0;
        if (field->value > 0 && reader->at == field->bytes) {
            proto_fail(reader);
        }
        break;
    case PROTO_VARINT:
        field->value = proto_varint(reader);
        break;
    case PROTO_FIXED64:
        field->value = proto_fixed(reader, sizeof(uint64_t));
        break;
    case PROTO_FIXED32:
        field->value = proto_fixed(reader, sizeof(uint32_t));
        break;
    default:
        proto_fail(reader);
    }
    return !*reader->is_broken;
}

static inline bool proto_is(const ProtoField *field, unsigned number, ProtoType type) {
    return field->tag == PROTO_TAG(number, type);
}

/* Of a field of PROTO_BYTES. */
static inline ProtoReader proto_open(const ProtoReader *outer, const ProtoField *field) {
    return proto_reader(field->bytes, field->value, outer->is_broken);
}

static inline double proto_double(uint64_t bits) {
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Of a sint32 or sint64. */
static inline int64_t proto_signed(uint64_t zigzag) {
    return (int64_t)(zigzag >> 1) ^ -(int64_t)(zigzag & 1);
}

static inline void proto_write_varint(GString *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7) {
        g_string_append_c(out, (char)(value | 0x80));
    }
    g_string_append_c(out, (char)value);
}

static inline void proto_write_number(GString *out, unsigned number, uint64_t value) {
    proto_write_varint(out, PROTO_TAG(number, PROTO_VARINT));
    proto_write_varint(out, value);
}

static inline void proto_write_bytes(GString *out, unsigned number, const char *bytes,
                                     size_t size) {
    proto_write_varint(out, PROTO_TAG(number, PROTO_BYTES));
    proto_write_varint(out, size);
    g_string_append_len(out, bytes, (gssize)size);
}
