#include "engine/ensemble/novelty.h"

#include <math.h>

#include "support/check.h"
#include "support/trace.h"

enum { DAY = 288, SERIES = 10, NOON = 4 * DAY + DAY / 2 };

/* The score at noon of the fifth day, when every series has a peak at each noon. */
static double score_at_noon(float last_peak, bool excluded_too) {
    g_autoptr(Observations) trace = trace_new((TraceShape){NULL, SERIES, NOON + 1, 0, 1});
    for (size_t series = 0; series < SERIES; series++) {
        const char *name = frame_series(trace->frame, series)->name;
        for (size_t noon = DAY / 2; noon <= NOON; noon += DAY) {
            trace_shift(trace, name, noon, noon + 1, noon == NOON ? last_peak : 40);
        }
    }
    trace_shift(trace, "node_m0", NOON, NOON + 1, excluded_too ? 1e9F : 0);
    const bool excluded[SERIES] = {true};
    g_autoptr(Novelty) novelty = novelty_new(trace->frame, excluded);
    for (size_t epoch = 0; epoch < NOON; epoch++) {
        assert_true(novelty_step(novelty, epoch, true) == 0 || epoch > DAY);
    }
    return novelty_step(novelty, NOON, false);
}

TEST(the_daily_peak_is_usual_and_its_absence_is_not) {
    assert_true(fabs(score_at_noon(40, false)) < 3);
    assert_true(score_at_noon(0, false) > 20);
}

TEST(the_objective_is_not_read) {
    assert_near(score_at_noon(40, true), score_at_noon(40, false), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_daily_peak_is_usual_and_its_absence_is_not),
        cmocka_unit_test(the_objective_is_not_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
