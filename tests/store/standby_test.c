#include "store/standby.h"

#include "store/annotations.h"
#include "store/incidents.h"
#include "store/tracked_incidents.h"
#include "support/check.h"
#include "support/past.h"
#include "support/scratch.h"

enum { OLD_INCIDENTS = 110 }; /* more than a standby keeps the evidence of */

/* Of a watcher that has found the incident `id` since the store failed. */
static StandbyImage image_with(Store *failed, const char *instance, uint64_t id) {
    g_autoptr(Config) config = config_new(0);
    assert_true(config_set(config, "instance", instance, NULL));
    g_autoptr(Store) standby = standby_new(failed);
    Diagnosis *found = past_diagnosis(id, 5000, 5010);
    g_free(found->instance);
    found->instance = g_strdup(instance);
    past_record(standby, found);
    sql_begin(standby, SQL_WRITE);
    tracked_incident_write(standby, &(TrackedIncident){.id = id, .open = true, .lead = id});
    assert_true(sql_end(standby, NULL));
    return standby_image(standby, config);
}

TEST(a_view_has_the_old_incidents_and_those_of_every_watcher_and_takes_no_write) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Store) store = past_store(scratch_path(scratch, "store.db"));
    sql_begin(store, SQL_WRITE);
    for (int i = 1; i <= OLD_INCIDENTS; i++) {
        past_record(store, past_diagnosis((uint64_t)i, 20 * i, 20 * i + 10));
    }
    assert_true(sql_end(store, NULL));
    store->fault_text = "the disk is full";
    g_autoptr(GArray) images = g_array_new(false, false, sizeof(StandbyImage));
    g_array_set_clear_func(images, (GDestroyNotify)standby_image_clear);
    const StandbyImage both[] = {image_with(store, "east", 501), image_with(store, "west", 502)};
    g_array_append_vals(images, both, G_N_ELEMENTS(both));

    g_autoptr(Store) view = standby_view_new(images, "store.db", store);
    const uint64_t ids[] = {1, OLD_INCIDENTS, 501, 502};
    for (size_t i = 0; i < G_N_ELEMENTS(ids); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Diagnosis) incident = store_load_incident(view, ids[i], &error);
        assert_no_error(error);
        assert_int_equal(incident->id, ids[i]);
    }
    g_autoptr(GError) refusal = NULL;
    assert_false(store_annotate(view, 501, &(Annotation){.label = "backup"}, NULL, &refusal));
    assert_error_says(refusal, "nothing can be saved: the disk is full");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_view_has_the_old_incidents_and_those_of_every_watcher_and_takes_no_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
