/* Windows of the baseline are scored as the incident is. First each series is scaled by its own
 * usual peak, so that a bursty one does not mask its neighbours; then each signal by the usual peak
 * of its series' maximum, which is larger the more series there are. */
#include "engine/sensors/chance.h"

#include <math.h>

#include "base/statistics.h"
#include "engine/sensors/move.h"

static const double USUAL_PEAK = 0.95; /* a quantile over the windows */
enum { MOST_WINDOWS = 128, LEAST_WINDOWS = 8 };

typedef struct {
    size_t length; /* in epochs */
    size_t count;
    size_t block; /* that `summaries` are of */
    Summary summaries[MOST_WINDOWS][FRAME_BLOCK_SERIES];
    float peaks[SIGNAL_COUNT][MOST_WINDOWS];
} Trials;

bool series_is_judged(const SensorInput *input, size_t series) {
    return !isnan(input->shifts[series].score) && !input->shifts[series].counts_messages &&
           input->observations->meanings[series].role != ROLE_CONFIDENCE;
}

static void trials_load(Trials *trials, const SensorInput *input, size_t block) {
    for (size_t w = 0; w < trials->count && block != trials->block; w++) {
        size_t first = w * (input->baseline->count - trials->length) / (trials->count - 1);
        EpochSet window = {input->baseline->epochs + first, trials->length};
        summaries_of_block(input->observations->frame, block, &window, trials->summaries[w]);
    }
    trials->block = block;
}

/* One window alone, which may hold a warm-up or an earlier fault, never decides. */
static float allowance_of(float *scores, size_t count) {
    double usual = statistics_quantile(scores, count, MIN(USUAL_PEAK, 1 - 1 / (double)(count - 1)));
    return (float)MAX(1, usual / SCORE_BY_CHANCE);
}

/* The series' own allowance, for a move the way that it moved in the incident. */
static float series_try(Trials *trials, const SensorInput *input, size_t series) {
    const Shift *shift = &input->shifts[series];
    const Meaning *meaning = &input->observations->meanings[series];
    Signal signal = move_of(meaning, shift->score).signal;
    trials_load(trials, input, series / FRAME_BLOCK_SERIES);
    float scores[MOST_WINDOWS];
    float sorted[MOST_WINDOWS];
    for (size_t w = 0; w < trials->count; w++) {
        float score = shift_score(shift, &trials->summaries[w][series % FRAME_BLOCK_SERIES], NULL);
        Move move = move_of(meaning, isnan(score) ? 0 : score);
        scores[w] = sorted[w] = move.signal == signal ? (float)move.score : 0;
    }
    float allowance = allowance_of(sorted, trials->count);
    for (size_t w = 0; w < trials->count; w++) {
        trials->peaks[signal][w] = MAX(trials->peaks[signal][w], scores[w] / allowance);
    }
    return allowance;
}

void chance_allow(const SensorInput *input, const Component *component, float *allowances) {
    /* Windows shorter than the incident vary more, which errs on the side of caution. */
    size_t length = MIN(input->incident->count, input->baseline->count / LEAST_WINDOWS);
    if (length == 0) {
        return;
    }
    g_autofree Trials *trials = g_new0(Trials, 1);
    trials->length = length;
    trials->count = MIN(MOST_WINDOWS, input->baseline->count / length);
    trials->block = SIZE_MAX;
    IndexList members = component->series;
    for (size_t i = 0; i < members.count; i++) {
        if (series_is_judged(input, members.items[i])) {
            allowances[members.items[i]] *= series_try(trials, input, members.items[i]);
        }
    }
    float of_signal[SIGNAL_COUNT];
    for (Signal signal = 0; signal < SIGNAL_COUNT; signal++) {
        of_signal[signal] = allowance_of(trials->peaks[signal], trials->count);
    }
    for (size_t i = 0; i < members.count; i++) {
        size_t series = members.items[i];
        const Meaning *meaning = &input->observations->meanings[series];
        allowances[series] *= of_signal[move_of(meaning, input->shifts[series].score).signal];
    }
}
