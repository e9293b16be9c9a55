#include "engine/sensors/message_pairs.h"

#include "support/logged_service.h"

/* The templates that fell short by more than chance would have it. */
static void assert_short(ServiceChange change, const char *expected) {
    g_autoptr(LoggedService) service = logged_service_new(change);
    g_auto(MessageCounts) counts = message_counts_take(&service->input);
    g_autofree double *shortfalls = message_shortfalls(&counts);
    size_t found = 0;
    for (guint i = 0; i < counts.rows->len; i++) {
        if (shortfalls[i] > 4) {
            assert_contains(expected, g_array_index(counts.rows, MessageRow, i).template->text);
            found++;
        }
    }
    assert_int_equal(found, *expected ? 2 : 0);
}

TEST(a_third_of_requests_ending_early_breaks_the_ratio) {
    assert_short((ServiceChange){.abandoned = 0.33}, "rows queried, request finished");
}

TEST(a_heartbeat_is_no_companion) {
    assert_short((ServiceChange){.traffic = 0.1}, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_third_of_requests_ending_early_breaks_the_ratio),
        cmocka_unit_test(a_heartbeat_is_no_companion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
