/*     distance = mean over sizes i of (curve(i) - usual mean(i))^2 / usual variance(i)
 *     score = the median distance of the incident's curves / DISTANCE_PER_SCORE
 *
 * Every curve is of the same number of accesses, from an empty cache. So its shape depends on which
 * keys are asked for, and not on how fast, nor on what an earlier fault left in the cache. The
 * effective size is the most keys that any of them touches: beyond it, all are flat.
 * Cost: O(log keys) for each access used, of at most 2 x MOST_CURVES x MOST_ACCESSES. */
#include "engine/sensors/miss_ratio.h"

#include <math.h>

#include "base/statistics.h"
#include "engine/sensors/confidence.h"
#include "engine/sensors/miss_ratio_curve.h"

/* No miss ratio is steadier than this. */
static const double LEAST_DEVIATION = 0.003;
/* A curve errs at all sizes at once, so chance alone reaches 3 deviations: a distance of 9. */
static const double DISTANCE_PER_SCORE = 4;
enum { LEAST_CURVES = 8, MOST_CURVES = 16, LEAST_ACCESSES = 200, MOST_ACCESSES = 250000 };

double curve_distance(const SampledCurve *curve, const SampledCurve *usual, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < CURVE_SIZES; i++) {
        double mean = 0;
        double variance = 0;
        for (size_t k = 0; k < count; k++) {
            mean += usual[k].at[i] / (double)count;
        }
        for (size_t k = 0; k < count; k++) {
            variance += pow(usual[k].at[i] - mean, 2) / (double)(count - 1);
        }
        sum += pow(curve->at[i] - mean, 2) / MAX(variance, pow(LEAST_DEVIATION, 2));
    }
    return sum / CURVE_SIZES;
}

/* uint64_t, in order. */
static GArray *keys_during(const Accesses *trace, const Frame *frame, const EpochSet *epochs) {
    GArray *keys = g_array_new(false, false, sizeof(uint64_t));
    for (size_t i = 0; i < epochs->count; i++) {
        TimeMs start = frame_epoch_start(frame, epochs->epochs[i]);
        size_t end = accesses_from(trace, start + frame_step(frame));
        for (size_t at = accesses_from(trace, start); at < end; at++) {
            g_array_append_val(keys, g_array_index(trace->accesses, Access, at).key);
        }
    }
    return keys;
}

/* Adds curves of `length` accesses each, spread evenly over `keys`, and returns how many. */
static size_t curves_add(GPtrArray *curves, const GArray *keys, size_t length) {
    size_t count = MIN(keys->len / length, MOST_CURVES);
    for (size_t i = 0; i < count; i++) {
        MissRatioCurve *curve = miss_ratio_curve_new(MOST_ACCESSES);
        size_t first = (2 * i + 1) * keys->len / (2 * count) - length / 2;
        for (size_t at = first; at < MIN(first + length, keys->len); at++) {
            miss_ratio_curve_access(curve, g_array_index(keys, uint64_t, at));
        }
        g_ptr_array_add(curves, curve);
    }
    return count;
}

static void curves_sample(const GPtrArray *curves, SampledCurve *sampled) {
    size_t effective = 0;
    for (guint k = 0; k < curves->len; k++) {
        effective = MAX(effective, miss_ratio_curve_trace(curves->pdata[k]).keys);
    }
    for (guint k = 0; k < curves->len; k++) {
        for (size_t i = 0; i < CURVE_SIZES; i++) {
            sampled[k].at[i] =
                miss_ratio_curve_at(curves->pdata[k], (i + 1) * effective / CURVE_SIZES);
        }
    }
}

double miss_ratio_score(const SensorInput *input, const Accesses *trace, const Readings *readings) {
    g_autoptr(GArray) before = keys_during(trace, input->observations->frame, input->baseline);
    g_autoptr(GArray) during = keys_during(trace, input->observations->frame, input->incident);
    size_t length = MIN(during->len, before->len / LEAST_CURVES);
    if (length < LEAST_ACCESSES) {
        return NAN;
    }
    g_autoptr(GPtrArray) curves =
        g_ptr_array_new_with_free_func((GDestroyNotify)miss_ratio_curve_free);
    size_t usual = curves_add(curves, before, MIN(length, MOST_ACCESSES));
    size_t count = curves_add(curves, during, MIN(length, MOST_ACCESSES));
    SampledCurve sampled[2 * MOST_CURVES] = {0};
    curves_sample(curves, sampled);
    float distances[MOST_CURVES];
    for (size_t k = 0; k < count; k++) {
        distances[k] = (float)curve_distance(&sampled[usual + k], sampled, usual);
    }
    double score = statistics_median(distances, count) / DISTANCE_PER_SCORE;
    const Shift *footprint = &input->shifts[trace->series];
    bool shrank = footprint->incident < footprint->baseline;
    readings_show(readings,
                  evidence_of_score(input, trace->series, SIGNAL_MEMORY, shrank ? -score : score));
    return score;
}

void miss_ratio_sense(const SensorInput *input, Readings *readings) {
    const GPtrArray *access_traces = input->observations->access_traces;
    for (guint i = 0; i < access_traces->len; i++) {
        const Accesses *trace = access_traces->pdata[i];
        double score = miss_ratio_score(input, trace, readings);
        if (!isnan(score)) {
            Evidence evidence = evidence_of_score(input, trace->series, SIGNAL_MEMORY, score);
            evidence.score = 0; /* it is shown already */
            evidence.size = confidence_of_score(score);
            readings_report(readings, input, evidence);
        }
    }
}
