/* A watcher on a real Prometheus, behind a proxy that can fail, and on a mock of Loki. */
#include "serve/watch/ingester.h"

#include "ingest/http/client.h"
#include "support/check.h"
#include "support/loki_mock.h"
#include "support/servers.h"
#include "support/watched_story.h"

#define CONFIG "prometheus: '%s'\nslo: " STORY_SLO "\nserve: {window: 2h}\n"

static Server *prometheus_start(const char *story, int epochs) {
    g_autofree char *history =
        story_history(story, "{zone=\"a\"}", MINUTE_MS, STORY_TIME(epochs) - MINUTE_MS / 2);
    return server_start_prometheus(&(ServerSetup){.history = history});
}

typedef struct {
    HttpClient *client;
    int is_down;
} Proxy;

static void request_forward(const MockRequest *request, MockReply *reply, void *data) {
    Proxy *proxy = data;
    if (g_atomic_int_get(&proxy->is_down)) {
        reply->status = 500;
        return;
    }
    g_autoptr(GString) path = g_string_append_c(g_string_new(request->path), '?');
    GHashTableIter each;
    g_hash_table_iter_init(&each, request->parameters);
    for (void *key = NULL, *value = NULL; g_hash_table_iter_next(&each, &key, &value);) {
        http_form_add(path, key, value);
    }
    g_auto(HttpResponse) response =
        http_client_request(proxy->client, &(HttpRequest){.path = path->str});
    reply->status = (unsigned)response.status;
    g_string_assign(reply->body, response.body->str);
}

TEST(an_outage_closes_nothing_and_is_caught_up_on) {
    g_autoptr(Server) prometheus = prometheus_start("130. 10D 150. 10C 20.", 320);
    g_autoptr(HttpClient) client = http_client_new(
        &(Endpoint){.url = (char *)server_url(prometheus)}, &(HttpOptions){0}, NULL);
    Proxy proxy = {client, false};
    g_autoptr(Mock) front = mock_start(request_forward, &proxy);
    g_autofree char *config = g_strdup_printf(CONFIG, mock_url(front));
    g_autoptr(WatchedStory) watched = watched_story_new(NULL, config);
    watched_story_leap(watched, 130);
    watched_story_run(watched, 135);
    assert_string_equal(watched_story_incidents(watched), "130..135 fault db, open");
    g_atomic_int_set(&proxy.is_down, true);
    g_autoptr(GError) error = NULL;
    assert_false(watcher_advance(watched->watcher, STORY_TIME(300), NULL, &error));
    assert_error_says(error, "500");
    assert_string_equal(watched_story_incidents(watched), "130..135 fault db, open");
    g_atomic_int_set(&proxy.is_down, false);
    watched_story_leap(watched, 320);
    assert_string_equal(watched_story_incidents(watched), "130..140 fault db; 290..300 fault api");
    assert_int_equal(watcher_progress(watched->watcher).epochs, 120 + 320 - 130);
}

TEST(a_day_without_scrapes_blinds_it_neither_before_nor_after) {
    g_autoptr(Server) prometheus = prometheus_start("130. 10C 20. 1440? 60. 10D", 1670);
    g_autofree char *config = g_strdup_printf(CONFIG "step: 1m\n", server_url(prometheus));
    g_autoptr(WatchedStory) watched = watched_story_new(NULL, config);
    watched_story_leap(watched, 100);
    watched_story_restart(watched);
    watched_story_leap(watched, 1598);
    assert_string_equal(watched_story_incidents(watched), "130..140 fault api");
    g_autoptr(GString) warnings = g_string_new(NULL);
    for (size_t i = 0; i < notices_warning_count(watched->notices); i++) {
        g_string_append(warnings, notices_warning(watched->notices, i));
    }
    assert_contains(warnings->str, "no data since 2026-03-02T02:4");
    watched_story_run(watched, 1603);
    watched_story_leap(watched, 1670);
    assert_string_equal(watched_story_incidents(watched),
                        "130..140 fault api; 1660..1670 fault db, open");
}

