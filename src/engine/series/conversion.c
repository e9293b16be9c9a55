#include "engine/series/conversion.h"

#include <math.h>

#include "engine/series/sample_times.h"
#include "engine/series/slo_mention.h"

void infinite_settle(const SeriesInfo *info, CounterHint counter_hint, Samples *sampled,
                     const char *const *objectives) {
    if (samples_have_infinite(*sampled)) {
        samples_settle_infinite(sampled, counter_hint != COUNTER_HINT_COUNTER &&
                                             !counter_is_conventional(info) &&
                                             slo_mention_find(objectives, info).is_named);
    }
}

/* An SLO is about the values that its author sees if its bound is in their unit, or is nearer to
 * them, by ratio, than to their rate. `sampled` rises. */
static bool is_judged_as_written(SloMention mention, Samples sampled) {
    double level = 0;
    double growth = 0;
    for (size_t i = 1; i < sampled.count; i++) {
        level += sampled.samples[i].value / (double)(sampled.count - 1);
        growth += MAX(sampled.samples[i].value - sampled.samples[i - 1].value, 0);
    }
    TimeMs length = sampled.samples[sampled.count - 1].time - sampled.samples[0].time;
    double rate = growth * SECOND_MS / (double)length;
    return mention.is_compared && !(mention.bound < sqrt(level * rate));
}

TotalsVerdict totals_recognise(const SeriesInfo *info, CounterHint counter_hint, Samples sampled,
                               const char *const *objectives) {
    bool by_shape = counter_recognise(info, counter_hint, sampled);
    if (!objectives || counter_hint != COUNTER_HINT_UNKNOWN || counter_is_conventional(info) ||
        !(by_shape || counter_recognise(info, COUNTER_HINT_EXPECTED, sampled))) {
        return by_shape ? TOTALS_YES : TOTALS_NO;
    }
    SloMention mention = slo_mention_find(objectives, info);
    if (mention.is_rate) {
        return TOTALS_YES;
    }
    if (!by_shape || is_judged_as_written(mention, sampled)) {
        return TOTALS_NO;
    }
    return mention.is_named ? TOTALS_GUESSED : TOTALS_YES;
}

TimeMs totals_to_rates(Samples *sampled, Cadence cadence, TimeMs step_ms, TimeMs earliest) {
    TimeMs own_step = counter_drop_repeats(sampled, cadence_own_step(cadence, step_ms));
    counter_to_rates(sampled, MAX(own_step, cadence.step_ms), earliest);
    return own_step;
}
