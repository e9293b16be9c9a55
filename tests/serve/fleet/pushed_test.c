/* A split instance that is fed by remote write, on real NATS servers. */
#include "support/check.h"
#include "support/pushing.h"
#include "support/regions.h"

#define INSTANCE                                                                                   \
    "instance: big\nslo: " STORY_SLO "\nserve: {receive: true}\n" STORY_TOPOLOGY                   \
    "fleet:\n  shards:\n    - {name: front, match: 'part!=\"db\"'}\n    - {name: back, match: "    \
    "'part=\"db\"'}\n"
#define FRONT "/api/v1/write?shard=front"
#define BACK "/api/v1/write?shard=back"

static void assert_holds(const Daemon *worker, const char *lines) {
    g_auto(Answer) metrics = daemon_get(worker, "/metrics");
    assert_contains(metrics.text, lines);
}

/* The back is pushed to two workers, so that either can take it. */
static void plot_push(Daemon *const *workers, char plot, int first, int end) {
    for (size_t i = 3; i-- > 0;) {
        if (workers[i]) {
            story_push(workers[i], i == 0 ? FRONT : BACK, plot, first, end);
        }
    }
}

TEST(each_shard_takes_its_own_series_and_a_standby_has_the_baseline) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Cluster) cluster = cluster_start(scratch_folder(scratch), 3, "");
    scratch_write(scratch, "big.yaml", INSTANCE);
    Daemon *workers[] = {worker_start(scratch, "a", cluster, "big.yaml", ""),
                         worker_start(scratch, "b", cluster, "big.yaml", ""),
                         worker_start(scratch, "c", cluster, "big.yaml", "")};
    plot_push(workers, '.', 0, 60);
    workers_await(workers, G_N_ELEMENTS(workers), 60);
    assert_string_equal(worker_jobs(workers[0]), "big/front");
    assert_holds(workers[0], "culprit_pushed_series{watch=\"big/front\"} 7\n");
    assert_holds(workers[1], "culprit_pushed_series{watch=\"big/back\"} 4\n"); /* with the SLO's */

    size_t holder = *worker_jobs(workers[1]) ? 1 : 2;
    daemon_kill(workers[holder]);
    g_clear_pointer(&workers[holder], daemon_free);
    plot_push(workers, 'D', 60, 70);
    workers_await(workers, G_N_ELEMENTS(workers), 70);
    assert_string_equal(worker_jobs(workers[3 - holder]), "big/back");
    worker_await_rows(scratch, "a", INCIDENT_ROWS, "big 60..70 fault db");
    daemon_free(workers[3 - holder]);
    daemon_free(workers[0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_shard_takes_its_own_series_and_a_standby_has_the_baseline),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
