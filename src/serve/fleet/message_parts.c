#include "serve/fleet/message_parts.h"

#include "base/limits.h"

#define PART_HEADER "Culprit-Part"

bool message_parts_send(const Link *link, const char *subject, GBytes *bytes, GError **error) {
    size_t total = 0;
    const char *data = g_bytes_get_data(bytes, &total);
    size_t room = link_room(link);
    if (total <= room || room == 0) {
        return link_send(link, subject, NULL, g_bytes_ref(bytes), error);
    }
    g_autofree char *id = g_uuid_string_random();
    for (size_t offset = 0; offset < total; offset += room) {
        g_autofree char *place = g_strdup_printf("%s %zu %zu", id, offset, total);
        g_autoptr(natsMsg) part = NULL;
        int length = (int)MIN(room, total - offset);
        if (!link_check(natsMsg_Create(&part, subject, NULL, data + offset, length), "send",
                        error) ||
            !link_check(natsMsgHeader_Set(part, PART_HEADER, place), "send", error) ||
            !link_check(natsConnection_PublishMsg(link->connection, part), "send", error)) {
            return false;
        }
    }
    return true;
}

MessageParts *message_parts_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                 (GDestroyNotify)g_byte_array_unref);
}

natsMsg *message_parts_join(MessageParts *parts, natsMsg *message) {
    const char *place = NULL;
    if (natsMsgHeader_Get(message, PART_HEADER, &place) != NATS_OK) {
        return message;
    }
    g_autoptr(natsMsg) part = message;
    g_auto(GStrv) words = g_strsplit(place, " ", 3);
    guint64 offset = 0;
    guint64 total = 0;
    if (g_strv_length(words) < 3 ||
        !g_ascii_string_to_unsigned(words[2], 10, 0, LIMIT_MESSAGE_BYTES, &total, NULL) ||
        !g_ascii_string_to_unsigned(words[1], 10, 0, total, &offset, NULL)) {
        return NULL;
    }
    if (offset == 0) {
        g_hash_table_insert(parts, g_strdup(words[0]), g_byte_array_new());
    }
    GByteArray *joined = g_hash_table_lookup(parts, words[0]);
    natsMsg *whole = NULL;
    if (joined && joined->len == offset) {
        g_byte_array_append(joined, (const guint8 *)natsMsg_GetData(part),
                            (guint)natsMsg_GetDataLength(part));
        if (joined->len < total) {
            return NULL;
        }
        natsMsg_Create(&whole, natsMsg_GetSubject(part), NULL, (const char *)joined->data,
                       (int)joined->len);
    }
    g_hash_table_remove(parts, words[0]);
    return whole;
}
