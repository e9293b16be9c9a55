#include "engine/series/summary.h"

#include <math.h>

#include "base/statistics.h"
#include "support/check.h"

static Frame *random_frame(size_t epoch_count, GRand *random) {
    Frame *frame = frame_new(MINUTE_MS);
    for (size_t epoch = 0; epoch < epoch_count; epoch++) {
        frame_add_epoch(frame, (TimeMs)epoch * MINUTE_MS);
    }
    for (size_t series = 0; series < FRAME_BLOCK_SERIES; series++) {
        g_autofree char *name = g_strdup_printf("s%zu", series);
        frame_add_series(frame, series_info_new(name));
        for (size_t epoch = 0; epoch < epoch_count; epoch++) {
            if (g_rand_int_range(random, 0, FRAME_BLOCK_SERIES - 1) >= (int)series) {
                frame_set(frame, series, epoch, (float)g_rand_double(random));
            }
        }
    }
    return frame;
}

TEST(quantiles_agree_with_selection_at_every_length) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t length = 1; length <= SUMMARY_MOST_EPOCHS; length += length < 70 ? 1 : 17) {
        g_autoptr(Frame) frame = random_frame(length, random);
        g_auto(EpochSet) all = epoch_set_in_range(frame, frame_span(frame));
        Summary summaries[FRAME_BLOCK_SERIES];
        summaries_of_block(frame, 0, &all, summaries);
        for (size_t series = 0; series < FRAME_BLOCK_SERIES; series++) {
            float values[SUMMARY_MOST_EPOCHS];
            frame_read_series(frame, series, 0, length, values);
            size_t count = statistics_drop_missing(values, length);
            const Summary *summary = &summaries[series];
            assert_int_equal(summary->count, count);
            if (count == 0) {
                assert_true(isnan(summary->median) && isnan(summary->deviation));
                continue;
            }
            assert_near(summary->low, statistics_quantile(values, count, 0.05), 1e-6);
            assert_near(summary->median, statistics_median(values, count), 1e-6);
            assert_near(summary->upper_quartile, statistics_quantile(values, count, 0.75), 1e-6);
            assert_near(summary->high, statistics_quantile(values, count, 0.95), 1e-6);
        }
    }
}

TEST(a_sample_of_a_long_uniform_series_has_its_spread) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autoptr(Frame) frame = random_frame(5000, random);
    frame_set(frame, 0, 0, 1e9F);
    g_auto(EpochSet) all = epoch_set_in_range(frame, frame_span(frame));
    Summary summaries[FRAME_BLOCK_SERIES];
    summaries_of_block(frame, 0, &all, summaries);
    assert_near(summaries[0].median, 0.5, 0.06);
    assert_near(summaries[0].deviation, sqrt(1.0 / 12), 0.02);
    assert_near(summaries[5].deviation, sqrt(1.0 / 12), 0.03);
    assert_near(summaries[5].coverage, 2.0 / 3, 0.06);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantiles_agree_with_selection_at_every_length),
        cmocka_unit_test(a_sample_of_a_long_uniform_series_has_its_spread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
