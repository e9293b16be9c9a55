/* The ensemble sensor: a model from an earlier incident, here or on another instance, tells this
 * incident from its baseline and attributes a series. That vouches for a move too small to stand
 * out by itself. A model induced from this very window is left out: it would repeat what the other
 * sensors read. */
#include "engine/ensemble/induction.h"
#include "engine/sensors/move.h"

/* Of a model that makes no mistake on the window; the least accurate is only just notable. */
static const double BEST_SCORE = 8;

static void report_series(const SensorInput *input, const SeriesAttribution *found,
                          Readings *readings) {
    const Shift *shift = &input->shifts[found->series];
    Move move = move_of(&input->observations->meanings[found->series], shift->score);
    const Occurrences *records = observations_messages(input->observations, found->series);
    /* Unless it moved for the better, has no baseline, or counts requests rather than messages. */
    if (!(move.score > 0) || (records && records->worst_status > 0)) {
        return;
    }
    double merit = (found->accuracy - MIN_BALANCED_ACCURACY) / (1 - MIN_BALANCED_ACCURACY);
    double score = SCORE_NOTABLE + merit * (BEST_SCORE - SCORE_NOTABLE);
    bool is_message =
        frame_series(input->observations->frame, found->series)->kind == SERIES_MESSAGES;
    Signal signal = is_message ? SIGNAL_MESSAGES : move.signal;
    Evidence evidence =
        evidence_of_score(input, found->series, signal, copysign(score, shift->score));
    evidence.standing = evidence.surprise = evidence.rarity =
        score * shift_beyond_load(input, found->series, move) / move.score;
    readings_report(readings, input, evidence);
}

void ensemble_sense(const SensorInput *input, Readings *readings) {
    const GArray *all = input->attributions ? input->attributions->series : NULL;
    for (size_t i = 0; all && i < all->len; i++) {
        const SeriesAttribution *found = &g_array_index(all, SeriesAttribution, i);
        if (found->learned_on) {
            report_series(input, found, readings);
        }
    }
}
