#include "serve/fleet/sync_state.h"

#include "serve/fleet/fleet_message.h"
#include "store/annotations.h"
#include "store/changes.h"
#include "store/incidents.h"
#include "store/labelled_examples.h"
#include "store/models.h"
#include "store/outbox.h"
#include "store/tracked_incidents.h"
#include "support/check.h"
#include "support/past.h"
#include "support/scratch.h"

/* A stream, which keeps every message, and three stores that have read it up to their places. */
enum { A, B, C, STORES };
typedef struct {
    Scratch *scratch;
    Store *stores[STORES];
    guint places[STORES];
    GPtrArray *stream;
} World;

static void commit(Store *store) {
    g_autoptr(GError) error = NULL;
    sql_end(store, &error);
    assert_no_error(error);
}

static World world_make(void) {
    World world = {scratch_new(),
                   .stream = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref)};
    for (size_t i = 0; i < STORES; i++) {
        world.stores[i] =
            past_store(scratch_path(world.scratch, (const char *[]){"a", "b", "c"}[i]));
        sql_execute(world.stores[i], "PRAGMA synchronous = OFF");
        sql_begin(world.stores[i], SQL_WRITE);
        sync_state_open(world.stores[i]);
        commit(world.stores[i]);
    }
    return world;
}

static void world_clear(World *world) {
    for (size_t i = 0; i < STORES; i++) {
        store_free(world->stores[i]);
    }
    g_ptr_array_unref(world->stream);
    scratch_free(world->scratch);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(World, world_clear)

static guint send_all(World *world, size_t who) {
    assert_true(sync_state_note_deliveries(world->stores[who], NULL));
    sql_begin(world->stores[who], SQL_WRITE);
    g_autoptr(GArray) unsent = sync_state_unsent(world->stores[who], 1000);
    for (guint i = 0; i < unsent->len; i++) {
        OutgoingRecord *outgoing = &g_array_index(unsent, OutgoingRecord, i);
        g_ptr_array_add(world->stream, g_bytes_ref(outgoing->bytes));
        outgoing->place = world->stream->len;
        sync_state_note_sent(world->stores[who], outgoing);
    }
    commit(world->stores[who]);
    return unsent->len;
}

static Receipt receive(Store *store, GBytes *bytes, uint64_t place, GError **error) {
    sql_begin(store, SQL_WRITE);
    Receipt receipt = sync_state_receive(store, bytes, place, error);
    sync_state_settle(store);
    commit(store);
    return receipt;
}

static void receive_all(World *world, size_t who) {
    for (guint *place = &world->places[who]; *place < world->stream->len; ++*place) {
        assert_int_not_equal(
            receive(world->stores[who], world->stream->pdata[*place], *place + 1, NULL),
            RECEIPT_REFUSED);
    }
}

/* All send first, as if they had been cut off. */
static void settle(World *world) {
    for (guint round = 0, sent = 1; sent > 0; round++) {
        assert_true(round < 5);
        sent = send_all(world, A) + send_all(world, B) + send_all(world, C);
        for (size_t who = 0; who < STORES; who++) {
            receive_all(world, who);
        }
    }
}

/* The caller frees it. */
static char *summary_of(Store *store) {
    g_auto(Query) query = query_new(
        store,
        "SELECT coalesce(group_concat(line, '; '), '') FROM (SELECT ltrim(id, '0') || ' ..' ||"
        " (end_ms / 60000 % 1440) || coalesce(' ' || label, '') AS line FROM incidents"
        " LEFT JOIN annotations ON incident = number ORDER BY id)",
        NULL);
    assert_true(query_next(&query));
    return g_strdup(query_text(&query, 0));
}

static void assert_all_have(const World *world, const char *expected) {
    for (size_t who = 0; who < STORES; who++) {
        g_autofree char *summary = summary_of(world->stores[who]);
        assert_string_equal(summary, expected);
    }
}

/* Stamps are in milliseconds. */
static void tick(void) {
    for (gint64 end = g_get_real_time() + 2 * G_TIME_SPAN_MILLISECOND; g_get_real_time() < end;) {
    }
}

static void label(Store *store, uint64_t id, const char *text) {
    tick();
    assert_true(store_annotate(store, id, &(Annotation){.label = (char *)text}, NULL, NULL));
}

static void fill(Store *store) {
    past_record(store, past_diagnosis(1, 100, 130));
    past_record(store, past_diagnosis(2, 200, 230));
    label(store, 1, "backup");
    past_save_template(store, 7, "page flush took <*> ms", LEVEL_ERROR);
    g_autoptr(Ensemble) models = ensemble_new();
    Model model = past_model("db_disk", 3);
    ensemble_add(models, &model, "east", &(TrackRecord){.epochs = {50, 20}});
    assert_true(store_save_models(store, "east", models, NULL));
    g_autoptr(GArray) changes = changes_new();
    changes_add(changes, (Change){{5, 5}, "db", CHANGE_DEPLOY, "v2"});
    assert_true(store_save_changes(store, "east", changes, NULL));
    sql_begin(store, SQL_WRITE);
    LabelledExample labelled_example = {"east", .window.time = {MINUTE_MS, HOUR_MS}};
    labelled_example_add(store, &labelled_example);
    tracked_incident_write(store, &(TrackedIncident){.id = 2, .open = true, .told = "fault db"});
    progress_write(store, "east", HOUR_MS);
    commit(store);
}

static int64_t row_count(Store *store) {
    return query_run(query_new(
        store,
        "SELECT (SELECT count(*) FROM models WHERE healthy_epochs = 50) + (SELECT count(*) FROM"
        " templates) + (SELECT count(*) FROM changes) + (SELECT count(*) FROM lessons) + (SELECT"
        " count(*) FROM cases WHERE told = 'fault db') + (SELECT count(*) FROM watches)",
        NULL));
}

TEST(messages_in_any_order_and_any_number_of_times_give_the_same_store) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 5; trial++) {
        g_auto(World) world = world_make();
        fill(world.stores[A]);
        send_all(&world, A);
        label(world.stores[A], 1, "vacuum");
        label(world.stores[A], 2, "mistake");
        assert_true(store_extend(world.stores[A], 2, PAST_START_MS + 240 * MINUTE_MS, NULL));
        send_all(&world, A);
        label(world.stores[A], 2, "");
        send_all(&world, A);
        for (guint i = 0; i < 2 * world.stream->len; i++) {
            guint at = (guint)g_rand_int_range(random, 0, (int)world.stream->len);
            receive(world.stores[B], world.stream->pdata[at], at + 1, NULL);
        }
        receive_all(&world, B);
        for (guint at = world.stream->len; at-- > 0;) {
            receive(world.stores[C], world.stream->pdata[at], at + 1, NULL);
        }
        assert_all_have(&world, "1 ..130 vacuum; 2 ..240");
        assert_int_equal(row_count(world.stores[B]), 6);
        assert_int_equal(row_count(world.stores[C]), 6);
        assert_int_equal(send_all(&world, B) + send_all(&world, C), 0);
    }
}

