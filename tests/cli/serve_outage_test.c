/* What the API says of an SLO while its Prometheus hangs, or is gone. */
#include <signal.h>

#include "support/check.h"
#include "support/daemon.h"
#include "support/scratch.h"
#include "support/servers.h"
#include "support/story.h"

/* The clock starts eight hours before the data ends, which lasts it 96 seconds.
 */
static Daemon *watcher_start(Scratch *scratch, const char *url) {
    g_autofree char *config = g_strdup_printf(
        "prometheus: %s\nstep: 1m\nstore: store.db\nslo: " STORY_SLO "\nserve: {window: 1h}\n",
        url);
    scratch_write(scratch, "culprit.yaml", config);
    return daemon_start(scratch_folder(scratch), "--clock -8h --speed 300");
}

static void state_await(const Daemon *daemon, const char *state) {
    g_auto(Answer) slos = daemon_await(daemon, "/api/v1/slos", "slos/0/state", state);
}

TEST(an_slo_is_unknown_while_its_server_does_not_answer) {
    g_autofree char *history = story_history("600.", "", MINUTE_MS, g_get_real_time() / 1000);
    g_autoptr(Server) prometheus = server_start_prometheus(&(ServerSetup){.history = history});
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Daemon) daemon = watcher_start(scratch, server_url(prometheus));
    state_await(daemon, "healthy");
    kill(server_process(prometheus), SIGSTOP);
    g_auto(Answer) hung = daemon_await(daemon, "/api/v1/status", "current", "false");
    state_await(daemon, "unknown");
    kill(server_process(prometheus), SIGCONT);
    state_await(daemon, "healthy");
    g_autofree char *url = g_strdup(server_url(prometheus));
    g_clear_pointer(&prometheus, server_free);
    g_auto(Answer) gone = daemon_await(daemon, "/api/v1/status", "error", "*127.0.0.1*");
    state_await(daemon, "unknown");
    g_clear_pointer(&daemon, daemon_free);
    daemon = watcher_start(scratch, url);
    state_await(daemon, "unknown");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_slo_is_unknown_while_its_server_does_not_answer)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
