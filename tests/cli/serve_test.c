#include <signal.h>

#include "base/time_text.h"
#include "engine/ensemble/induction.h"
#include "engine/ensemble/partition.h"
#include "engine/ensemble/trainer.h"
#include "support/check.h"
#include "support/daemon.h"
#include "support/mock.h"
#include "support/program.h"
#include "support/scratch.h"
#include "support/spans.h"
#include "support/story.h"

#define WATCHED "inputs: metrics.csv\nstore: store.db\n" STORY_TOPOLOGY
#define TOKEN "0123456789abcdef"

static void story_write(Scratch *scratch, const char *story) {
    g_autofree char *metrics = story_csv(story);
    scratch_write(scratch, "metrics.csv", metrics);
}

TEST(without_a_source_it_serves_the_store) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_auto(Run) run =
        run_shell(scratch_folder(scratch), 0,
                  "culprit diagnose --config " SHOP "/culprit.yaml --store s.db --json");
    g_autoptr(Daemon) daemon = daemon_start(scratch_folder(scratch), "--store s.db");
    g_auto(Answer) list = daemon_get(daemon, "/api/v1/incidents");
    assert_json(list.json, "incidents/0/causes/0/component", "db");
    assert_contains(run.out, json_at(&list.json, "incidents/0/id"));
    const char *const paths[] = {"/readyz",        "/metrics",       "/api/v1/status",
                                 "/api/v1/slos",   "/api/v1/models", "/api/v1/changes",
                                 "/api/v1/beliefs"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_auto(Answer) answer = daemon_get(daemon, "%s", paths[i]);
    }
}

TEST(it_finds_what_diagnose_finds_in_metrics_and_logs) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_auto(Run) run = run_shell(SHOP, 0, "culprit diagnose --json");
    g_auto(JsonTree) once = {0};
    assert_true(json_tree_parse(&once, "diagnose", run.out, NULL));
    g_autoptr(Daemon) daemon = daemon_start(SHOP, "--store %s", scratch_path(scratch, "s.db"));
    g_auto(Answer) status = daemon_await(daemon, "/api/v1/status", "ready", "true");
    g_auto(Answer) list = daemon_get(daemon, "/api/v1/incidents");
    const char *const places[] = {"incidents/#", "incidents/0/id", "incidents/0/end",
                                  "incidents/0/causes/0/part", "incidents/0/symptoms/1/series"};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        assert_json(list.json, places[i], json_at(&once, places[i]));
    }
    assert_contains(list.text, "page flush took");
}

TEST(it_watches_a_file_of_spans) {
    enum { EPOCHS = 60, EACH = 10, FAULT = 50 };
    TestSpan spans[2 * EPOCHS * EACH];
    for (unsigned i = 0; i < EPOCHS * EACH; i++) {
        double start = (double)MINUTE_MS * i / EACH;
        double ms = (i / EACH >= FAULT ? 900 : 20) + i % 7;
        spans[2 * i] = (TestSpan){1, 0, "web", "GET /", SPAN_SERVER, start, ms + 5, .trace = i};
        spans[2 * i + 1] = (TestSpan){2, 1, "db", "query", SPAN_SERVER, start + 1, ms, .trace = i};
    }
    g_autoptr(Scratch) scratch = scratch_new();
    g_autofree char *text = spans_otlp(spans, G_N_ELEMENTS(spans));
    scratch_write(scratch, "spans.json", text);
    scratch_write(scratch, "culprit.yaml",
                  "{inputs: spans.json, step: 1m, store: s.db, slo: "
                  "'span_service_latency_p50_seconds{service=\"web\"} < 0.5'}");
    g_autoptr(Daemon) daemon = daemon_start(scratch_folder(scratch), "--listen 0");
    g_auto(Answer) list = daemon_await(daemon, "/api/v1/incidents", "total", "1");
    assert_json(list.json, "incidents/0/causes/0/component", "db");
}

