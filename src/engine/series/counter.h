/* engine/series/counter.h: telling running totals from levels, and turning them into rates. */
#pragma once

#include "engine/series/counter_hint.h"
#include "engine/series/samples.h"
#include "engine/series/series_info.h"

/* Whether the series is a running total: by `counter_hint`, else by its name, else by its shape. */
bool counter_recognise(const SeriesInfo *info, CounterHint counter_hint, Samples sampled);

/* Whether its name is one that Prometheus' conventions keep for running totals. */
bool counter_is_conventional(const SeriesInfo *info);

/* A query whose step is finer than the scrapes repeats each total until the next scrape, which as
 * a rate would be zeros and spikes. Drops such repeats, and returns the step of what is left. */
TimeMs counter_drop_repeats(Samples *sampled, TimeMs step_ms);

/* Replaces totals by the rate per second since the sample before. Drops the samples that have
 * none: one after a long gap, one that fell without restarting, and the first, unless the total
 * began at zero just before it, and after `earliest`. */
void counter_to_rates(Samples *sampled, TimeMs step_ms, TimeMs earliest);

/* The same for one sample, given how much the total rises in a step when it does. NaN for none. */
double counter_rate(Sample before, Sample after, double mean_rise, TimeMs step_ms);

/* Whether a total may have been zero a step ago. */
bool counter_is_fresh(double total, double mean_rise);
