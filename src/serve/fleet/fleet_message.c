#include "serve/fleet/fleet_message.h"

#include <archive.h>
#include <archive_entry.h>

#include "base/error.h"
#include "base/input_stream.h"
#include "base/limits.h"

#define MARK "culprit_fleet"
#define NAME "the message"
#define LATEST_STAMP (INT64_C(1) << 50)
enum { LONGEST_PLAIN = 2048, TOO_NEW = 1 };

static GQuark version_domain(void) {
    return g_quark_from_static_string("culprit-fleet-version");
}

typedef struct {
    int64_t version;
    Envelope envelope;
    Description *describe; /* NULL to leave the body alone */
    void *body;
} MessageFields;

static void fields_describe(Codec *codec, void *record) {
    MessageFields *fields = record;
    Envelope *envelope = &fields->envelope;
    codec_require(codec, MARK);
    fields->version = codec_integer(codec, MARK, fields->version, 1, INT32_MAX);
    if (fields->version != MESSAGE_VERSION) {
        return;
    }
    envelope->kind = codec_name(codec, "kind", envelope->kind);
    envelope->worker = codec_name(codec, "worker", envelope->worker);
    envelope->stamp = codec_integer(codec, "stamp", envelope->stamp, 0, LATEST_STAMP);
    codec_require(codec, "body");
    if (fields->describe) {
        codec_object(codec, "body", fields->describe, fields->body);
    }
}

static la_ssize_t append(struct archive *archive G_GNUC_UNUSED, void *packed, const void *bytes,
                         size_t size) {
    g_byte_array_append(packed, bytes, (guint)size);
    return (la_ssize_t)size;
}

static GBytes *gzip(const char *text) {
    GByteArray *packed = g_byte_array_new();
    struct archive *archive = archive_write_new();
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_write_add_filter_gzip(archive);
    archive_write_set_format_raw(archive);
    archive_write_set_bytes_per_block(archive, 0);
    archive_write_open(archive, packed, NULL, append, NULL);
    archive_write_header(archive, entry);
    archive_write_data(archive, text, strlen(text));
    archive_write_free(archive);
    archive_entry_free(entry);
    return g_byte_array_free_to_bytes(packed);
}

GBytes *fleet_message_write(const Envelope *envelope, Description *describe, const void *body) {
    JsonWriter *writer = json_writer_new_compact();
    codec_write(writer, NULL, fields_describe,
                &(MessageFields){MESSAGE_VERSION, *envelope, describe, (void *)body});
    g_autofree char *text = json_writer_finish(writer);
    return strlen(text) > LONGEST_PLAIN ? gzip(text) : g_bytes_new(text, strlen(text));
}

/* gzip ends in the size of what it holds. */
bool fleet_message_fits(GBytes *bytes) {
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    uint32_t plain_size = 0;
    if (size > LONGEST_PLAIN) {
        memcpy(&plain_size, data + size - sizeof plain_size, sizeof plain_size);
    }
    return GUINT32_FROM_LE(plain_size) <= LIMIT_MESSAGE_BYTES;
}

void fleet_message_clear(FleetMessage *message) {
    json_tree_clear(&message->tree);
}

bool fleet_message_read(FleetMessage *message, const void *bytes, size_t size, GError **error) {
    g_autoptr(InputStream) stream = input_stream_from_bytes(NAME, size ? bytes : "", size, error);
    InputBlock block;
    if (!stream || !input_stream_peek(stream, LIMIT_MESSAGE_BYTES + 1, &block, error)) {
        return false;
    }
    if (block.size > LIMIT_MESSAGE_BYTES) {
        return error_set(error, ERROR_LIMIT, "it unpacks to more than %zu MiB",
                         LIMIT_MESSAGE_BYTES / MEBIBYTE);
    }
    g_autofree char *text = g_strndup(block.text, block.size);
    MessageFields fields = {0};
    if (!json_tree_parse(&message->tree, NAME, text, error) ||
        !codec_decode(fields_describe, message->tree.root, &fields, error)) {
        return false;
    }
    message->envelope = fields.envelope;
    if (fields.version > MESSAGE_VERSION) {
        g_set_error(error, version_domain(), TOO_NEW,
                    "a newer culprit sent it (version %d; this one reads %d); upgrade this worker",
                    (int)fields.version, MESSAGE_VERSION);
    }
    return fields.version == MESSAGE_VERSION;
}

bool fleet_message_decode(const FleetMessage *message, Description *describe, void *body,
                          GError **error) {
    return codec_decode(describe, json_node_member(message->tree.root, "body"), body, error);
}

bool fleet_message_is_too_new(const GError *error) {
    return g_error_matches(error, version_domain(), TOO_NEW);
}