TEST(a_store_brings_what_it_had_before_it_joined) {
    g_auto(World) world = world_make();
    store_free(world.stores[A]);
    world.stores[A] = past_store(scratch_path(world.scratch, "old"));
    fill(world.stores[A]);
    sql_begin(world.stores[A], SQL_WRITE);
    sync_state_open(world.stores[A]);
    commit(world.stores[A]);
    settle(&world);
    assert_all_have(&world, "1 ..130 backup; 2 ..230");
    assert_int_equal(row_count(world.stores[C]), 6);
}

TEST(the_later_annotation_wins_and_ends_up_last_in_the_stream) {
    g_auto(World) world = world_make();
    past_record(world.stores[A], past_diagnosis(1, 100, 130));
    settle(&world);
    label(world.stores[B], 1, "earlier");
    label(world.stores[A], 1, "later");
    settle(&world);
    assert_all_have(&world, "1 ..130 later");
    GBytes *last = world.stream->pdata[world.stream->len - 1];
    assert_non_null(memmem(g_bytes_get_data(last, NULL), g_bytes_get_size(last), "later", 5));
}

static void annotate(Store *store, Annotation change) {
    tick();
    assert_true(store_annotate(store, 1, &change, NULL, NULL));
}

static char *annotation_of(Store *store) {
    g_auto(Query) query = query_new(
        store, "SELECT printf('%s|%s|%s|%s', label, component, part, note) FROM annotations", NULL);
    return g_strdup(query_next(&query) ? query_text(&query, 0) : "");
}

