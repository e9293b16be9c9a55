#include "support/watched_story.h"

#include "config/config_file.h"
#include "store/incidents.h"
#include "store/outbox.h"
#include "store/tracked_incidents.h"
#include "support/check.h"
#include "support/daemon.h"

WatchedStory *watched_story_new(const char *story, const char *yaml) {
    WatchedStory *watched = g_new(WatchedStory, 1);
    *watched = (WatchedStory){scratch_new(), config_new(0), .notices = notices_new(NULL, NULL)};
    g_autofree char *metrics = story_csv(story ? story : "");
    g_autofree char *config = g_strconcat(story ? "inputs: metrics.csv\n" : "",
                                          "store: store.db\n" STORY_TOPOLOGY, yaml, NULL);
    scratch_write(watched->scratch, "metrics.csv", metrics);
    g_autoptr(GError) error = NULL;
    config_read_file(watched->config, scratch_write(watched->scratch, "culprit.yaml", config),
                     &error);
    assert_no_error(error);
    watched->store = past_store(watched->config->store);
    watched_story_restart(watched);
    return watched;
}

void watched_story_free(WatchedStory *watched) {
    watcher_free(watched->watcher);
    pushes_free(watched->pushes);
    store_free(watched->store);
    config_free(watched->config);
    notices_free(watched->notices);
    scratch_free(watched->scratch);
    g_free(watched);
}

void watched_story_restart(WatchedStory *watched) {
    g_autoptr(GError) error = NULL;
    watcher_free(watched->watcher);
    pushes_free(watched->pushes);
    watched->pushes = watched->config->serve.receives ? pushes_open(watched->config, &error) : NULL;
    assert_no_error(error);
    watched->watcher = watcher_new(watched->config, watched->pushes, NULL, &error);
    assert_no_error(error);
}

void watched_story_leap(WatchedStory *watched, int epoch) {
    watched->epoch = epoch;
    do {
        g_autoptr(GError) error = NULL;
        watcher_advance(watched->watcher, STORY_TIME(epoch) + MINUTE_MS / 2, watched->notices,
                        &error);
        assert_no_error(error);
    } while (watcher_progress(watched->watcher).is_behind);
}

void watched_story_run(WatchedStory *watched, int epoch) {
    while (watched->epoch < epoch) {
        watched_story_leap(watched, watched->epoch + 1);
    }
}

const char *watched_story_incidents(const WatchedStory *watched) {
    g_autoptr(GString) text = g_string_new(NULL);
    sql_begin(watched->store, SQL_READ);
    g_autoptr(PastIncidents) past = store_load_past_incidents(watched->store, NULL);
    for (guint i = 0; i < past->len; i++) {
        TrackedIncident known =
            tracked_incident_find(watched->store, g_array_index(past, PastIncident, i).id);
        g_string_append_printf(text, "%s%d..%d %s%s", i ? "; " : "",
                               (int)((known.time.start - PAST_START_MS) / MINUTE_MS),
                               (int)((known.time.end - PAST_START_MS) / MINUTE_MS), known.latest,
                               known.open ? ", open" : "");
    }
    assert_true(sql_end(watched->store, NULL));
    return g_intern_string(text->str);
}

uint64_t watched_story_incident_id(const WatchedStory *watched, size_t index) {
    g_autoptr(PastIncidents) past = store_load_past_incidents(watched->store, NULL);
    assert_true(index < past->len);
    return g_array_index(past, PastIncident, index).id;
}

bool watched_story_take_message(const WatchedStory *watched, const char *receiver,
                                JsonTree *message) {
    Store *standby = watcher_standby(watched->watcher);
    Store *store = standby ? standby : watched->store;
    sql_begin(store, SQL_WRITE);
    g_auto(OutboxEntry) letter = outbox_peek(store, receiver, 0);
    outbox_remove(store, receiver, letter.number);
    assert_true(sql_end(store, NULL));
    json_tree_clear(message);
    assert_true(!letter.number || json_tree_parse(message, receiver, letter.body, NULL));
    return letter.number;
}

const char *watched_story_take_events(const WatchedStory *watched) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_auto(JsonTree) message = {0};
    while (watched_story_take_message(watched, "webhook", &message)) {
        g_string_append_printf(text, "%s%s %s", text->len ? "; " : "", json_at(&message, "event"),
                               json_at(&message, "incident/causes/0/component"));
    }
    return g_intern_string(text->str);
}
