/* engine/series/counter.h: telling running totals from levels, and turning them into rates. */
#pragma once

#include "engine/series/samples.h"
#include "engine/series/series_info.h"
#include "engine/series/tally.h"

/* Whether the series is a running total, by `tally`, its name and its shape. */
bool counter_recognise(const SeriesInfo *info, Tally tally, Samples sampled);

/* A query whose step is finer than the scrapes repeats each total until the next scrape, which as
 * a rate would be zeros and spikes. Drops such repeats, and returns the step of what is left. */
TimeMs counter_drop_repeats(Samples *sampled, TimeMs step_ms);

/* Replaces totals by the rate per second since the sample before. Drops the samples that have
 * none: the first, one after a long gap, and one that fell without restarting. */
void counter_to_rates(Samples *sampled, TimeMs step_ms);