static void assert_all_annotated(World *world, const char *expected) {
    settle(world);
    for (size_t who = 0; who < STORES; who++) {
        g_autofree char *annotation = annotation_of(world->stores[who]);
        assert_string_equal(annotation, expected);
    }
}

TEST(concurrent_edits_of_an_annotation_are_all_kept) {
    g_auto(World) world = world_make();
    Store **stores = world.stores;
    past_record(stores[A], past_diagnosis(1, 100, 130));
    settle(&world);
    annotate(stores[A], (Annotation){.note = "killed dd"});
    annotate(stores[B], (Annotation){.component = "db", .part = "disk"});
    annotate(stores[C], (Annotation){.label = "backup"});
    assert_all_annotated(&world, "backup|db|disk|killed dd");

    annotate(stores[A], (Annotation){.note = "killed dd\nask Ann"});
    annotate(stores[B], (Annotation){.note = "killed dd\nmoved to 04:00"});
    assert_all_annotated(&world, "backup|db|disk|killed dd\nmoved to 04:00\nask Ann");

    annotate(stores[C], (Annotation){.note = "moved"});
    assert_all_annotated(&world, "backup|db|disk|moved");

    annotate(stores[B], (Annotation){.component = "web", .part = "cpu"});
    annotate(stores[A], (Annotation){.component = "cache"});
    assert_all_annotated(&world,
                         "backup|cache||moved\nSomeone else gave the component as: web (cpu)");

    annotate(stores[A], (Annotation){.note = "it was the cache"});
    annotate(stores[B], (Annotation){.label = "", .component = "", .note = ""});
    assert_all_annotated(&world, "|||it was the cache");
    annotate(stores[C], (Annotation){.note = ""});
    assert_all_annotated(&world, "");
}

TEST(edits_are_kept_by_a_worker_that_has_yet_to_get_the_incident) {
    g_auto(World) world = world_make();
    past_record(world.stores[A], past_diagnosis(1, 100, 130));
    send_all(&world, A);
    receive_all(&world, B);
    annotate(world.stores[A], (Annotation){.note = "killed dd"});
    annotate(world.stores[B], (Annotation){.label = "backup"});
    send_all(&world, A);
    send_all(&world, B);
    for (guint at = world.stream->len; at-- > 0;) {
        receive(world.stores[C], world.stream->pdata[at], at + 1, NULL);
    }
    g_autofree char *annotation = annotation_of(world.stores[C]);
    assert_string_equal(annotation, "backup|||killed dd");
    assert_all_annotated(&world, annotation);
}

/* Each edit adds a line to the note that its worker has, or gives a new label. */
TEST(in_any_order_of_edits_and_messages_all_agree_and_no_line_is_lost) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int trial = 0; trial < 6; trial++) {
        g_auto(World) world = world_make();
        past_record(world.stores[A], past_diagnosis(1, 100, 130));
        settle(&world);
        int lines = 0;
        for (int move = 0; move < 30; move++) {
            size_t who = (size_t)g_rand_int_range(random, 0, STORES);
            g_autofree char *own = annotation_of(world.stores[who]);
            g_autofree char *name = g_strdup_printf("label %d", move);
            g_autofree char *note =
                g_strdup_printf("%s\n<%d>", *own ? strrchr(own, '|') + 1 : "", lines);
            int what = g_rand_int_range(random, 0, 4);
            if (what < 2) {
                annotate(world.stores[who],
                         what ? (Annotation){.label = name} : (Annotation){.note = note});
                lines += !what;
            } else if (what == 2) {
                send_all(&world, who);
            } else {
                receive_all(&world, who);
            }
        }
        settle(&world);
        g_autofree char *agreed = annotation_of(world.stores[A]);
        assert_all_annotated(&world, agreed);
        while (lines-- > 0) {
            g_autofree char *line = g_strdup_printf("<%d>", lines);
            assert_contains(agreed, line);
        }
    }
}

