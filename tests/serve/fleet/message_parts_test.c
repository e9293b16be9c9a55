#include "serve/fleet/message_parts.h"

#include "base/limits.h"
#include "config/config_file.h"
#include "support/check.h"
#include "support/cluster.h"
#include "support/scratch.h"

enum { SENT_PARTS = 4, TOTAL = 2000 }; /* the server takes 1,024 bytes, half of it for headers */

static natsMsg *next_part(const Link *link) {
    natsMsg *part = link_next(link, 20 * SECOND_MS);
    assert_non_null(part);
    return part;
}

TEST(parts_make_a_message_unless_one_is_lost) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Cluster) cluster = cluster_start(scratch_folder(scratch), 1, "max_payload: 1024");
    g_autoptr(Config) config = config_new(0);
    g_autofree char *text = g_strdup_printf("fleet: {nats: %s}\n", cluster_urls(cluster));
    assert_true(config_read_file(config, scratch_write(scratch, "culprit.yaml", text), NULL));
    FleetWorker worker = {.config = &config->fleet, .name = "w", .tell = tell_nobody};
    Link link = {.worker = &worker};
    assert_true(link_listen(&link, "parts", NULL));
    guint8 data[TOTAL];
    for (size_t i = 0; i < TOTAL; i++) {
        data[i] = (guint8)(i % 251);
    }
    g_autoptr(GBytes) bytes = g_bytes_new(data, TOTAL);
    g_autoptr(MessageParts) parts = message_parts_new();
    for (int lost = 0; lost <= SENT_PARTS; lost++) {
        assert_true(message_parts_send(&link, "parts", bytes, NULL));
        for (int i = 0; i < SENT_PARTS; i++) {
            g_autoptr(natsMsg) part = next_part(&link);
            g_autoptr(natsMsg) whole =
                i == lost ? NULL : message_parts_join(parts, g_steal_pointer(&part));
            assert_int_equal(whole != NULL, lost == SENT_PARTS && i == SENT_PARTS - 1);
            if (whole) {
                assert_int_equal(natsMsg_GetDataLength(whole), TOTAL);
                assert_memory_equal(natsMsg_GetData(whole), data, TOTAL);
            }
        }
    }
    link_close(&link);
    worker_clear(&worker);
}

TEST(a_part_with_a_bad_header_is_dropped) {
    const char *const places[] = {"a", "a 0", "a 0 x", "a 5 2", "a 1 2", "a 0 99999999999"};
    g_autoptr(MessageParts) parts = message_parts_new();
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        natsMsg *part = NULL;
        assert_int_equal(natsMsg_Create(&part, "parts", NULL, "{}", 2), NATS_OK);
        assert_int_equal(natsMsgHeader_Set(part, "Culprit-Part", places[i]), NATS_OK);
        assert_null(message_parts_join(parts, part));
        assert_int_equal(g_hash_table_size(parts), 0);
    }
}

static void text_describe(Codec *codec, void *text) {
    codec_text(codec, "text", (char **)&text);
}

TEST(a_message_fits_by_its_size_before_compression) {
    for (size_t length = LIMIT_MESSAGE_BYTES / 2; length <= LIMIT_MESSAGE_BYTES; length *= 2) {
        g_autofree char *text = g_strnfill(length, 'a');
        g_autoptr(GBytes) bytes =
            fleet_message_write(&(Envelope){"findings", "w", 0}, text_describe, text);
        assert_int_equal(fleet_message_fits(bytes), length < LIMIT_MESSAGE_BYTES);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parts_make_a_message_unless_one_is_lost),
        cmocka_unit_test(a_part_with_a_bad_header_is_dropped),
        cmocka_unit_test(a_message_fits_by_its_size_before_compression),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
