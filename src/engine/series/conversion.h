/* engine/series/conversion.h: what a series' samples are, and the values that they stand for. Files
 * and live sources both go through this. `objectives` is as in ReadOptions. */
#pragma once

#include "engine/series/counter.h"

/* To an SLO, infinity is past the bound. As evidence it is mostly a ratio whose divisor was 0, and
 * is dropped. */
void infinite_settle(const SeriesInfo *info, CounterHint counter_hint, Samples *sampled,
                     const char *const *objectives);

typedef enum {
    TOTALS_NO,
    TOTALS_YES,
    TOTALS_GUESSED, /* by their shape alone, and an SLO reads them */
} TotalsVerdict;

/* counter_recognise, with what the SLOs say of the series. */
TotalsVerdict totals_recognise(const SeriesInfo *info, CounterHint counter_hint, Samples sampled,
                               const char *const *objectives);

/* Returns how long each rate lasts in epochs of `step_ms`. `earliest` is as in counter_to_rates. */
TimeMs totals_to_rates(Samples *sampled, Cadence cadence, TimeMs step_ms, TimeMs earliest);
