/* Workers on one real NATS server. */
#include <signal.h>

#include "base/time_text.h"
#include "serve/fleet/link.h"
#include "support/check.h"
#include "support/program.h"
#include "support/regions.h"
#include "support/servers.h"

#define FLEET "/api/v1/fleet"
#define FIRST_ID "SELECT id FROM incidents ORDER BY start_ms, instance LIMIT 1"
#define LABEL_ROWS "SELECT label FROM annotations"

static void fleet_await(const Daemon *worker, const char *place, const char *pattern) {
    g_auto(Answer) answer = daemon_await(worker, FLEET, place, pattern);
}

static long annotate(const Daemon *worker, const char *id, const char *body) {
    g_autofree char *path = g_strdup_printf("/api/v1/incidents/%s/annotation", id);
    g_auto(Answer) answer = daemon_ask(worker, path, body, NULL);
    return answer.status;
}

TEST(what_one_region_learns_is_known_in_another) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Cluster) cluster = cluster_start(scratch_folder(scratch), 1, "");
    region_write(scratch, "east", "60. 25D 15.");
    region_write(scratch, "west", "100.");
    g_autoptr(Daemon) east = worker_start(scratch, "a", cluster, "east.yaml", "");
    g_autoptr(Daemon) west = worker_start(scratch, "b", cluster, "west.yaml", "");
    workers_await((Daemon *[]){east, west}, 2, 100);
    g_auto(Run) run = run_shell(scratch_folder(scratch), 0,
                                "culprit annotate %s --store a.db --label backup --note 'at 04:00'",
                                worker_rows(scratch, "a", FIRST_ID));
    worker_await_rows(scratch, "b", LABEL_ROWS, "backup");
    worker_await_rows(scratch, "b", "SELECT count(*) > 0 FROM models", "1");

    region_write(scratch, "west", "100. 4D");
    workers_await(&west, 1, 104);
    g_auto(Answer) answer =
        daemon_get(west, "/api/v1/incidents/%s",
                   worker_rows(scratch, "b", "SELECT id FROM incidents WHERE instance = 'west'"));
    assert_json(answer.json, "incidents/0/known_as", "backup");
    assert_json(answer.json, "incidents/0/similar/0/instance", "east");
    assert_json(answer.json, "incidents/0/similar/0/note", "at 04:00");
    assert_contains(worker_rows(scratch, "b", "SELECT diagnosis FROM evidence"),
                    "\"learned_on\":\"east\"");
    g_auto(Answer) report =
        daemon_get(west, "/api/v1/incidents/%s/report", worker_rows(scratch, "b", FIRST_ID));
    assert_contains(report.text, "db_disk_busy_percent");
}

TEST(a_worker_that_is_cut_off_keeps_diagnosing_and_catches_up) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Cluster) cluster = cluster_start(scratch_folder(scratch), 1, "");
    region_write(scratch, "east", "60. 10D 10.");
    region_write(scratch, "west", "60. 10C 10.");
    g_autoptr(Daemon) east = worker_start(scratch, "a", cluster, "east.yaml", "");
    workers_await(&east, 1, 80);
    cluster_kill(cluster, 0);
    g_autoptr(Daemon) west = worker_start(scratch, "b", cluster, "west.yaml", "");
    fleet_await(east, "error", "NATS: *");
    assert_int_equal(annotate(east, worker_rows(scratch, "a", FIRST_ID), "{\"label\": \"x\"}"),
                     202);
    region_write(scratch, "east", "60. 10D 20. 10C 10.");
    worker_await_rows(scratch, "a", INCIDENT_ROWS, "east 60..70 fault db\neast 90..100 fault api");
    worker_await_rows(scratch, "b", INCIDENT_ROWS, "west 60..70 fault api");

    /* It has lost its disk, too: the workers fill the stream again. */
    cluster_restart(cluster, 0, true);
    const char *all = "east 60..70 fault db\neast 90..100 fault api\nwest 60..70 fault api";
    worker_await_rows(scratch, "a", INCIDENT_ROWS, all);
    worker_await_rows(scratch, "b", INCIDENT_ROWS, all);
    worker_await_rows(scratch, "b", LABEL_ROWS, "x");
    daemon_await_output(east, "NATS works again");
}

