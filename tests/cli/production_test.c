#include <math.h>

#include "base/json_reader.h"
#include "ingest/http/client.h"
#include "support/check.h"
#include "support/endings.h"
#include "support/scratch.h"
#include "support/servers.h"

enum { IRRELEVANT = 1000 };

typedef struct {
    const Server *server;
    TimeMs time;
    char *key;
    double level;
    size_t checked;
} Reading;

/* The query must give one series, at about the level that the diagnosis reports. */
static void query_check(const Reading *reading, const char *query) {
    g_autoptr(HttpClient) client = http_client_new(
        &(Endpoint){.url = (char *)server_url(reading->server)}, &(HttpOptions){0}, NULL);
    g_autoptr(GString) form = g_string_new(NULL);
    g_string_printf(form, "time=%" G_GINT64_FORMAT, reading->time / SECOND_MS);
    http_form_add(form, "query", query);
    g_auto(HttpResponse) response =
        http_client_request(client, &(HttpRequest){"/api/v1/query", .body = form->str});
    assert_contains(response.body->str, "\"value\":[");
    const char *value = strstr(response.body->str, "\"value\":[");
    assert_null(strstr(value + 1, "\"value\":["));
    assert_near(g_ascii_strtod(strstr(value, ",\"") + 2, NULL), reading->level,
                0.15 * fabs(reading->level));
}

static bool symptom_read(const JsonEvent *event, void *data, GError **error G_GNUC_UNUSED) {
    enum { SYMPTOM_DEPTH = 5 };
    Reading *reading = data;
    g_autofree char *text = g_strndup(event->text, event->length);
    if (event->kind == JSON_KEY) {
        g_free(reading->key);
        reading->key = g_steal_pointer(&text);
    } else if (event->depth == SYMPTOM_DEPTH && g_str_equal(reading->key, "incident")) {
        reading->level = g_ascii_strtod(text, NULL);
    } else if (event->depth == SYMPTOM_DEPTH && g_str_equal(reading->key, "query")) {
        query_check(reading, text);
        reading->checked++;
    }
    return true;
}

static void queries_check(const Server *server, Story story, const char *path) {
    g_autofree char *json = NULL;
    size_t size = 0;
    assert_true(g_file_get_contents(path, &json, &size, NULL));
    Reading reading = {server, .time = history_incident(story).start + 10 * MINUTE_MS};
    assert_true(json_read(path, json, size, symptom_read, &reading, NULL));
    g_free(reading.key);
    assert_true(story == STORY_DAILY_PEAK || reading.checked >= 5);
}

static void stories_check(Server *(*start)(const ServerSetup *)) {
    g_autofree char *history =
        history_text(STORY_ROLLOUT, STORY_DEAD_TARGET, IRRELEVANT, HISTORY_OPENMETRICS);
    g_autoptr(Server) server = start(&(ServerSetup){.history = history});
    g_autoptr(Scratch) scratch = scratch_new();
    g_autofree char *source = g_strconcat("--prometheus ", server_url(server), NULL);
    for (Story story = STORY_ROLLOUT; story <= STORY_DEAD_TARGET; story++) {
        ending_check(scratch_folder(scratch), source, story);
        queries_check(server, story, scratch_path(scratch, "answer.json"));
    }
}

TEST(a_rollout_a_daily_peak_a_leak_and_a_dead_target_in_prometheus) {
    stories_check(server_start_prometheus);
}

TEST(and_in_victoria_metrics) {
    stories_check(server_start_victoria_metrics);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rollout_a_daily_peak_a_leak_and_a_dead_target_in_prometheus),
        cmocka_unit_test(and_in_victoria_metrics),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
