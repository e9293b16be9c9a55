/*     confidence = score / (score + EVEN)
 *
 * A user's confidence is taken at its word: it needs no baseline. */
#include "engine/sensors/confidence.h"

#include <math.h>

#include "base/text.h"

static const double EVEN = 6;
static const double SUREST = 0.95; /* a detector that says 1 is not infallible */

double confidence_of_score(double score) {
    return score / (score + EVEN);
}

double confidence_score(double confidence) {
    double capped = confidence > SUREST ? SUREST : confidence;
    return EVEN * capped / (1 - capped);
}

static Signal signal_of(const Meaning *meaning) {
    return meaning->role == ROLE_CONFIDENCE ? (Signal)meaning->part : SIGNAL_OTHER;
}

static double share_of(const SeriesInfo *info, double value) {
    return value * (info->unit.dimension == DIMENSION_RATIO ? info->unit.scale : 1);
}

void confidence_check(const Frame *frame, size_t series, Notices *notices) {
    const SeriesInfo *info = frame_series(frame, series);
    for (size_t epoch = 0; epoch < frame_epoch_count(frame); epoch++) {
        float value = frame_get(frame, series, epoch);
        if (value < 0 || (float)share_of(info, value) > 1) {
            g_autofree char *name = text_excerpt(info->name, -1);
            notices_warn(
                notices,
                "%s is declared to be a confidence, but is %g; scale it to lie from 0 to 1", name,
                value);
            return;
        }
    }
}

double confidence_read(const SensorInput *input, size_t series, const Readings *readings) {
    const Frame *frame = input->observations->frame;
    double sum = 0;
    double count = 0;
    for (size_t i = 0; i < input->incident->count; i++) {
        float value = frame_get(frame, series, input->incident->epochs[i]);
        sum += isfinite(value) ? value : 0;
        count += isfinite(value) ? 1 : 0;
    }
    if (count == 0) {
        return NAN;
    }
    double mean = sum / count;
    double confidence = CLAMP(share_of(frame_series(frame, series), mean), 0, 1);
    Evidence evidence =
        evidence_of_score(input, series, signal_of(&input->observations->meanings[series]),
                          confidence_score(confidence));
    evidence.incident = mean;
    readings_show(readings, evidence);
    return confidence;
}

void confidence_sense(const SensorInput *input, Readings *readings) {
    const Observations *observations = input->observations;
    for (size_t series = 0; series < frame_series_count(observations->frame); series++) {
        const Meaning *meaning = &observations->meanings[series];
        double confidence =
            meaning->role == ROLE_CONFIDENCE ? confidence_read(input, series, readings) : NAN;
        if (!isnan(confidence)) {
            Evidence evidence =
                evidence_of_score(input, series, signal_of(meaning), confidence_score(confidence));
            evidence.score = 0; /* it is shown already */
            evidence.size = confidence;
            readings_report(readings, input, evidence);
        }
    }
}
