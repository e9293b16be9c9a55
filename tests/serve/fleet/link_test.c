#include "serve/fleet/link.h"

#include "config/config_file.h"
#include "serve/fleet/lease.h"
#include "support/check.h"
#include "support/cluster.h"
#include "support/program.h"

#define CERTIFICATE(name, host)                                                                    \
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=" name         \
    " -addext subjectAltName=" host " -keyout " name ".key -out " name ".pem"

static Config *config_of(Scratch *scratch, const Cluster *cluster, const char *lines) {
    g_autofree char *text =
        g_strdup_printf("fleet: {nats: %s, %s}\n", cluster_urls(cluster), lines);
    Config *config = config_new(0);
    g_autoptr(GError) error = NULL;
    config_read_file(config, scratch_write(scratch, "culprit.yaml", text), &error);
    assert_no_error(error);
    return config;
}

/* With these members of the fleet section, it takes a lease; or fails, and says `expected`. */
static void assert_joins(Scratch *scratch, const Cluster *cluster, const char *members,
                         const char *expected) {
    g_autoptr(Config) config = config_of(scratch, cluster, members);
    g_auto(Link) link = {.worker = &(FleetWorker){.config = &config->fleet, .name = "w"}};
    g_autoptr(GError) error = NULL;
    kvStore *leases = link_open(&link, &error) ? leases_open(&link, &error) : NULL;
    if (expected) {
        assert_error_says(error, expected);
        assert_null(strstr(error->message, "sesame"));
    } else {
        assert_no_error(error);
        assert_int_equal(lease_claim(leases, "job", "w", &(uint64_t){0}, NULL), LEASE_OURS);
    }
    kvStore_Destroy(leases);
}

TEST(a_password_or_a_token_lets_it_in_and_is_never_shown) {
    g_autoptr(Scratch) scratch = scratch_new();
    scratch_write(scratch, "right", "sesame\r\n");
    scratch_write(scratch, "wrong", "sesame2\n");
    g_autoptr(Cluster) users =
        cluster_start(scratch_folder(scratch), 1, "authorization {user: ann, password: sesame}");
    assert_joins(scratch, users, "replicas: 1, user: ann, password_file: right", NULL);
    assert_joins(scratch, users, "user: ann, password_file: wrong", "check the credentials");
    assert_joins(scratch, users, "user: ann, password_file: absent", "absent");
    assert_joins(scratch, users, "replicas: 1", "check the credentials");
    g_autoptr(Cluster) tokens =
        cluster_start(scratch_folder(scratch), 1, "authorization {token: sesame}");
    assert_joins(scratch, tokens, "replicas: 1, token_file: right", NULL);
    assert_joins(scratch, tokens, "token_file: wrong", "check the credentials");
}

TEST(a_credentials_file_lets_it_in) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_auto(Run) run = run_shell(scratch_folder(scratch), 0,
                                "python3 '" SOURCE_DIR "/tests/serve/fleet/operator_mode.py'");
    g_autoptr(Cluster) cluster = cluster_start(scratch_folder(scratch), 1, run.out);
    assert_joins(scratch, cluster, "replicas: 1, credentials_file: user.creds", NULL);
    assert_joins(scratch, cluster, "credentials_file: stranger.creds", "check the credentials");
    assert_joins(scratch, cluster, "credentials_file: absent", "absent");
}

