#include "engine/diagnosis/baseline.h"

#include "support/check.h"

enum { EPOCHS = 4000 };

typedef struct {
    TimeMs onset; /* in minutes; the incident lasts 30 */
    const EpochState *states;
    TimeRange avoided;
} Case;

static EpochSet chosen(Case given) {
    g_autoptr(Frame) frame = frame_new(MINUTE_MS);
    for (TimeMs minute = 0; minute < EPOCHS; minute++) {
        frame_add_epoch(frame, minute * MINUTE_MS);
    }
    TimeRange incident = {given.onset * MINUTE_MS, (given.onset + 30) * MINUTE_MS};
    g_autoptr(GArray) avoided = g_array_new(false, false, sizeof(TimeRange));
    g_array_append_val(avoided, given.avoided);
    g_auto(EpochSet) candidates = baseline_candidates(frame, given.states, avoided);
    return baseline_choose(frame, &candidates, incident, given.states != NULL);
}

static size_t count_within(const EpochSet *set, size_t first, size_t end) {
    size_t count = 0;
    for (size_t i = 0; i < set->count; i++) {
        count += first <= set->epochs[i] && set->epochs[i] < end;
    }
    return count;
}

TEST(the_day_before_is_taken_short_of_a_margin) {
    g_auto(EpochSet) set = chosen((Case){.onset = 3000});
    assert_int_equal(set.count, 1440);
    assert_int_equal(set.epochs[set.count - 1], 3000 - 15 - 1);
}

TEST(with_nothing_before_it_lies_after) {
    g_auto(EpochSet) set = chosen((Case){.onset = 0});
    assert_int_equal(set.epochs[0], 30 + 15);
}

TEST(violations_unknowns_and_maintenance_are_left_out) {
    EpochState states[EPOCHS];
    for (size_t epoch = 0; epoch < EPOCHS; epoch++) {
        states[epoch] = epoch < 100 ? EPOCH_UNKNOWN : epoch < 200 ? EPOCH_VIOLATING : EPOCH_HEALTHY;
    }
    g_auto(EpochSet) set = chosen((Case){1000, states, {200 * MINUTE_MS, 300 * MINUTE_MS}});
    assert_int_equal(count_within(&set, 0, 300), 0);
    assert_int_equal(count_within(&set, 300, 985), 685);
}

TEST(earlier_days_follow_the_clocks_of_a_zone) {
    g_autoptr(GTimeZone) zone = g_time_zone_new_identifier("America/New_York");
    TimeMs monday = 1773061200 * SECOND_MS; /* 2026-03-09 09:00, the day after they went forward */
    assert_int_equal(baseline_days_back(monday, 1, zone), DAY_MS);
    assert_int_equal(baseline_days_back(monday, 2, zone), 2 * DAY_MS - HOUR_MS);
    assert_int_equal(baseline_days_back(monday, 2, NULL), 2 * DAY_MS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(earlier_days_follow_the_clocks_of_a_zone),
        cmocka_unit_test(the_day_before_is_taken_short_of_a_margin),
        cmocka_unit_test(with_nothing_before_it_lies_after),
        cmocka_unit_test(violations_unknowns_and_maintenance_are_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
