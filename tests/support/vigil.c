#include "support/vigil.h"

#include "config/config_file.h"
#include "store/incidents.h"
#include "store/outbox.h"
#include "store/tracked_incidents.h"
#include "support/check.h"
#include "support/daemon.h"

Vigil *vigil_new(const char *story, const char *yaml) {
    Vigil *vigil = g_new(Vigil, 1);
    *vigil = (Vigil){scratch_new(), config_new(0), .notices = notices_new(NULL, NULL)};
    g_autofree char *metrics = story_csv(story ? story : "");
    g_autofree char *config = g_strconcat(story ? "inputs: metrics.csv\n" : "",
                                          "store: store.db\n" STORY_TOPOLOGY, yaml, NULL);
    scratch_write(vigil->scratch, "metrics.csv", metrics);
    g_autoptr(GError) error = NULL;
    config_read_file(vigil->config, scratch_write(vigil->scratch, "culprit.yaml", config), &error);
    assert_no_error(error);
    vigil->store = past_store(vigil->config->store);
    vigil_restart(vigil);
    return vigil;
}

void vigil_free(Vigil *vigil) {
    watcher_free(vigil->watcher);
    pushes_free(vigil->pushes);
    store_free(vigil->store);
    config_free(vigil->config);
    notices_free(vigil->notices);
    scratch_free(vigil->scratch);
    g_free(vigil);
}

void vigil_restart(Vigil *vigil) {
    g_autoptr(GError) error = NULL;
    watcher_free(vigil->watcher);
    pushes_free(vigil->pushes);
    vigil->pushes = vigil->config->serve.receives ? pushes_open(vigil->config, &error) : NULL;
    assert_no_error(error);
    vigil->watcher = watcher_new(vigil->config, vigil->pushes, NULL, &error);
    assert_no_error(error);
}

void vigil_leap(Vigil *vigil, int epoch) {
    vigil->epoch = epoch;
    do {
        g_autoptr(GError) error = NULL;
        watcher_advance(vigil->watcher, STORY_TIME(epoch) + MINUTE_MS / 2, vigil->notices, &error);
        assert_no_error(error);
    } while (watcher_progress(vigil->watcher).is_behind);
}

void vigil_run(Vigil *vigil, int epoch) {
    while (vigil->epoch < epoch) {
        vigil_leap(vigil, vigil->epoch + 1);
    }
}

const char *vigil_incidents(const Vigil *vigil) {
    g_autoptr(GString) text = g_string_new(NULL);
    sql_begin(vigil->store, SQL_READ);
    g_autoptr(PastIncidents) past = store_load_past_incidents(vigil->store, NULL);
    for (guint i = 0; i < past->len; i++) {
        TrackedIncident known = case_find(vigil->store, g_array_index(past, PastIncident, i).id);
        g_string_append_printf(text, "%s%d..%d %s%s", i ? "; " : "",
                               (int)((known.time.start - PAST_START_MS) / MINUTE_MS),
                               (int)((known.time.end - PAST_START_MS) / MINUTE_MS), known.latest,
                               known.open ? ", open" : "");
    }
    assert_true(sql_end(vigil->store, NULL));
    return g_intern_string(text->str);
}

uint64_t vigil_incident_id(const Vigil *vigil, size_t index) {
    g_autoptr(PastIncidents) past = store_load_past_incidents(vigil->store, NULL);
    assert_true(index < past->len);
    return g_array_index(past, PastIncident, index).id;
}

bool vigil_take_message(const Vigil *vigil, const char *receiver, JsonTree *message) {
    Store *standby = watcher_standby(vigil->watcher);
    Store *store = standby ? standby : vigil->store;
    sql_begin(store, SQL_WRITE);
    g_auto(OutboxEntry) letter = outbox_peek(store, receiver, 0);
    outbox_remove(store, receiver, letter.number);
    assert_true(sql_end(store, NULL));
    json_tree_clear(message);
    assert_true(!letter.number || json_tree_parse(message, receiver, letter.body, NULL));
    return letter.number;
}

const char *vigil_take_events(const Vigil *vigil) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_auto(JsonTree) message = {0};
    while (vigil_take_message(vigil, "webhook", &message)) {
        g_string_append_printf(text, "%s%s %s", text->len ? "; " : "", json_at(&message, "event"),
                               json_at(&message, "incident/causes/0/component"));
    }
    return g_intern_string(text->str);
}