TEST(tls_checks_both_ends) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_auto(Run) run = run_shell(
        scratch_folder(scratch), 0,
        CERTIFICATE("own", "IP:127.0.0.1") " && " CERTIFICATE("other", "DNS:elsewhere.invalid"));
    g_autoptr(Cluster) cluster = cluster_start(
        scratch_folder(scratch), 1,
        "tls {cert_file: own.pem, key_file: own.key, ca_file: own.pem, verify: true, timeout: 30}");
    assert_joins(scratch, cluster,
                 "replicas: 1, ca_file: own.pem, cert_file: own.pem, key_file: own.key", NULL);
    assert_joins(scratch, cluster, "ca_file: other.pem, cert_file: own.pem, key_file: own.key",
                 "check ca_file");
    assert_joins(scratch, cluster, "cert_file: own.pem, key_file: own.key", "check ca_file");
    assert_joins(scratch, cluster, "ca_file: own.pem", "cannot connect");
    assert_joins(scratch, cluster, "ca_file: own.key", "PEM certificates");
    g_autoptr(Cluster) misnamed = cluster_start(
        scratch_folder(scratch), 1, "tls {cert_file: other.pem, key_file: other.key, timeout: 30}");
    assert_joins(scratch, misnamed, "ca_file: other.pem", "the host's name");
    g_autoptr(Cluster) plain = cluster_start(scratch_folder(scratch), 1, "");
    assert_joins(scratch, plain, "ca_file: own.pem", "cannot connect");
}

TEST(a_lease_has_one_holder_and_settings_that_cannot_work_are_named) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Cluster) cluster = cluster_start(scratch_folder(scratch), 1, "");
    assert_joins(scratch, cluster, "lease: 1h", "set \"replicas: 1\"");
    g_autoptr(Config) config = config_of(scratch, cluster, "replicas: 1, lease: 1h");
    g_auto(Link) link = {.worker = &(FleetWorker){.config = &config->fleet, .name = "w"}};
    assert_true(link_open(&link, NULL));
    kvStore *leases = leases_open(&link, NULL);
    uint64_t a = 0;
    uint64_t b = 0;
    assert_int_equal(lease_claim(leases, "east", "a", &a, NULL), LEASE_OURS);
    assert_int_equal(lease_claim(leases, "east", "b", &b, NULL), LEASE_THEIRS);
    uint64_t stale = a;
    assert_int_equal(lease_claim(leases, "east", "a", &a, NULL), LEASE_OURS);
    lease_release(leases, "east", stale);
    assert_int_equal(lease_claim(leases, "east", "b", &b, NULL), LEASE_THEIRS);
    assert_int_equal(lease_claim(leases, "east", "a", &stale, NULL), LEASE_OURS);
    lease_release(leases, "east", stale);
    assert_int_equal(lease_claim(leases, "east", "b", &b, NULL), LEASE_OURS);
    assert_int_equal(lease_claim(leases, "east", "a", &a, NULL), LEASE_THEIRS);
    kvStore_Destroy(leases);
    assert_joins(scratch, cluster, "replicas: 1", "leases last 1 h");
}

typedef struct {
    natsConnection *connection;
    int stop;
} Flood;

static void *flood_run(void *data) {
    static const char bytes[64 * 1024];
    Flood *flood = data;
    while (!g_atomic_int_get(&flood->stop)) {
        for (int i = 0; i < 8; i++) {
            natsConnection_Publish(flood->connection, "flood", bytes, sizeof bytes);
        }
        natsConnection_Flush(flood->connection);
    }
    return NULL;
}

TEST(a_subscription_may_end_while_its_messages_arrive) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Cluster) cluster = cluster_start(scratch_folder(scratch), 1, "");
    g_autoptr(Config) config = config_of(scratch, cluster, "replicas: 1");
    g_autoptr(natsConnection) connection = cluster_connect(cluster);
    Flood flood = {connection, false};
    GThread *thread = g_thread_new("flood", flood_run, &flood);
    for (int round = 0; round < 300; round++) {
        g_auto(Link) link = {.worker = &(FleetWorker){.config = &config->fleet, .name = "w"}};
        assert_true(link_listen(&link, "flood", NULL));
        g_autoptr(natsMsg) message = link_next(&link, 20000);
        assert_non_null(message);
    }
    g_atomic_int_set(&flood.stop, true);
    g_thread_join(thread);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_password_or_a_token_lets_it_in_and_is_never_shown),
        cmocka_unit_test(a_credentials_file_lets_it_in),
        cmocka_unit_test(tls_checks_both_ends),
        cmocka_unit_test(a_lease_has_one_holder_and_settings_that_cannot_work_are_named),
        cmocka_unit_test(a_subscription_may_end_while_its_messages_arrive),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