TEST(earlier_days_give_way_to_the_memory_limit) {
    g_autoptr(Server) prometheus = prometheus_start("1600. 10D 20.", 1630);
    g_autofree char *config = g_strdup_printf(CONFIG "step: 1m\n", server_url(prometheus));
    g_autoptr(WatchedStory) watched = watched_story_new(NULL, config);
    watched->config->memory_limit = (size_t)19 * 1024; /* of the window, and not of an answer */
    watched_story_leap(watched, 1600);
    watched_story_run(watched, 1630);
    assert_string_equal(watched_story_incidents(watched), "1600..1610 fault db");
    assert_contains(notices_warning(watched->notices, 0), "baseline is cut to the window");
}

/* Until `visible`, the server is as it was then: it gives no sample for a later time. */
typedef struct {
    const char *url;
    const char *part; /* of the queries that lag */
    int visible;      /* epoch */
} Laggard;

static void request_delay(const MockRequest *request, MockReply *reply, void *data) {
    Laggard *laggard = data;
    double limit = (double)STORY_TIME(g_atomic_int_get(&laggard->visible)) / SECOND_MS;
    if (g_str_has_suffix(request->path, "query_range") &&
        strstr(mock_parameter(request, "query"), laggard->part)) {
        if (g_ascii_strtod(mock_parameter(request, "start"), NULL) > limit) {
            g_string_assign(
                reply->body,
                "{\"status\":\"success\",\"data\":{\"resultType\":\"matrix\",\"result\":[]}}");
            return;
        }
        if (g_ascii_strtod(mock_parameter(request, "end"), NULL) > limit) {
            g_hash_table_insert(request->parameters, g_strdup("end"),
                                g_strdup_printf("%.0f", limit));
        }
    }
    MockRequest changed = *request;
    changed.body = ""; /* so that its parameters are sent */
    mock_relay(&changed, reply, laggard->url);
}

TEST(samples_that_reach_the_server_late_are_judged) {
    g_autoptr(Server) prometheus = prometheus_start("130. 6D 40.", 176);
    static const char *const lagging[] = {"", "db_"}; /* all, or only the cause's */
    for (size_t i = 0; i < G_N_ELEMENTS(lagging); i++) {
        Laggard laggard = {server_url(prometheus), lagging[i], 0};
        g_autoptr(Mock) front = mock_start(request_delay, &laggard);
        g_autofree char *config = g_strdup_printf(CONFIG, mock_url(front));
        g_autoptr(WatchedStory) watched = watched_story_new(NULL, config);
        for (int epoch = 126; epoch <= 150; epoch += 2) {
            g_atomic_int_set(&laggard.visible, epoch - 5);
            watched_story_leap(watched, epoch);
        }
        assert_string_equal(watched_story_incidents(watched), "130..136 fault db");
    }
}

TEST(lines_from_loki_count_once_and_its_outage_holds_up_nothing) {
    g_autoptr(Server) prometheus = prometheus_start("130. 10D", 140);
    g_auto(LokiMock) loki = loki_mock_make(5000);
    for (TimeMs time = STORY_TIME(0); time < STORY_TIME(140); time += 10 * SECOND_MS) {
        loki_mock_add(&loki, time * 1000000, "db", "%s",
                      time < STORY_TIME(130) ? "INFO checkpoint done" : "ERROR flush stalled");
    }
    g_autoptr(Mock) mock = mock_start(loki_mock_answer, &loki);
    g_autofree char *config =
        g_strdup_printf(CONFIG "loki: '%s'\n", server_url(prometheus), mock_url(mock));
    g_autoptr(WatchedStory) watched = watched_story_new(NULL, config);
    watched_story_leap(watched, 130);
    loki.lost_before = INT64_MAX;
    watched_story_leap(watched, 135);
    assert_string_equal(watched_story_incidents(watched), "130..135 fault db, open");
    loki.lost_before = 0;
    watched_story_run(watched, 140);
    assert_int_equal(watcher_snapshot(watched->watcher)->observations->logs->records, 6 * 120);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_outage_closes_nothing_and_is_caught_up_on),
        cmocka_unit_test(a_day_without_scrapes_blinds_it_neither_before_nor_after),
        cmocka_unit_test(earlier_days_give_way_to_the_memory_limit),
        cmocka_unit_test(samples_that_reach_the_server_late_are_judged),
        cmocka_unit_test(lines_from_loki_count_once_and_its_outage_holds_up_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
