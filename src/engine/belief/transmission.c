/*     share = (what the callee added) x (calls per request) / (what the caller added)
 *     transmission = AMPLE x min(1, share / ENOUGH) ^ STEEPNESS
 *
 * Calls per request are the ratio of their loads. Where those are not measured, a callee also
 * counts if it grew by as large a factor as its caller: it may be called many times over. */
#include "engine/belief/transmission.h"

#include <math.h>

/* Queues amplify a delay on its way up, but a failed request has a failed call behind it. */
static const double ENOUGH[SYMPTOM_KIND_COUNT] = {0.4, 0.8};
static const double STEEPNESS = 2;
static const double AMPLE = 0.9;
static const double UNSEEN = 0.9;   /* for a callee that shows nothing, called once per request */
static const double UNKNOWN = 0.25; /* for impacts that cannot be compared */
static const double LEAST_TRANSMISSION = 0.003;

static void impact_add(Impact *impact, const SeriesInfo *info, const Meaning *meaning,
                       const Shift *shift) {
    double sign = meaning->worse == WORSE_LOWER ? -1 : 1;
    double change = sign * ((double)shift->incident - shift->baseline);
    if (sign * shift->score >= SCORE_NOTABLE && change * info->unit.scale > impact->added) {
        impact->added = change * info->unit.scale;
        impact->growth = change / fabsf(shift->baseline);
        impact->scale = info->unit.dimension;
        impact->per_request = meaning->symptom == SYMPTOM_LATENCY || sign < 0 ||
                              info->unit.dimension == DIMENSION_RATIO;
    }
}

Impacts *impacts_measure(const SensorInput *input) {
    const Observations *observations = input->observations;
    Impacts *impacts = g_new0(Impacts, input->graph->count);
    for (size_t c = 0; c < input->graph->count; c++) {
        impacts[c].requests = NAN;
    }
    for (size_t series = 0; series < frame_series_count(observations->frame); series++) {
        const Meaning *meaning = &observations->meanings[series];
        const Shift *shift = &input->shifts[series];
        Impacts *impact = &impacts[input->graph->component_of[series]];
        if (meaning->role == ROLE_SYMPTOM) {
            impact_add(&impact->of[meaning->symptom], frame_series(observations->frame, series),
                       meaning, shift);
        } else if (meaning->role == ROLE_LOAD && shift->incident >= 0) {
            impact->requests =
                fmax(impact->requests, 0) + (double)shift->incident * shift->incident_coverage;
        }
    }
    return impacts;
}

double transmission(const Impacts *callee_impacts, const Impacts *caller_impacts,
                    SymptomKind kind) {
    const Impact *callee = &callee_impacts->of[kind];
    const Impact *caller = &caller_impacts->of[kind];
    double calls = callee_impacts->requests / caller_impacts->requests;
    if (callee->added == 0) { /* its trouble, if any, is out of sight: in its network, say */
        return MAX(UNSEEN * fmin(1, sqrt(calls)), LEAST_TRANSMISSION);
    }
    if (caller->added == 0 || callee->scale != caller->scale ||
        callee->per_request != caller->per_request) {
        return UNKNOWN;
    }
    double share = callee->added / caller->added;
    if (!isfinite(calls)) {
        share = fmax(share, ENOUGH[kind] * callee->growth / caller->growth);
    } else if (callee->per_request) {
        /* A rare call can still set a high quantile of the caller's latency. */
        share *= kind == SYMPTOM_LATENCY ? MAX(calls, sqrt(calls)) : calls;
    }
    return CLAMP(AMPLE * pow(share / ENOUGH[kind], STEEPNESS), LEAST_TRANSMISSION, AMPLE);
}
