#include "engine/diagnosis/curve.h"

#include <math.h>

#include "support/check.h"

static const Term SERIES = {.kind = TERM_SERIES};

/* Each minute's value is its number, and minutes 4 and 5 are not there. */
static Frame *ramp_new(int minutes) {
    Frame *frame = frame_new(MINUTE_MS);
    frame_add_series(frame, series_info_new("x"));
    for (int minute = 0; minute < minutes; minute++) {
        if (minute != 4 && minute != 5) {
            frame_set(frame, 0, frame_add_epoch(frame, minute * MINUTE_MS), (float)minute);
        }
    }
    return frame;
}

TEST(a_short_range_has_a_point_per_epoch_and_a_hole_stays_a_hole) {
    g_autoptr(Frame) frame = ramp_new(8);
    g_auto(Curve) curve = curve_sample(frame, &SERIES, frame_span(frame), 0);
    assert_int_equal(curve.count, 8);
    assert_near(curve.values[3], 3, 0);
    assert_true(isnan(curve.values[4]) && isnan(curve.values[5]));
    assert_near(curve.values[6], 6, 0);
}

TEST(a_long_range_is_averaged_on_either_side_of_the_anchor) {
    for (int minutes = 890; minutes < 910; minutes++) {
        g_autoptr(Frame) frame = ramp_new(minutes);
        TimeMs anchor = 101 * MINUTE_MS;
        g_auto(Curve) curve = curve_sample(frame, &SERIES, frame_span(frame), anchor);
        assert_in_range(curve.count, CURVE_MOST_POINTS / 2, CURVE_MOST_POINTS);
        assert_true(curve.start <= 0 &&
                    curve.start + (TimeMs)curve.count * curve.step_ms >= minutes * MINUTE_MS);
        assert_int_equal((anchor - curve.start) % curve.step_ms, 0);
        assert_near(curve.values[(anchor - curve.start) / curve.step_ms],
                    101 + ((double)curve.step_ms / MINUTE_MS - 1) / 2, 1e-4);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_short_range_has_a_point_per_epoch_and_a_hole_stays_a_hole),
        cmocka_unit_test(a_long_range_is_averaged_on_either_side_of_the_anchor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
