#include "support/cluster.h"

#include <signal.h>
#include <sys/wait.h>

#include "support/check.h"
#include "support/program.h"
#include "support/servers.h"

#define PROGRAM SOURCE_DIR "/build/packages/usr/sbin/nats-server"
enum { MOST_NODES = 3, ASK_MS = 500 };

struct Cluster {
    Scratch *scratch;
    char *folder;
    char *config;
    size_t count;
    unsigned ports[MOST_NODES];
    unsigned route_ports[MOST_NODES];
    GPid processes[MOST_NODES]; /* 0 while dead */
    GString *urls;
};

static const char *node_path(const Cluster *cluster, size_t node, const char *extension) {
    g_autofree char *name = g_strdup_printf("%zu.%s", node, extension);
    return scratch_path(cluster->scratch, name);
}

static char *node_config(const Cluster *cluster, size_t node) {
    GString *text = g_string_new(cluster->config);
    g_string_append_printf(text,
                           "\nserver_name: n%zu\nlisten: \"127.0.0.1:%u\"\n"
                           "jetstream { store_dir: \"%s\" }\n",
                           node, cluster->ports[node], node_path(cluster, node, "data"));
    if (cluster->count > 1) {
        g_string_append_printf(text, "cluster { name: c, listen: \"127.0.0.1:%u\", routes: [\n",
                               cluster->route_ports[node]);
        for (size_t other = 0; other < cluster->count; other++) {
            g_string_append_printf(text, "\"nats://127.0.0.1:%u\"\n", cluster->route_ports[other]);
        }
        g_string_append(text, "] }\n");
    }
    return g_string_free(text, false);
}

/* False if something else has one of its ports. */
static bool node_start(Cluster *cluster, size_t node) {
    g_autofree char *config = node_config(cluster, node);
    assert_true(g_file_set_contents(node_path(cluster, node, "conf"), config, -1, NULL));
    g_autofree char *line =
        g_strdup_printf("'" PROGRAM "' -c '%s'", node_path(cluster, node, "conf"));
    const char *path = node_path(cluster, node, "log");
    cluster->processes[node] = server_spawn(cluster->folder, line, (char *[]){NULL}, path);
    for (gint64 end = g_get_monotonic_time() + SERVER_TIMEOUT;; g_usleep(SERVER_PAUSE)) {
        g_autofree char *log = NULL;
        assert_true(g_file_get_contents(path, &log, NULL, NULL));
        if (strstr(log, "address already in use")) {
            cluster_kill(cluster, node);
            return false;
        }
        if (strstr(log, "Server is ready") &&
            (cluster->count == 1 || strstr(log, "Listening for route connections"))) {
            return true;
        }
        if (g_get_monotonic_time() > end) {
            fail_msg("NATS did not start:\n%s", log);
        }
    }
}

static void node_wipe(const Cluster *cluster, size_t node) {
    g_auto(Run) run = run_shell(scratch_folder(cluster->scratch), 0, "rm -rf %zu.data", node);
}

static void nodes_stop(Cluster *cluster) {
    for (size_t node = 0; node < cluster->count; node++) {
        cluster_kill(cluster, node);
        node_wipe(cluster, node);
    }
}

Cluster *cluster_start(const char *folder, size_t count, const char *config) {
    if (!g_file_test(PROGRAM, G_FILE_TEST_EXISTS)) {
        fail_msg("there is no " PROGRAM "; scripts/test unpacks the servers");
    }
    Cluster *cluster = g_new(Cluster, 1);
    *cluster = (Cluster){scratch_new(), g_strdup(folder), g_strdup(config), count,
                         .urls = g_string_new("[")};
    for (bool started = false; !started;) {
        nodes_stop(cluster);
        for (size_t node = 0; node < count; node++) {
            cluster->ports[node] = free_port();
            cluster->route_ports[node] = free_port();
        }
        started = true;
        for (size_t node = 0; started && node < count; node++) {
            started = node_start(cluster, node);
        }
    }
    for (size_t node = 0; node < count; node++) {
        g_string_append_printf(cluster->urls, "'127.0.0.1:%u'%s", cluster->ports[node],
                               node + 1 < count ? ", " : "]");
    }
    return cluster;
}

void cluster_free(Cluster *cluster) {
    nodes_stop(cluster);
    scratch_free(cluster->scratch);
    g_string_free(cluster->urls, true);
    g_free(cluster->config);
    g_free(cluster->folder);
    g_free(cluster);
}

const char *cluster_urls(const Cluster *cluster) {
    return cluster->urls->str;
}

void cluster_kill(Cluster *cluster, size_t node) {
    if (cluster->processes[node]) {
        kill(cluster->processes[node], SIGKILL);
        waitpid(cluster->processes[node], NULL, 0);
        cluster->processes[node] = 0;
    }
}

void cluster_restart(Cluster *cluster, size_t node, bool wiped) {
    cluster_kill(cluster, node);
    if (wiped) {
        node_wipe(cluster, node);
    }
    for (gint64 end = g_get_monotonic_time() + SERVER_TIMEOUT; !node_start(cluster, node);) {
        assert_true(g_get_monotonic_time() < end);
    }
}

natsConnection *cluster_connect(const Cluster *cluster) {
    size_t node = 0;
    while (!cluster->processes[node]) {
        node++;
    }
    g_autofree char *url = g_strdup_printf("nats://127.0.0.1:%u", cluster->ports[node]);
    natsConnection *connection = NULL;
    for (gint64 end = g_get_monotonic_time() + SERVER_TIMEOUT;
         natsConnection_ConnectTo(&connection, url) != NATS_OK; g_usleep(SERVER_PAUSE)) {
        assert_true(g_get_monotonic_time() < end);
    }
    return connection;
}

size_t cluster_leader(const Cluster *cluster, const char *stream) {
    g_autoptr(natsConnection) connection = cluster_connect(cluster);
    jsCtx *jetstream = NULL;
    assert_int_equal(natsConnection_JetStream(&jetstream, connection, &(jsOptions){.Wait = ASK_MS}),
                     NATS_OK);
    size_t leader = MOST_NODES;
    for (gint64 end = g_get_monotonic_time() + SERVER_TIMEOUT; leader == MOST_NODES;
         g_usleep(SERVER_PAUSE)) {
        assert_true(g_get_monotonic_time() < end);
        jsStreamInfo *info = NULL;
        js_GetStreamInfo(&info, jetstream, stream, NULL, NULL);
        const char *name = info && info->Cluster ? info->Cluster->Leader : NULL;
        leader = name && *name                 ? (size_t)(name[1] - '0')
                 : info && cluster->count == 1 ? 0
                                               : MOST_NODES;
        jsStreamInfo_Destroy(info);
    }
    jsCtx_Destroy(jetstream);
    return leader;
}

void tell_nobody(const char *kind G_GNUC_UNUSED, const char *text G_GNUC_UNUSED) {
}