TEST(a_worker_that_was_only_frozen_gives_way_and_doubles_nothing) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Cluster) cluster = cluster_start(scratch_folder(scratch), 1, "");
    region_write(scratch, "east", "60. 5D");
    g_autoptr(Daemon) first = worker_start(scratch, "a", cluster, "east.yaml", "");
    workers_await(&first, 1, 65);
    g_autoptr(Daemon) second = worker_start(scratch, "b", cluster, "east.yaml", "");
    kill(daemon_process(first), SIGSTOP);
    region_write(scratch, "east", "60. 10D 20. 10C 10.");
    workers_await(&second, 1, 110);
    kill(daemon_process(first), SIGCONT);
    workers_await((Daemon *[]){first, second}, 2, 110);
    for (const char *const *name = (const char *[]){"a", "b", NULL}; *name; name++) {
        worker_await_rows(scratch, *name, INCIDENT_ROWS,
                          "east 60..70 fault db\neast 90..100 fault api");
        worker_await_rows(scratch, *name, "SELECT count(*) FROM cases WHERE done", "2");
    }
}

static void jobs_await(const Daemon *worker, size_t count) {
    for (gint64 end = g_get_monotonic_time() + SERVER_TIMEOUT;; g_usleep(SERVER_PAUSE)) {
        g_auto(GStrv) jobs = g_strsplit(worker_jobs(worker), " ", -1);
        if (g_strv_length(jobs) == count) {
            return;
        }
        assert_true(g_get_monotonic_time() < end);
    }
}

static size_t longest_list_of_numbers(const JsonNode *node) {
    size_t longest = 0;
    size_t own = 0;
    for (guint i = 0; node->children && i < node->children->len; i++) {
        const JsonNode *child = node->children->pdata[i];
        own += node->kind == JSON_ARRAY_START && child->kind == JSON_NUMBER;
        longest = MAX(longest, longest_list_of_numbers(child));
    }
    return MAX(longest, own);
}

/* Until each of `kinds` has passed. A sparkline is the longest list of numbers in any. */
static void traffic_check(natsSubscription *tap, const char *const *kinds) {
    g_autoptr(GHashTable) missing = g_hash_table_new(g_str_hash, g_str_equal);
    for (; *kinds; kinds++) {
        g_hash_table_add(missing, (char *)*kinds);
    }
    for (gint64 end = g_get_monotonic_time() + SERVER_TIMEOUT; g_hash_table_size(missing) > 0;) {
        natsMsg *sent = NULL;
        assert_true(g_get_monotonic_time() < end);
        assert_int_equal(natsSubscription_NextMsg(&sent, tap, 60000), NATS_OK);
        g_auto(FleetMessage) message = {0};
        assert_true(fleet_message_read(&message, natsMsg_GetData(sent),
                                       (size_t)natsMsg_GetDataLength(sent), NULL));
        assert_in_range(longest_list_of_numbers(message.tree.root), 0, SYMPTOM_TREND_POINTS);
        assert_in_range(natsMsg_GetDataLength(sent), 1, 4096);
        g_hash_table_remove(missing, message.envelope.kind);
        natsMsg_Destroy(sent);
    }
}

TEST(shards_are_shared_out_and_handed_back_and_send_no_series) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Cluster) cluster = cluster_start(scratch_folder(scratch), 1, "");
    g_autoptr(natsConnection) connection = cluster_connect(cluster);
    natsSubscription *tap = NULL;
    assert_int_equal(natsConnection_SubscribeSync(&tap, connection, "culprit.>"), NATS_OK);
    region_write(scratch, "big", "60. 25D");
    region_write(scratch, "east", "86.");
    g_autoptr(Daemon) first = worker_start(scratch, "a", cluster, "big.yaml, east.yaml", "");
    traffic_check(tap, (const char *[]){"hello", "question", "findings", "segment", "model",
                                        "incident", "case", "progress", NULL});
    link_unsubscribe(&(Link){.connection = connection, .subscription = tap});
    Daemon *second = worker_start(scratch, "b", cluster, "big.yaml, east.yaml", "");
    jobs_await(second, 2);
    jobs_await(first, 2);
    region_write(scratch, "big", "60. 26D");
    worker_await_rows(scratch, "a", INCIDENT_ROWS, "big 60..86 fault db");
    worker_await_rows(scratch, "b", INCIDENT_ROWS, "big 60..86 fault db");
    daemon_free(second);
    jobs_await(first, 4);

    g_auto(Answer) slos = daemon_await(first, "/api/v1/slos", "slos/#", "2");
    g_auto(Answer) metrics = daemon_get(first, "/metrics");
    assert_contains(metrics.text, "\nculprit_series{watch=\"big/back\"} ");
    g_auto(Answer) vague = daemon_ask(first, "/api/v1/changes", "{\"text\": \"v2\"}", NULL);
    assert_contains(vague.text, "add ?instance=NAME");
    g_auto(Answer) told = daemon_post(first, "/api/v1/changes?instance=east", "{'text': 'v2'}");
    assert_string_equal(worker_rows(scratch, "a", "SELECT instance FROM changes"), "east");

    workers_await(&first, 1, 86);
    cluster_kill(cluster, 0);
    region_write(scratch, "big", "60. 27D");
    worker_await_rows(scratch, "a", INCIDENT_ROWS, "big 60..87 fault db");
}