TEST(what_a_watcher_writes_without_its_lease_yields) {
    g_auto(World) world = world_make();
    past_record(world.stores[A], past_diagnosis(1, 100, 110));
    settle(&world);
    sync_state_note_jobs(world.stores[A], "default\n", 0);
    sync_state_note_jobs(world.stores[B], "default\n", HOUR_MS);
    tick();
    past_record(world.stores[B], past_diagnosis(1, 100, 120));
    tick();
    past_record(world.stores[A], past_diagnosis(1, 100, 125));
    settle(&world);
    assert_all_have(&world, "1 ..120");
}

TEST(one_incident_under_two_ids_becomes_one_and_keeps_its_annotation) {
    g_auto(World) world = world_make();
    past_record(world.stores[A], past_diagnosis(1, 100, 130));
    tick();
    past_record(world.stores[B], past_diagnosis(2, 102, 131));
    send_all(&world, A);
    send_all(&world, B);
    receive_all(&world, C);
    g_autofree char *summary = summary_of(world.stores[C]);
    assert_string_equal(summary, "2 ..131");
    label(world.stores[A], 1, "backup");
    settle(&world);
    assert_all_have(&world, "1 ..130 backup");
}

TEST(an_expiry_spares_what_was_annotated_meanwhile) {
    g_auto(World) world = world_make();
    past_record(world.stores[A], past_diagnosis(1, 100, 130));
    past_record(world.stores[A], past_diagnosis(2, 200, 230));
    settle(&world);
    label(world.stores[B], 2, "keep");
    sql_execute(world.stores[A], "DELETE FROM incidents");
    settle(&world);
    assert_all_have(&world, "2 ..230 keep");
}

#define MESSAGE(kind, body)                                                                        \
    "{'culprit_fleet': 1, 'kind': '" kind "', 'worker': 'w', 'stamp': 9, 'body': " body "}"

TEST(a_malformed_message_is_refused_with_its_cause_and_changes_nothing) {
    static const char *const cases[][2] = {
        {"", "the message"},
        {"\x1f\x8b\x08 broken", "the message"},
        {"[]", "an object"},
        {"{}", "culprit_fleet"},
        {"{'culprit_fleet': 2, 'all': 'new'}", "newer culprit"},
        {"{'culprit_fleet': 1, 'kind': 'model', 'worker': 'w'}", "body"},
        {MESSAGE("poem", "{}"), "kind"},
        {MESSAGE("model", "3"), "an object"},
        {MESSAGE("model", "{'instance': 'e', 'model': 'nonsense'}"), "model"},
        {MESSAGE("model", "{'removed': true}"), "removed"},
        {MESSAGE("annotation", "{'id': 'xyz', 'label': 'a'}"), "id"},
        {MESSAGE("annotation", "{'id': '0000000000000001', 'label': 3}"), "label"},
        {MESSAGE("progress", "{'instance': 'e', 'progress_ms': 1e300}"), "progress_ms"},
        {MESSAGE("lesson", "{'instance': 'e', 'start_ms': 1, 'end_ms': 2, 'lesson': '{}'}"),
         "lesson"},
        {MESSAGE("incident", "{'id': '0000000000000001', 'instance': 'e'}"), "start"},
    };
    g_auto(World) world = world_make();
    fill(world.stores[A]);
    g_autofree char *before = past_export(world.stores[A]);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strdelimit(g_strdup(cases[i][0]), "'", '"');
        g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text));
        g_autoptr(GError) error = NULL;
        assert_int_equal(receive(world.stores[A], bytes, i + 1, &error), RECEIPT_REFUSED);
        assert_error_says(error, cases[i][1]);
        assert_int_equal(fleet_message_is_too_new(error), i == 4);
    }
    g_autofree char *after = past_export(world.stores[A]);
    assert_string_equal(after, before);
}

