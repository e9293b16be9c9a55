#include "engine/series/frame.h"

#include <math.h>

#include "engine/series/epoch_set.h"
#include "support/check.h"

enum { SERIES = 37, EPOCHS = 150 };

static Frame *empty_frame(void) {
    Frame *frame = frame_new(MINUTE_MS);
    for (int epoch = 0; epoch < EPOCHS; epoch++) {
        frame_add_epoch(frame, epoch * MINUTE_MS + (epoch >= 100 ? 90 * DAY_MS : 0));
    }
    for (int series = 0; series < SERIES; series++) {
        g_autofree char *name = g_strdup_printf("s%d", series);
        frame_add_series(frame, series_info_new(name));
    }
    return frame;
}

static bool same(float a, float b) {
    return a == b || (isnan(a) && isnan(b));
}

TEST(tiles_behave_as_a_plain_matrix) {
    g_autoptr(Frame) frame = empty_frame();
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    float plain[SERIES][EPOCHS];
    float values[EPOCHS];
    for (size_t series = 0; series < SERIES; series++) {
        for (size_t epoch = 0; epoch < EPOCHS; epoch++) {
            plain[series][epoch] = NAN;
        }
    }
    for (int write = 0; write < 40; write++) {
        size_t series = (size_t)g_rand_int_range(random, 0, SERIES);
        size_t epoch = (size_t)g_rand_int_range(random, 0, EPOCHS);
        bool across = g_rand_boolean(random);
        size_t count = across ? SERIES - series : EPOCHS - epoch;
        for (size_t i = 0; i < count; i++) {
            values[i] = write % 5 == 0 ? NAN : (float)g_rand_double(random);
            plain[series + (across ? i : 0)][epoch + (across ? 0 : i)] = values[i];
        }
        for (size_t i = 0; across && i < count; i++) {
            frame_set(frame, series + i, epoch, values[i]);
        }
        if (!across) {
            frame_write_series(frame, series, epoch, count, values);
        }
    }
    for (size_t series = 1; series < SERIES; series++) {
        frame_read_series(frame, series, 1, EPOCHS - 1, values);
        for (size_t epoch = 1; epoch < EPOCHS; epoch++) {
            const float *row = frame_block_row(frame, series / FRAME_BLOCK_SERIES, epoch);
            assert_true(same(values[epoch - 1], plain[series][epoch]));
            assert_true(same(row[series % FRAME_BLOCK_SERIES], plain[series][epoch]));
            assert_true(same(frame_get(frame, series, epoch), plain[series][epoch]));
        }
    }
}

static float made_up(size_t series, size_t epoch) {
    /* A series begins in the epoch of its number, and some epochs are skipped. */
    return series > epoch || epoch % 7 == 3 ? NAN : (float)(1000 * series + epoch);
}

TEST(copied_series_share_their_tiles_until_one_is_written) {
    enum { ALL = 5000, STEPS = 90, LEFT_OUT = 20 };
    g_autoptr(Frame) source = frame_new(MINUTE_MS);
    for (int64_t epoch = 0; epoch < STEPS; epoch++) {
        frame_add_grid_epoch(source, epoch * MINUTE_MS, 50 + epoch + epoch / 7 * 9);
    }
    g_autofree size_t *chosen = g_new(size_t, ALL);
    float values[STEPS];
    for (size_t series = 0; series < ALL; series++) {
        g_autofree char *name = g_strdup_printf("s%zu", series);
        for (size_t epoch = 0; epoch < STEPS; epoch++) {
            values[epoch] = made_up(series % 50, epoch);
        }
        frame_write_series(source, frame_add_series(source, series_info_new(name)), 0, STEPS,
                           values);
        chosen[series] = series + (series >= LEFT_OUT);
    }
    g_autoptr(Frame) copy = frame_new_like(source);
    frame_copy_series(copy, source, chosen, ALL - 1);
    assert_int_equal(chosen[16], 32);
    assert_ptr_equal(frame_block_row(copy, 1, 80), frame_block_row(source, 2, 80));
    for (size_t series = 0; series < ALL - 1; series++) {
        assert_string_equal(frame_series(copy, series)->name,
                            frame_series(source, chosen[series])->name);
        frame_set(copy, series, 81, -1);
        frame_read_series(copy, series, 0, STEPS, values);
        for (size_t epoch = 0; epoch < STEPS; epoch++) {
            float expected = made_up(chosen[series] % 50, epoch);
            assert_true(same(values[epoch], epoch == 81 ? -1 : expected));
            assert_true(same(frame_get(source, chosen[series], epoch), expected));
        }
    }
}

