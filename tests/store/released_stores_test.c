/* The records of the stores in tests/promises that no export holds, as the store reads them. */
#include "config/watched_files.h"
#include "serve/fleet/sync_state.h"
#include "store/accuracy.h"
#include "store/alerts.h"
#include "store/changes.h"
#include "store/incidents.h"
#include "store/labelled_examples.h"
#include "store/learned_bounds.h"
#include "store/models.h"
#include "store/outbox.h"
#include "store/templates.h"
#include "store/tracked_incidents.h"
#include "support/check.h"
#include "support/past.h"
#include "support/scratch.h"

#define FIRST_ID UINT64_C(0xacace6885a7b5c5a)
#define OPEN_ID UINT64_C(0xe5247a74f0f0c821)
#define AT(hour, minute) (PAST_START_MS + (hour)*HOUR_MS + (minute)*MINUTE_MS)

static Store *fixture_open(Scratch *scratch, const char *path) {
    g_autofree char *bytes = NULL;
    size_t size = 0;
    assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    return past_store(scratch_write_bytes(scratch, "culprit.db", bytes, size));
}

static Store *copy_open(Scratch *scratch) {
    return fixture_open(scratch, SOURCE_DIR "/tests/promises/store-1.db");
}

TEST(an_incident_keeps_its_evidence_and_its_signatures) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Store) store = copy_open(scratch);
    g_autoptr(Diagnosis) first = store_load_incident(store, FIRST_ID, NULL);
    assert_true(first->time.start == AT(2, 0) && first->time.end == AT(2, 30));
    assert_true(first->verdict == VERDICT_FAULT && first->load == LOAD_NORMAL);
    assert_int_equal(first->objective.unit.dimension, DIMENSION_TIME);
    assert_int_equal(first->plot_data.objective.step_ms, MINUTE_MS);
    assert_string_equal(g_array_index(first->suspects, Suspect, 0).replica, "db-0");
    assert_string_equal(first->annotation.note, "moved to 04:00");
    assert_int_equal(g_array_index(first->epochs, EpochSignature, 0).start, AT(2, 0));
    g_autoptr(PastIncidents) past = store_load_past_incidents(store, NULL);
    assert_int_equal(past->len, 8);
    assert_string_equal(past_incident_at(past, 0)->suspect, "db");
    assert_string_equal(past_incident_at(past, 0)->objective, "web_latency_seconds < 500ms");
}

TEST(what_was_learned_is_kept) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Store) store = copy_open(scratch);
    g_autoptr(Ensemble) models = store_load_models(store, "shop", false, NULL);
    assert_int_equal(ensemble_member(models, 0)->model->terms[0].ratio.family, FAMILY_GAMMA);
    assert_int_equal(ensemble_member(models, 0)->trust.alarms[VIOLATING], 100);
    g_autoptr(GArray) templates = store_load_templates(store, NULL);
    assert_int_equal(templates->len, 2);
    g_autoptr(GArray) labelled_examples = store_load_labelled_examples(store, NULL);
    assert_int_equal(labelled_examples->len, 5); /* four windows, and the annotation outside them */
}

TEST(the_watcher_finds_its_place) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Store) store = copy_open(scratch);
    sql_begin(store, SQL_READ);
    assert_int_equal(progress_read(store, "shop"), AT(10, 0));
    g_autoptr(GArray) tracked = tracked_incidents_read(store, "shop");
    TrackedIncident open = tracked_incidents_open_under(tracked, "web_latency_seconds < 500ms");
    assert_true(open.id == OPEN_ID && open.lead == OPEN_ID && open.candidate_since == AT(10, 0));
    assert_string_equal(open.cause, "fault db");
    assert_string_equal(open.told, "fault db");
    assert_true(tracked_incident_find(store, FIRST_ID).done);

    g_autoptr(GArray) alerts = alerts_read_latest(store, 10);
    const Alert *alert = &g_array_index(alerts, Alert, 0);
    assert_int_equal(alerts->len, 2);
    assert_string_equal(alert->name, "ShopSlow");
    assert_true(alert->incident == OPEN_ID && alert->settled && alert->time.end == 0);
    assert_true(alert[1].time.start == AT(6, 5) && alert[1].time.end == AT(6, 30));

    assert_int_equal(outbox_count(store), 3);
    g_auto(OutboxEntry) letter = outbox_peek(store, "shop/webhook", 0);
    assert_contains(letter.body, "e5247a74f0f0c821/opened/");

    g_autoptr(GArray) periods = accuracy_read(store, "shop", 100);
    const Period *period = &g_array_index(periods, Period, 6);
    assert_int_equal(periods->len, 10);
    assert_true(period->start == AT(6, 0) && period->model_count == 3);
    assert_true(period->confusion.alarms[HEALTHY] == 1 &&
                period->confusion.alarms[VIOLATING] == 27);
    assert_true(sql_end(store, NULL));
}