TEST(no_message_with_a_wrong_byte_damages_a_store) {
    g_auto(World) world = world_make();
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    fill(world.stores[A]);
    send_all(&world, A);
    for (guint trial = 0; trial < 1500; trial++) {
        size_t size = 0;
        const void *sent = g_bytes_get_data(world.stream->pdata[trial % world.stream->len], &size);
        char *text = g_memdup2(sent, size);
        text[g_rand_int_range(random, 0, (int)size)] =
            "09-\"e{x\xff"[g_rand_int_range(random, 0, 9)];
        g_autoptr(GBytes) bytes = g_bytes_new_take(text, size);
        sql_execute(world.stores[B], "UPDATE fleet_records SET stamp = 0");
        receive(world.stores[B], bytes, trial + 1, NULL);
    }
    g_autofree char *export = past_export(world.stores[B]);
    assert_contains(export, "db_disk");
}

TEST(an_incident_that_another_worker_ranks_again_keeps_its_charts) {
    g_auto(World) world = world_make();
    Diagnosis *drawn = past_diagnosis(1, 0, 30);
    curve_clear(&drawn->plot_data.objective);
    drawn->plot_data.objective =
        (Curve){PAST_START_MS, MINUTE_MS, g_new0(float, 3), 3, UNIT_NONE, 0, 1};
    past_record(world.stores[A], drawn);
    send_all(&world, A);
    receive_all(&world, B);
    Diagnosis *copy = store_load_incident(world.stores[B], 1, NULL);
    g_array_index(copy->suspects, Suspect, 0).probability = 0.5;
    past_record(world.stores[B], copy);
    send_all(&world, B);
    receive_all(&world, A);
    g_autoptr(Diagnosis) kept = store_load_incident(world.stores[A], 1, NULL);
    assert_true(g_array_index(kept->suspects, Suspect, 0).probability == 0.5);
    assert_int_equal(kept->plot_data.objective.count, 3);
}

TEST(others_take_an_incident_for_told_only_once_its_message_has_left) {
    g_auto(World) world = world_make();
    Store *teller = world.stores[A];
    past_record(teller, past_diagnosis(1, 100, 130));
    TimeMs now = PAST_START_MS + 131 * MINUTE_MS;
    sql_begin(teller, SQL_WRITE);
    tracked_incident_write(
        teller,
        &(TrackedIncident){.id = 1, .open = true, .lead = 1, .told = "fault db", .told_at = now});
    outbox_add(teller, "slack", NULL, "{}", now);
    commit(teller);
    settle(&world);
    assert_string_equal(tracked_incident_find(teller, 1).told, "fault db");
    assert_true(tracked_incident_find(world.stores[B], 1).open);
    assert_null(tracked_incident_find(world.stores[B], 1).told);
    outbox_remove(teller, "slack", INT64_MAX);
    settle(&world);
    assert_string_equal(tracked_incident_find(world.stores[B], 1).told, "fault db");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(messages_in_any_order_and_any_number_of_times_give_the_same_store),
        cmocka_unit_test(a_store_brings_what_it_had_before_it_joined),
        cmocka_unit_test(the_later_annotation_wins_and_ends_up_last_in_the_stream),
        cmocka_unit_test(concurrent_edits_of_an_annotation_are_all_kept),
        cmocka_unit_test(edits_are_kept_by_a_worker_that_has_yet_to_get_the_incident),
        cmocka_unit_test(in_any_order_of_edits_and_messages_all_agree_and_no_line_is_lost),
        cmocka_unit_test(what_a_watcher_writes_without_its_lease_yields),
        cmocka_unit_test(one_incident_under_two_ids_becomes_one_and_keeps_its_annotation),
        cmocka_unit_test(an_expiry_spares_what_was_annotated_meanwhile),
        cmocka_unit_test(a_malformed_message_is_refused_with_its_cause_and_changes_nothing),
        cmocka_unit_test(no_message_with_a_wrong_byte_damages_a_store),
        cmocka_unit_test(an_incident_that_another_worker_ranks_again_keeps_its_charts),
        cmocka_unit_test(others_take_an_incident_for_told_only_once_its_message_has_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
