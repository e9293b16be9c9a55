#include "serve/fleet/shard_rpc.h"

#include "base/names.h"
#include "config/config_file.h"
#include "engine/system/blind_spot.h"
#include "serve/fleet/link.h"
#include "support/check.h"
#include "support/cluster.h"
#include "support/story.h"

static Config *shard_config(Scratch *scratch, const Cluster *cluster, size_t shard) {
    g_autofree char *text =
        g_strdup_printf("store: a.db\nslo: " STORY_SLO "\nfleet:\n  nats: %s\n  lease: 2s\n"
                        "  shards: [{name: front, inputs: a.csv}, {name: back, inputs: b.csv}]\n",
                        cluster_urls(cluster));
    Config *config = config_new(0);
    assert_true(config_read_file(config, scratch_write(scratch, "culprit.yaml", text), NULL));
    config_take_shard(config, shard);
    return config;
}

/* Returns why the other shard is left out. */
static void *lead_ask(void *lead) {
    g_auto(ShardQuestion) question = question_make();
    question.time = (TimeRange){STORY_TIME(1), STORY_TIME(2)};
    g_autoptr(GPtrArray) findings = g_ptr_array_new();
    g_autoptr(GArray) spots = blind_spots_new();
    shard_rpc_peers(lead)->ask(shard_rpc_peers(lead), &question, findings, spots, NULL);
    return g_strdup(spots->len > 0 ? g_array_index(spots, BlindSpot, 0).text : "");
}

static void messages_await(natsSubscription *tap, int count) {
    for (int i = 0; i < count; i++) {
        g_autoptr(natsMsg) message = NULL;
        assert_int_equal(natsSubscription_NextMsg(&message, tap, 20000), NATS_OK);
    }
}

/* A lead, which has started, and another shard, which has not. */
typedef struct {
    Scratch *scratch;
    Cluster *cluster;
    Config *configs[2];
    FleetWorker worker;
    Service *services[2];
    ShardRpc *rpcs[2];
    GPtrArray *neighbours;
} Pair;

static Pair *pair_new(const char *server_config) {
    Pair *pair = g_new0(Pair, 1);
    pair->scratch = scratch_new();
    pair->cluster = cluster_start(scratch_folder(pair->scratch), 1, server_config);
    pair->worker = (FleetWorker){.name = "w", .tell = tell_nobody};
    for (size_t i = 0; i < G_N_ELEMENTS(pair->rpcs); i++) {
        pair->configs[i] = shard_config(pair->scratch, pair->cluster, i);
        pair->worker.config = &pair->configs[0]->fleet;
        ClockSetting clock = {.origin = STORY_TIME(70), .speed = 1};
        pair->services[i] = service_new(pair->configs[i], clock, tell_nobody, NULL);
        pair->rpcs[i] = shard_rpc_new(&pair->worker, pair->configs[i]);
    }
    pair->neighbours = g_ptr_array_new();
    shard_rpc_start(pair->rpcs[0], pair->services[0], pair->neighbours);
    return pair;
}

static void pair_free(Pair *pair) {
    worker_stop(&pair->worker);
    for (size_t i = 0; i < G_N_ELEMENTS(pair->rpcs); i++) {
        shard_rpc_join(pair->rpcs[i]);
        service_free(pair->services[i]);
        shard_rpc_free(pair->rpcs[i]);
    }
    worker_clear(&pair->worker);
    g_ptr_array_unref(pair->neighbours);
    config_free(pair->configs[0]);
    config_free(pair->configs[1]);
    cluster_free(pair->cluster);
    scratch_free(pair->scratch);
    g_free(pair);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pair, pair_free)

TEST(a_shard_that_was_given_up_has_time_to_catch_up_when_it_arrives) {
    g_autoptr(Pair) pair = pair_new("");
    g_autofree char *before = lead_ask(pair->rpcs[0]);
    assert_contains(before, "it did not answer");

    g_autoptr(natsConnection) connection = cluster_connect(pair->cluster);
    natsSubscription *tap = NULL;
    assert_int_equal(natsConnection_SubscribeSync(&tap, connection, "culprit.instance.>"), NATS_OK);
    assert_int_equal(natsConnection_Flush(connection), NATS_OK);
    shard_rpc_start(pair->rpcs[1], pair->services[1], pair->neighbours);
    messages_await(tap, 1);
    GThread *asking = g_thread_new("lead", lead_ask, pair->rpcs[0]);
    messages_await(tap, 5); /* questions: a single try has three at most */
    service_start(pair->services[1]);
    g_autofree char *after = g_thread_join(asking);
    assert_contains(after, "b.csv");

    link_unsubscribe(&(Link){.connection = connection, .subscription = tap});
}

TEST(evidence_that_exceeds_what_nats_takes_arrives_whole) {
    g_autoptr(Pair) pair = pair_new("max_payload: 1024");
    g_autofree char *metrics = story_csv("60. 10D");
    scratch_write(pair->scratch, "b.csv", metrics);
    service_start(pair->services[1]);
    shard_rpc_start(pair->rpcs[1], pair->services[1], pair->neighbours);
    g_auto(ShardQuestion) question = question_make();
    question.time = (TimeRange){STORY_TIME(60), STORY_TIME(65)};
    g_array_append_val(question.incident, question.time);
    g_array_append_vals(question.recent, &(TimeRange){STORY_TIME(0), STORY_TIME(60)}, 1);
    g_autoptr(GPtrArray) findings = g_ptr_array_new_with_free_func((GDestroyNotify)findings_free);
    g_autoptr(GArray) spots = blind_spots_new();
    Peers *peers = shard_rpc_peers(pair->rpcs[0]);
    assert_true(peers->ask(peers, &question, findings, spots, NULL));
    assert_string_equal(spots->len > 0 ? g_array_index(spots, BlindSpot, 0).text : "", "");
    const ShardFindings *found = findings->pdata[0];
    assert_true(evidence_table_surprise(found->table, name_intern("db"), SIGNAL_DISK) >
                SCORE_PLAIN);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shard_that_was_given_up_has_time_to_catch_up_when_it_arrives),
        cmocka_unit_test(evidence_that_exceeds_what_nats_takes_arrives_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