TEST(a_model_names_a_log_series_by_its_message) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(GString) metrics = g_string_new("time,latency\n");
    g_autoptr(GString) log = g_string_new(NULL);
    for (int minute = 0; minute < 120; minute++) {
        bool is_slow = minute >= 60 && minute < 100;
        g_autofree char *time = instant_format(STORY_TIME(minute));
        g_string_append_printf(metrics, "%s,%d\n", time, is_slow ? 9 : 1);
        for (int line = 0; line < (is_slow ? 9 : 1); line++) {
            g_string_append_printf(log, "%s %s\n", time, line ? "WARN disk is slow" : "INFO tick");
        }
    }
    scratch_write(scratch, "metrics.csv", metrics->str);
    scratch_write(scratch, "db.log", log->str);
    g_autoptr(Daemon) daemon = daemon_start(scratch_folder(scratch),
                                            "metrics.csv db.log --slo 'latency < 5' --store s.db");
    g_auto(Answer) status = daemon_await(daemon, "/api/v1/status", "ready", "true");
    g_auto(Answer) models = daemon_get(daemon, "/api/v1/models");
    assert_contains(models.text, "\"message\": \"disk is slow\"");
}

TEST(an_slo_that_has_never_had_data_grows_stale) {
    g_autoptr(Scratch) scratch = scratch_new();
    story_write(scratch, "60.");
    scratch_write(scratch, "culprit.yaml", WATCHED "slo: mistyped < 1");
    g_autoptr(Daemon) daemon = daemon_start(scratch_folder(scratch), " ");
    g_auto(Answer) status = daemon_await(daemon, "/api/v1/status", "warnings/0", "*mistyped*");
    g_auto(Answer) metrics = daemon_get(daemon, "/metrics");
    assert_contains(metrics.text, "\nculprit_staleness_seconds ");
}

static void request_ignore(const MockRequest *request G_GNUC_UNUSED, MockReply *reply,
                           void *requests) {
    reply->status = 0;
    g_async_queue_push(requests, requests);
}

TEST(a_server_that_hangs_holds_up_no_reload_and_what_is_cut_short_is_no_trouble) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(GAsyncQueue) requests = g_async_queue_new();
    g_autoptr(Mock) mock = mock_start(request_ignore, requests);
    g_autoptr(Daemon) daemon = daemon_start(
        scratch_folder(scratch), "--store s.db --speed 100 --prometheus %s", mock_url(mock));
    assert_non_null(g_async_queue_timeout_pop(requests, G_TIME_SPAN_MINUTE));
    kill(daemon_process(daemon), SIGHUP);
    daemon_await_output(daemon, "the config is reloaded");
    g_auto(Answer) status = daemon_get(daemon, "/api/v1/status");
    assert_json(status.json, "warnings/#", "0");
    assert_json(status.json, "ready", "false");
}

TEST(sighup_reloads_the_config_and_a_bad_one_leaves_the_old_in_force) {
    static const char *const refused[][2] = {
        {WATCHED "slos: a < 1", "*slos*"},
        {WATCHED "slo: web_latency_secs < 1", "*web_latency_secs*"},
        {WATCHED "slo: web_latency_seconds <", "*web_latency_seconds <*"},
        {"inputs: absent.csv\nstore: store.db", "*absent.csv*"},
        {"inputs: metrics.csv\nstore: other.db", "*restart*"},
        {WATCHED "notify: {url_file: absent.url}", "*absent.url*"},
    };
    g_autoptr(Scratch) scratch = scratch_new();
    story_write(scratch, "60.");
    scratch_write(scratch, "culprit.yaml", WATCHED "slo: " STORY_SLO);
    g_autoptr(Daemon) daemon = daemon_start(scratch_folder(scratch), "--speed 1000");
    g_auto(Answer) first = daemon_await(daemon, "/api/v1/slos", "slos/0/expression", STORY_SLO);
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) {
        scratch_write(scratch, "culprit.yaml", refused[i][0]);
        kill(daemon_process(daemon), SIGHUP);
        g_auto(Answer) status =
            daemon_await(daemon, "/api/v1/status", "config_error", refused[i][1]);
    }
    story_write(scratch, "60. 5D");
    g_auto(Answer) open = daemon_await(daemon, "/api/v1/incidents", "incidents/0/open", "true");
    scratch_write(scratch, "culprit.yaml", WATCHED "slo: " STORY_OTHER_SLO);
    kill(daemon_process(daemon), SIGHUP);
    g_auto(Answer) slos = daemon_await(daemon, "/api/v1/slos", "slos/0/expression", "api_*");
    g_auto(Answer) status = daemon_await(daemon, "/api/v1/status", "config_error", "null");
}

