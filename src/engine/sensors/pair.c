/* A violation says that a pair has left its mixture, but not which of the two did: a fall in
 * throughput takes every pair out of it. The residual asks only whether x is where y puts it.
 * Within a mode, that is anywhere between two lines through the mode's mean: the regression, which
 * noise in y flattens, and simple proportion. So series that fall together have no residual. */
#include "engine/sensors/pair.h"

#include <math.h>

#include "base/statistics.h"

/* The distance within which 99.9% of a Gaussian lies. */
static const double BOUNDARY = 3.72;
/* Values are pulled in to these quantiles, or one shared spike would make any two series fit. */
static const double OUTER_SHARE = 0.02;
/* A mode is consulted if y is at most this many deviations farther from it than from any other. */
static const double MODE_REACH = 2;
/* Floors under the residual's deviation: of the level, and of the series' own deviation. */
static const double FLOOR_OF_LEVEL = 0.05;
static const double FLOOR_OF_DEVIATION = 0.25;

size_t pair_sample(const Frame *frame, size_t series, const EpochSet *epochs, float *values) {
    size_t count = MIN(epochs->count, PAIR_MOST_EPOCHS);
    for (size_t i = 0; i < count; i++) {
        values[i] = frame_get(frame, series, epochs->epochs[i * epochs->count / count]);
    }
    return count;
}

static void outliers_pull_in(float *values, size_t count) {
    float known[PAIR_MOST_EPOCHS];
    memcpy(known, values, count * sizeof *values);
    size_t known_count = statistics_drop_missing(known, count);
    float low = (float)statistics_quantile(known, known_count, OUTER_SHARE);
    float high = (float)statistics_quantile(known, known_count, 1 - OUTER_SHARE);
    for (size_t i = 0; i < count; i++) {
        values[i] = CLAMP(values[i], low, high);
    }
}

/* Those at which both series have a value. */
static size_t points_take(const SensorInput *input, const Pair *pair, const EpochSet *epochs,
                          Point *points) {
    float x[PAIR_MOST_EPOCHS] = {0};
    float y[PAIR_MOST_EPOCHS];
    pair_sample(input->observations->frame, pair->x, epochs, x);
    size_t sampled = pair_sample(input->observations->frame, pair->y, epochs, y);
    if (epochs == input->baseline) {
        outliers_pull_in(x, sampled);
        outliers_pull_in(y, sampled);
    }
    size_t count = 0;
    for (size_t i = 0; i < sampled; i++) {
        if (isfinite(x[i]) && isfinite(y[i])) {
            points[count++] = (Point){x[i], y[i]};
        }
    }
    return count;
}

Pair pair_fit(const SensorInput *input, size_t x, size_t y) {
    Pair pair = {.x = x, .y = y};
    Point points[PAIR_MOST_EPOCHS];
    pair.count = points_take(input, &pair, input->baseline, points);
    if (pair.count >= PAIR_LEAST_EPOCHS) {
        pair.mixture = mixture_choose(points, pair.count);
        pair.fitness = mixture_fitness(&pair.mixture, points, pair.count);
    }
    return pair;
}

typedef double PointMeasure(const Pair *pair, const Shift *shift, Point point);

static double incident_median(const SensorInput *input, const Pair *pair, PointMeasure *measure) {
    if (pair->fitness < PAIR_LEAST_FITNESS) {
        return NAN;
    }
    Point points[PAIR_MOST_EPOCHS];
    float measures[PAIR_MOST_EPOCHS];
    size_t count = points_take(input, pair, input->incident, points);
    for (size_t i = 0; i < count; i++) {
        measures[i] = (float)measure(pair, &input->shifts[pair->x], points[i]);
    }
    return statistics_median(measures, count);
}

static double point_distance(const Pair *pair, const Shift *shift G_GNUC_UNUSED, Point point) {
    return mixture_distance(&pair->mixture, point);
}

bool pair_is_violated(const SensorInput *input, const Pair *pair) {
    return incident_median(input, pair, point_distance) > BOUNDARY;
}

static double reach(const Mode *mode, double y) {
    return fabs(y - mode->mean.y) / sqrt(mode->yy);
}

static double mode_residual(const Mode *mode, size_t count, const Shift *shift, Point point) {
    double slope = mode->xy / mode->yy;
    double regressed = mode->mean.x + slope * (point.y - mode->mean.y);
    bool scales = slope > 0 && mode->mean.x > 0 && mode->mean.y > 0;
    double proportional = scales ? mode->mean.x * point.y / mode->mean.y : regressed;
    double expected = CLAMP(point.x, MIN(regressed, proportional), MAX(regressed, proportional));
    double leverage = pow(reach(mode, point.y), 2) / (mode->weight * (double)count);
    double deviation = sqrt((mode->xx - slope * mode->xy) * (1 + leverage));
    double floor = fmax(FLOOR_OF_LEVEL * MAX(fabs(expected), fabs(mode->mean.x)),
                        FLOOR_OF_DEVIATION * MAX(shift->rise, shift->fall));
    return (point.x - expected) / MAX(deviation, floor);
}

static double point_residual(const Pair *pair, const Shift *shift, Point point) {
    const Mode *modes = pair->mixture.modes;
    double nearest = INFINITY;
    for (size_t k = 0; k < pair->mixture.count; k++) {
        nearest = MIN(nearest, reach(&modes[k], point.y));
    }
    double least = INFINITY;
    for (size_t k = 0; k < pair->mixture.count; k++) {
        double residual = mode_residual(&modes[k], pair->count, shift, point);
        if (reach(&modes[k], point.y) <= nearest + MODE_REACH && fabs(residual) < fabs(least)) {
            least = residual;
        }
    }
    return least;
}

double pair_residual(const SensorInput *input, const Pair *pair) {
    return incident_median(input, pair, point_residual);
}
