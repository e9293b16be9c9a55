#include "engine/sensors/message_counts.h"

#include "support/logged_service.h"

TEST(surprise_is_the_root_of_the_g_statistic) {
    assert_near(count_surprise(0, 8), -4, 1e-12);
    /* 2 (20 ln 2 - 10) = 7.726 */
    assert_near(count_surprise(20, 10), 2.7795, 1e-4);
}

TEST(the_incident_is_counted_to_the_second_and_the_baseline_in_pieces) {
    g_autoptr(LoggedService) service = logged_service_new((ServiceChange){.extra = "odd"});
    size_t left_out = 0;
    frame_find_series(service->loaded->frame, loaded_messages(service->loaded, "cached"),
                      &left_out);
    service->in_objective[left_out] = true;
    g_auto(MessageCounts) counts = message_counts_take(&service->input);
    assert_int_equal(counts.baseline_count, 24);
    assert_int_equal(counts.rows->len, 6);
    double odd = 0;
    double heartbeats = 0;
    for (guint i = 0; i < counts.rows->len; i++) {
        const MessageRow *row = &g_array_index(counts.rows, MessageRow, i);
        odd += g_str_equal(row->template->text, "odd") ? row->counts[counts.baseline_count] : 0;
        heartbeats += g_str_equal(row->template->text, "alive") ? row->rate : 0;
    }
    assert_near(odd, 60, 0);
    assert_near(heartbeats, 0.5, 1e-9);
}

TEST(an_incident_that_no_log_covers_has_no_rows) {
    g_autoptr(LoggedService) service = logged_service_new((ServiceChange){0});
    service->input.time = (TimeRange){MORNING_MS + DAY_MS, MORNING_MS + 2 * DAY_MS};
    g_auto(MessageCounts) counts = message_counts_take(&service->input);
    assert_int_equal(counts.rows->len, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(surprise_is_the_root_of_the_g_statistic),
        cmocka_unit_test(the_incident_is_counted_to_the_second_and_the_baseline_in_pieces),
        cmocka_unit_test(an_incident_that_no_log_covers_has_no_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
