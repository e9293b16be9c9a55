/* The deviation sensor: a sustained shift of a series from its baseline, in the direction that
 * hurts. A signal's score is the largest of its series' scores, each divided by three allowances:
 *
 * - for brevity: a short window may be one spike, of any height, so its score is taken to the
 *   power n / (n + BRIEF) for n epochs.
 * - for chance, as windows of the baseline show it. Only components with a high score need this.
 * - for drift. When a resource has moved on most components, the baseline is stale, and only what
 *   stands out from them counts. */
#include "engine/sensors/move.h"

#include <math.h>

#include "base/statistics.h"
#include "engine/sensors/chance.h"

static const double BRIEF = 0.3;
/* The score that the median component may have before it counts as drift. */
static const double DRIFT = 1.5;
enum { LEAST_COMPONENTS_FOR_DRIFT = 5 };

typedef Reading Tally[SIGNAL_COUNT];

static Move series_move(const SensorInput *input, size_t series) {
    return move_of(&input->observations->meanings[series], input->shifts[series].score);
}

static void component_tally(const SensorInput *input, const Component *component, float *allowances,
                            Tally tally) {
    double highest = 0;
    for (size_t i = 0; i < component->series.count; i++) {
        size_t series = component->series.items[i];
        double score = series_is_judged(input, series) ? series_move(input, series).score : 0;
        allowances[series] =
            (float)pow(1 + score, BRIEF / (BRIEF + (double)input->incident->count));
        highest = MAX(highest, score);
    }
    if (highest > SCORE_BY_CHANCE) {
        chance_allow(input, component, allowances);
    }
    for (size_t i = 0; i < component->series.count; i++) {
        size_t series = component->series.items[i];
        if (series_is_judged(input, series)) {
            Move move = series_move(input, series);
            double beyond_load = move_beyond_load(input, series, move);
            Reading *reading = &tally[move.signal];
            *reading = (Reading){true, MAX(reading->score, move.score / allowances[series]),
                                 MAX(reading->beyond_load, beyond_load / allowances[series])};
        }
    }
}

static double drift_of(Tally *tallies, size_t count, Signal signal) {
    g_autofree float *scores = g_new(float, count);
    size_t measured = 0;
    for (size_t c = 0; c < count && signal <= SIGNAL_HOST; c++) {
        if (tallies[c][signal].measured) {
            scores[measured++] = (float)tallies[c][signal].beyond_load;
        }
    }
    return measured < LEAST_COMPONENTS_FOR_DRIFT
               ? 1
               : MAX(1, statistics_median(scores, measured) / DRIFT);
}

void deviation_sense(const SensorInput *input, Readings *readings) {
    const CallGraph *graph = input->graph;
    size_t series_count = frame_series_count(input->observations->frame);
    g_autofree Tally *tallies = g_new0(Tally, graph->count);
    g_autofree float *allowances = g_new(float, series_count);
#pragma omp parallel for schedule(dynamic, 8) if (graph->count > 64)
    for (size_t c = 0; c < graph->count; c++) {
        component_tally(input, &graph->components[c], allowances, tallies[c]);
    }
    double drift[SIGNAL_COUNT];
    for (Signal signal = 0; signal < SIGNAL_COUNT; signal++) {
        drift[signal] = drift_of(tallies, graph->count, signal);
        for (size_t c = 0; c < graph->count; c++) {
            const Reading *reading = &tallies[c][signal];
            if (reading->measured) {
                readings_report(readings, c, signal, reading->score / drift[signal],
                                reading->beyond_load / drift[signal]);
            }
        }
    }
    for (size_t series = 0; series < series_count; series++) {
        const Shift *shift = &input->shifts[series];
        if (fabsf(shift->score) >= SCORE_NOTABLE && series_is_judged(input, series)) {
            Move move = series_move(input, series);
            double score = move.score / allowances[series] / drift[move.signal];
            readings_add_evidence(readings,
                                  (Evidence){series, move.signal, copysign(score, shift->score),
                                             shift->baseline, shift->incident});
        }
    }
}