TEST(each_shard_fetches_only_its_own_series_from_prometheus) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Cluster) cluster = cluster_start(scratch_folder(scratch), 1, "");
    TimeMs end = g_get_real_time() / G_USEC_PER_SEC * SECOND_MS - HOUR_MS;
    g_autofree char *whole = story_history("200. 40D 40.", "{zone=\"a\"}", SECOND_MS, end);
    g_autoptr(GRegex) db = g_regex_new("^(db_\\w+)\\S+", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autofree char *history = g_regex_replace(db, whole, -1, 0, "\\1{zone=\"b\"}", 0, NULL);
    g_autoptr(Server) prometheus = server_start_prometheus(&(ServerSetup){.history = history});
    g_autofree char *clock = instant_format(end);
    g_autofree char *config =
        g_strdup_printf("prometheus: %s\nstep: 1s\nstore: a.db\nslo: " STORY_SLO "\n" STORY_TOPOLOGY
                        "fleet:\n  nats: %s\n  replicas: 1\n  lease: 2s\n  shards:\n"
                        "  - {name: front, match: 'zone=\"a\"'}\n"
                        "  - {name: back, match: 'zone=\"b\"'}\n",
                        server_url(prometheus), cluster_urls(cluster));
    scratch_write(scratch, "culprit.yaml", config);
    g_autoptr(Daemon) worker = daemon_start(scratch_folder(scratch), "--clock %s", clock);
    worker_await_rows(scratch, "a", "SELECT verdict || ' ' || coalesce(cause, '') FROM incidents",
                      "fault db");
    g_auto(Answer) metrics = daemon_get(worker, "/metrics");
    assert_contains(metrics.text, "\nculprit_series{watch=\"default/back\"} 4\n");
}

TEST(a_shard_that_cannot_read_is_named_as_not_seen) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Cluster) cluster = cluster_start(scratch_folder(scratch), 1, "");
    region_write(scratch, "big", "60. 10D");
    g_auto(Run) run = run_shell(scratch_folder(scratch), 0, "rm big.back.csv");
    g_autoptr(Daemon) worker = worker_start(scratch, "a", cluster, "big.yaml", "");
    worker_await_rows(scratch, "a", "SELECT count(*) FROM incidents", "1");
    assert_contains(worker_rows(scratch, "a", "SELECT diagnosis FROM evidence"), "big.back.csv");
}

TEST(malformed_messages_are_counted_and_dropped) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Cluster) cluster = cluster_start(scratch_folder(scratch), 1, "");
    g_autoptr(Daemon) worker = worker_start(scratch, "a", cluster, "", "");
    g_autoptr(natsConnection) connection = cluster_connect(cluster);
    const char *progress = "{\"culprit_fleet\": 1, \"kind\": \"progress\", \"worker\": \"w\", "
                           "\"stamp\": 1, \"body\": {\"instance\": \"e\", \"progress_ms\": 5}}";
    const char *const sent[][2] = {
        {"culprit.record.x.1", "not JSON"}, {"culprit.record.x.2", "{\"culprit_fleet\": 2}"},
        {"culprit.record.x.3", progress},   {"culprit.record.x.4", progress},
        {"culprit.record.x.5", ""},         {"culprit.hello", progress}};
    cluster_leader(cluster, "culprit");
    cluster_leader(cluster, "KV_culprit-leases");
    for (size_t i = 0; i < G_N_ELEMENTS(sent); i++) {
        assert_int_equal(natsConnection_PublishString(connection, sent[i][0], sent[i][1]), NATS_OK);
    }
    fleet_await(worker, "malformed_messages", "3");
    fleet_await(worker, "too_new_messages", "1");
    fleet_await(worker, "received_records", "1");
    daemon_await_output(worker, "upgrade this worker");
    g_auto(Answer) metrics = daemon_get(worker, "/metrics");
    assert_contains(metrics.text, "\nculprit_fleet_malformed_messages_total 3\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_one_region_learns_is_known_in_another),
        cmocka_unit_test(a_worker_that_is_cut_off_keeps_diagnosing_and_catches_up),
        cmocka_unit_test(a_worker_that_was_only_frozen_gives_way_and_doubles_nothing),
        cmocka_unit_test(shards_are_shared_out_and_handed_back_and_send_no_series),
        cmocka_unit_test(each_shard_fetches_only_its_own_series_from_prometheus),
        cmocka_unit_test(a_shard_that_cannot_read_is_named_as_not_seen),
        cmocka_unit_test(malformed_messages_are_counted_and_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
