#include "engine/logs/tally.h"

#include "support/check.h"

TEST(sums_agree_with_a_plain_count_in_any_order_and_at_any_grain) {
    enum { SECONDS = 600 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    uint64_t counts[SECONDS] = {0};
    g_autoptr(GArray) tally = log_tally_new();
    for (int i = 0; i < 5000; i++) {
        uint32_t second = (uint32_t)g_rand_int_range(random, 0, SECONDS);
        counts[second]++;
        log_tally_add(tally, second, 1);
    }
    for (uint32_t grain = 1; grain < 100; grain *= 30) {
        log_tally_settle(&tally, grain);
        assert_true(tally->len <= SECONDS / grain);
        for (TimeMs start = 0; start < SECONDS; start += 60) {
            uint64_t expected = 0;
            for (TimeMs second = start; second < start + 60; second++) {
                expected += counts[second];
            }
            TimeRange minute = {start * SECOND_MS, (start + 60) * SECOND_MS};
            assert_int_equal(log_tally_sum(tally, minute), expected);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_agree_with_a_plain_count_in_any_order_and_at_any_grain),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
