#include "engine/slo/incidents.h"

#include "support/check.h"

/* `epochs` has a character a step: "." healthy, "X" violating, "?" unknown, " " no epoch.
 * `expected` has the incidents as [start,end), then a near miss as (start,end). */
static void assert_incidents(const char *epochs, TimeMs step, IncidentOptions options,
                             const char *expected) {
    g_autoptr(Frame) frame = frame_new(step);
    g_autofree EpochState *states = g_new(EpochState, strlen(epochs));
    for (const char *at = epochs; *at; at++) {
        if (*at != ' ') {
            states[frame_add_epoch(frame, (at - epochs) * step)] = *at == 'X'   ? EPOCH_VIOLATING
                                                                   : *at == '.' ? EPOCH_HEALTHY
                                                                                : EPOCH_UNKNOWN;
        }
    }
    g_autoptr(GArray) incidents = incidents_find(frame, states, &options);
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint i = 0; i < incidents->len; i++) {
        TimeRange range = g_array_index(incidents, TimeRange, i);
        g_string_append_printf(found, "[%d,%d)", (int)(range.start / step),
                               (int)(range.end / step));
    }
    TimeRange miss = incidents_near_miss(frame, states, incidents);
    if (!time_range_is_empty(miss)) {
        g_string_append_printf(found, "(%d,%d)", (int)(miss.start / step), (int)(miss.end / step));
    }
    assert_string_equal(found->str, expected);
}

TEST(trouble_that_has_just_begun_is_a_near_miss) {
    IncidentOptions defaults = {0};
    assert_incidents("....", MINUTE_MS, defaults, "");
    assert_incidents("XXX......XX?", MINUTE_MS, defaults, "[0,3)(9,11)");
    assert_incidents("XXX......XX.", MINUTE_MS, defaults, "[0,3)");
    assert_incidents("..XXX", MINUTE_MS, defaults, "[2,5)");
}

TEST(blips_are_dropped_and_short_recoveries_bridged) {
    IncidentOptions defaults = {0};
    assert_incidents("..XX......X..", MINUTE_MS, defaults, "(10,11)");
    assert_incidents(".XX.X.....XX..", MINUTE_MS, defaults, "[1,12)");
    assert_incidents("XXX......XXXX", MINUTE_MS, defaults, "[0,3)[9,13)");
    assert_incidents("..X..X", HOUR_MS, defaults, "[2,3)[5,6)");
}

TEST(missing_data_neither_violates_nor_recovers) {
    IncidentOptions defaults = {0};
    assert_incidents(".X?????.", MINUTE_MS, defaults, "(1,2)");
    assert_incidents("XX??????????X??", MINUTE_MS, defaults, "[0,13)");
    assert_incidents("XXX                               XXX", MINUTE_MS, defaults, "[0,3)[34,37)");
}

TEST(options_replace_the_defaults) {
    assert_incidents("X.X..X", MINUTE_MS, (IncidentOptions){MINUTE_MS, MINUTE_MS}, "[0,3)[5,6)");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(trouble_that_has_just_begun_is_a_near_miss),
        cmocka_unit_test(blips_are_dropped_and_short_recoveries_bridged),
        cmocka_unit_test(missing_data_neither_violates_nor_recovers),
        cmocka_unit_test(options_replace_the_defaults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
