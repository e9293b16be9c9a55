/* Each end lies DEVIATIONS one-sided deviations from the median. A deviation is measured at the 5%
 * or 95% quantile, which allows for a long tail, but two caps keep an incident among the values
 * from widening it: TAIL_CAP times the deviation at the quartile, and NOISE_CAP times the noise.
 * The noise is the larger of the median distance from the median and the upper quartile of the
 * changes between neighbours; a lasting shift in under half the values moves neither. O(count). */
#include "engine/slo/learned_bound.h"

#include <math.h>

#include "base/quantity.h"
#include "base/statistics.h"

/* The quartile and the 95% quantile of a normal distribution, in standard deviations. */
#define NORMAL_QUARTILE 0.6745
#define NORMAL_95 1.645

/* Normal noise passes 4 deviations once in 30,000 epochs. */
#define DEVIATIONS 4.0
#define TAIL_CAP 3.0
#define NOISE_CAP 5.0

/* Nobody is paged for a change under a fifth, however steady the series; but an availability
 * that loses a thousandth has spent the budget of three nines. */
#define LEAST_CHANGE 0.2
#define LEAST_LOSS 0.001

/* The opening of some values is their first tenth, if that is enough to learn from. */
enum { OPENING_PARTS = 10, LEAST_OPENING = 3 };

static double least_margin(double median, Worse worse) {
    double all = median > 1 ? 100 : 1;
    bool is_availability = worse == WORSE_LOWER && median >= 0.9 * all && median <= all;
    return is_availability ? fmax(all - median, LEAST_LOSS * all) : LEAST_CHANGE * fabs(median);
}

static double noise_of(const float *values, size_t count, double median) {
    g_autofree float *sizes = g_new(float, count);
    for (size_t i = 0; i < count; i++) {
        sizes[i] = (float)fabs(values[i] - median);
    }
    double spread = statistics_median(sizes, count);
    for (size_t i = 1; i < count; i++) {
        sizes[i - 1] = fabsf(values[i] - values[i - 1]);
    }
    return fmax(spread, statistics_quantile(sizes, count - 1, 0.75)) / NORMAL_QUARTILE;
}

/* `side` is 1 above the median and -1 below it. */
static double margin(float *values, size_t count, double median, int side) {
    double body = fabs(statistics_quantile(values, count, 0.5 + side * 0.25) - median);
    double tail = fabs(statistics_quantile(values, count, 0.5 + side * 0.45) - median);
    body /= NORMAL_QUARTILE;
    return DEVIATIONS * fmax(body, fmin(tail / NORMAL_95, TAIL_CAP * body));
}

HealthyRange healthy_range_learn(const float *values, size_t count, Worse worse) {
    if (count == 0) {
        return (HealthyRange){NAN, NAN};
    }
    g_autofree float *shuffled = g_memdup2(values, count * sizeof *values);
    double median = statistics_median(shuffled, count);
    double least = least_margin(median, worse);
    double most = DEVIATIONS * NOISE_CAP * noise_of(values, count, median);
    double below = fmax(least, fmin(most, margin(shuffled, count, median, -1)));
    double above = fmax(least, fmin(most, margin(shuffled, count, median, 1)));
    return (HealthyRange){worse == WORSE_HIGHER ? -INFINITY : median - below,
                          worse == WORSE_LOWER ? INFINITY : median + above};
}

bool healthy_range_of_opening(const float *values, size_t count, Worse worse, HealthyRange *range) {
    size_t opening = count / OPENING_PARTS;
    if (opening < LEAST_OPENING) {
        return false;
    }
    HealthyRange at_first = healthy_range_learn(values, opening, worse);
    g_autofree float *shuffled = g_memdup2(values, count * sizeof *values);
    double first = statistics_median(shuffled, opening);
    double median = statistics_median(shuffled, count);
    /* A slow cycle leaves its opening too, but by less than its own spread. */
    bool has_left = (median < at_first.low || median > at_first.high) &&
                    fabs(median - first) > DEVIATIONS * noise_of(values, count, median);
    *range = has_left ? at_first : *range;
    return has_left;
}

char *healthy_range_format(HealthyRange range, Unit unit) {
    g_autofree char *low = quantity_format(range.low, unit);
    g_autofree char *high = quantity_format(range.high, unit);
    return isnan(range.low)    ? g_strdup("unknown")
           : isinf(range.low)  ? g_strconcat("<= ", high, NULL)
           : isinf(range.high) ? g_strconcat(">= ", low, NULL)
                               : g_strconcat(low, " to ", high, NULL);
}