TEST(appended_epochs_outlive_their_frame_in_a_copy) {
    enum { ALL = 9000, STEPS = 70, KEPT = 2 * FRAME_BLOCK_SERIES }; /* a band fills a huge page */
    Frame *source = frame_new(MINUTE_MS);
    for (int series = 0; series < ALL; series++) {
        g_autofree char *name = g_strdup_printf("s%d", series);
        frame_add_series(source, series_info_new(name));
    }
    frame_add_epoch(source, 0); /* so the first band's tiles come one by one */
    g_autofree float *values = g_new(float, ALL);
    for (size_t epoch = 1; epoch < STEPS; epoch++) {
        for (size_t series = 0; series < ALL; series++) {
            values[series] = made_up(series % 100, epoch);
        }
        assert_int_equal(frame_append(source, (TimeMs)epoch * MINUTE_MS, values), epoch);
    }
    for (size_t i = 0; i < (size_t)ALL * STEPS; i++) {
        size_t epoch = i / ALL;
        assert_true(same(frame_get(source, i % ALL, epoch),
                         epoch > 0 ? made_up(i % ALL % 100, epoch) : NAN));
    }
    assert_true(
        isnan(frame_block_row(source, ALL / FRAME_BLOCK_SERIES, 65)[ALL % FRAME_BLOCK_SERIES]));
    size_t kept[KEPT];
    for (size_t i = 0; i < KEPT; i++) {
        kept[i] = i;
    }
    g_autoptr(Frame) copy = frame_new_like(source);
    frame_copy_series(copy, source, kept, KEPT);
    frame_free(source);
    frame_set(copy, 1, 65, -1);
    assert_true(frame_get(copy, 1, 65) == -1);
    assert_true(frame_get(copy, KEPT - 1, 65) == made_up(KEPT - 1, 65));
}

TEST(series_and_epochs_are_found) {
    g_autoptr(Frame) frame = empty_frame();
    size_t series = 99;
    assert_true(frame_find_series(frame, "s0", &series));
    assert_int_equal(series, 0);
    assert_false(frame_find_series(frame, "s", &series));
    assert_int_equal(frame_epoch_from(frame, MINUTE_MS), 1);
    assert_int_equal(frame_epoch_from(frame, DAY_MS), 100);
    assert_int_equal(frame_span(frame).end, 90 * DAY_MS + EPOCHS * MINUTE_MS);
}

static void assert_range_takes(TimeMs start_s, TimeMs end_s, size_t first, size_t count) {
    g_autoptr(Frame) frame = empty_frame();
    g_auto(EpochSet) set =
        epoch_set_in_range(frame, (TimeRange){start_s * SECOND_MS, end_s * SECOND_MS});
    assert_int_equal(set.count, count);
    assert_true(count == 0 || set.epochs[0] == first);
}

TEST(a_range_takes_the_epochs_it_mostly_covers) {
    assert_range_takes(60, 180, 1, 2);
    assert_range_takes(80, 200, 1, 2);
    assert_range_takes(100, 220, 2, 2);
    assert_range_takes(61, 62, 1, 1);
    assert_range_takes(7000, 9000, 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiles_behave_as_a_plain_matrix),
        cmocka_unit_test(copied_series_share_their_tiles_until_one_is_written),
        cmocka_unit_test(appended_epochs_outlive_their_frame_in_a_copy),
        cmocka_unit_test(series_and_epochs_are_found),
        cmocka_unit_test(a_range_takes_the_epochs_it_mostly_covers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