TEST(changes_are_kept_and_a_watched_file_is_missed) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Store) store = copy_open(scratch);
    g_autoptr(Config) config = config_new(0);
    config_set(config, "instance", "shop", NULL);
    g_array_append_vals(config->watched_files, &(WatchedFile){.path = g_strdup("/etc/shop/my.cnf")},
                        1);
    assert_true(store_check_watched_files(store, config, AT(11, 0), NULL, NULL));
    g_autoptr(GArray) changes = changes_new();
    assert_true(store_load_changes(store, "shop", (TimeRange){AT(0, 0), AT(12, 0)}, changes, NULL));
    const Change *change = &g_array_index(changes, Change, 0);
    assert_int_equal(changes->len, 2);
    assert_true(change->kind == CHANGE_CONFIG && change->time.end == AT(1, 5));
    assert_string_equal(change->component, "cache");
    assert_string_equal(change[1].text, "/etc/shop/my.cnf was removed");
}

TEST(a_worker_keeps_its_sync_state) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Store) store = copy_open(scratch);
    sql_begin(store, SQL_WRITE);
    sync_state_open(store);
    g_autofree char *jobs = sync_state_jobs(store);
    assert_non_null(jobs);
    int64_t stream = query_run(query_new(store, "SELECT stream_created FROM fleet", NULL));
    assert_true(sync_state_attach(store, stream) > 0);
    assert_int_equal(sync_state_attach(store, stream + 1), 0);
    g_autoptr(GArray) records = sync_state_unsent(store, 1000);
    g_autoptr(GHashTable) kinds = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < records->len; i++) {
        const OutgoingRecord *record = &g_array_index(records, OutgoingRecord, i);
        assert_non_null(record->bytes);
        g_hash_table_add(kinds, (void *)record->kind);
    }
    assert_int_equal(g_hash_table_size(kinds), 9);
    assert_true(sql_end(store, NULL));
}

TEST(an_upgrade_makes_the_part_of_a_cause_searchable) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Store) store = copy_open(scratch);
    g_autoptr(PastIncidents) past = store_load_past_incidents(store, NULL);
    assert_string_equal(past_incident_at(past, 0)->keywords, "disk");
}

TEST(format_2_keeps_an_open_incidents_bound_and_the_watchers_clock) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Store) store = fixture_open(scratch, SOURCE_DIR "/tests/promises/store-2.db");
    sql_begin(store, SQL_READ);
    g_autoptr(GArray) bounds =
        learned_bounds_in_force(store, "shop", (TimeRange){AT(20, 0), AT(23, 0)});
    const HeldBound *bound = &g_array_index(bounds, HeldBound, 0);
    assert_int_equal(bounds->len, 1);
    assert_string_equal(bound->subject, "web_latency_seconds");
    assert_near(bound->range.high, 0.252, 0.001);
    WatchClock clock = watch_clock_read(store, "shop");
    assert_true(clock.data == AT(2, 20) && clock.retention == AT(2, 20));
    assert_true(sql_end(store, NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_incident_keeps_its_evidence_and_its_signatures),
        cmocka_unit_test(what_was_learned_is_kept),
        cmocka_unit_test(the_watcher_finds_its_place),
        cmocka_unit_test(changes_are_kept_and_a_watched_file_is_missed),
        cmocka_unit_test(a_worker_keeps_its_sync_state),
        cmocka_unit_test(an_upgrade_makes_the_part_of_a_cause_searchable),
        cmocka_unit_test(format_2_keeps_an_open_incidents_bound_and_the_watchers_clock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