TEST(with_a_token_only_what_holds_no_data_is_open) {
    g_autoptr(Scratch) scratch = scratch_new();
    scratch_write(scratch, "token", TOKEN "\r\n");
    scratch_write(scratch, "culprit.yaml", "store: store.db\nserve: {token_file: token}");
    g_autoptr(Daemon) daemon = daemon_start(scratch_folder(scratch), " ");
    const char *const paths[] = {"/api/v1/incidents", "/metrics"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_auto(Answer) refused = daemon_ask(daemon, paths[i], NULL, NULL);
        assert_int_equal(refused.status, 401);
        g_auto(Answer) given = daemon_ask(daemon, paths[i], NULL, "Authorization: Bearer " TOKEN);
        assert_int_equal(given.status, 200);
    }
    g_auto(Answer) health = daemon_get(daemon, "/healthz");
    scratch_write(scratch, "token", "new" TOKEN);
    kill(daemon_process(daemon), SIGHUP);
    daemon_await_output(daemon, "reloaded");
    g_auto(Answer) old = daemon_ask(daemon, paths[0], NULL, "Authorization: Bearer " TOKEN);
    assert_int_equal(old.status, 401);
}

TEST(what_cannot_work_is_refused_at_the_start) {
    static const char *const cases[][2] = {
        {"culprit serve", "--store"},
        {"culprit serve --store s.db --listen 0.0.0.0:0", "token"},
        {"CULPRIT_TOKEN=short culprit serve --store s.db --listen 0", "guessed"},
        {"culprit serve --store s.db --listen 127.0.0.1:99999", "99999"},
    };
    g_autoptr(Scratch) scratch = scratch_new();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Run) run = run_shell(scratch_folder(scratch), 2, "timeout 60 env %s", cases[i][0]);
        assert_contains(run.err, cases[i][1]);
    }
}

TEST(partitions_that_wait_to_learn_are_counted) {
    /* The first round of learning begins in the last epoch, and its budget leaves three over. */
    enum {
        EACH = PARTITION_MAX_SERIES,
        PARTITIONS = TRAINER_BUDGET / EACH + 3,
        EPOCHS = 2 * MIN_CLASS_EPOCHS + 1
    };
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(GString) table = g_string_new("time,latency");
    for (int i = 0; i < PARTITIONS * EACH; i++) {
        g_string_append_printf(table, ",m%d{service=\"s%d\"}", i % EACH, i / EACH);
    }
    for (int epoch = 0; epoch < EPOCHS; epoch++) {
        g_string_append_printf(table, "\n%" G_GINT64_FORMAT ",%d", STORY_TIME(epoch) / SECOND_MS,
                               epoch / MIN_CLASS_EPOCHS == 1 ? 9 : 1);
        for (int i = 0; i < PARTITIONS * EACH; i++) {
            g_string_append(table, ",1");
        }
    }
    scratch_write(scratch, "metrics.csv", table->str);
    g_autoptr(Daemon) daemon =
        daemon_start(scratch_folder(scratch), "metrics.csv --slo 'latency < 5' --store s.db");
    g_auto(Answer) status = daemon_await(daemon, "/api/v1/status", "ready", "true");
    g_auto(Answer) metrics = daemon_get(daemon, "/metrics");
    assert_contains(metrics.text, "\nculprit_induction_backlog 3\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_a_source_it_serves_the_store),
        cmocka_unit_test(it_finds_what_diagnose_finds_in_metrics_and_logs),
        cmocka_unit_test(it_watches_a_file_of_spans),
        cmocka_unit_test(a_model_names_a_log_series_by_its_message),
        cmocka_unit_test(an_slo_that_has_never_had_data_grows_stale),
        cmocka_unit_test(
            a_server_that_hangs_holds_up_no_reload_and_what_is_cut_short_is_no_trouble),
        cmocka_unit_test(sighup_reloads_the_config_and_a_bad_one_leaves_the_old_in_force),
        cmocka_unit_test(with_a_token_only_what_holds_no_data_is_open),
        cmocka_unit_test(what_cannot_work_is_refused_at_the_start),
        cmocka_unit_test(partitions_that_wait_to_learn_are_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
