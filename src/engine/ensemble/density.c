/* Both families are fitted by their moments. The zero-inflated Gamma (Huang et al., 2007) is
 *
 *     P(0) = p,    P(x) = (1 - p) x^(k - 1) e^(-x / t) / (Gamma(k) t^k)  for x > 0,
 *
 * with shape k = (mean / deviation)^2 and scale t = deviation^2 / mean. */
#include "engine/ensemble/density.h"

#include <float.h>
#include <glib.h>

/* A deviation is at least this share of the gap between the two means. Otherwise a series that was
 * constant in one state would put the boundary right against that constant. */
static const double GAP_SHARE = 0.1;
/* And this share of the mean, which is about all that a float resolves. */
static const double MEAN_SHARE = 1e-6;
/* A count's variance is at least this share of its mean; chance alone would make it 1. */
static const double MIN_DISPERSION = 0.5;

static double variance(const Moments *moments, double count) {
    double mean = moments->sum / count;
    return MAX(moments->square_sum / count - mean * mean, 0);
}

double moments_variance(const Moments *moments) {
    return variance(moments, moments->count);
}

static float positive_float(double value) {
    return (float)CLAMP(value, 1e-30, FLT_MAX);
}

static Density fit_gamma(const Moments *moments) {
    /* Half an epoch is added to each outcome, so that neither is ever impossible. */
    float zero_share =
        (float)((moments->count - moments->nonzero_count + 0.5) / (moments->count + 1));
    if (moments->nonzero_count == 0) {
        return (Density){1, 1, zero_share};
    }
    double mean = moments->sum / moments->nonzero_count;
    double spread = MAX(variance(moments, moments->nonzero_count), MIN_DISPERSION * mean);
    return (Density){positive_float(mean), positive_float(MAX(sqrt(spread), GAP_SHARE * mean)),
                     zero_share};
}

void densities_fit(Family family, const Moments moments[CLASS_COUNT],
                   Density densities[CLASS_COUNT]) {
    double gap = fabs(moments[VIOLATING].sum / moments[VIOLATING].count -
                      moments[HEALTHY].sum / moments[HEALTHY].count);
    for (int state = 0; state < CLASS_COUNT; state++) {
        if (family == FAMILY_GAMMA) {
            densities[state] = fit_gamma(&moments[state]);
            continue;
        }
        double mean = moments[state].sum / moments[state].count;
        double least = MAX(GAP_SHARE * gap, MEAN_SHARE * fabs(mean));
        double deviation = sqrt(moments_variance(&moments[state]));
        densities[state] = (Density){(float)mean, positive_float(MAX(deviation, least)), 0};
    }
}

static LogRatio gamma_ratio(const Density densities[CLASS_COUNT]) {
    double offset = 0;
    double slope = 0;
    double log_slope = 0;
    for (int state = 0; state < CLASS_COUNT; state++) {
        double sign = state == VIOLATING ? 1 : -1;
        Density density = densities[state];
        double rate = density.mean / ((double)density.deviation * density.deviation);
        double shape = density.mean * rate;
        int unused = 0;
        offset +=
            sign * (log1pf(-density.zero_share) + shape * log(rate) - lgamma_r(shape, &unused));
        slope -= sign * rate;
        log_slope += sign * shape;
    }
    return (LogRatio){
        .family = FAMILY_GAMMA,
        .offset = (float)offset,
        .slope = (float)slope,
        .log_slope = (float)log_slope,
        .if_zero = logf(densities[VIOLATING].zero_share / densities[HEALTHY].zero_share),
    };
}

LogRatio log_ratio_new(Family family, const Density densities[CLASS_COUNT]) {
    if (family == FAMILY_GAMMA) {
        return gamma_ratio(densities);
    }
    const Density *healthy = &densities[HEALTHY];
    const Density *violating = &densities[VIOLATING];
    return (LogRatio){
        .family = FAMILY_GAUSSIAN,
        .offset = logf(healthy->deviation / violating->deviation),
        .mean = {healthy->mean, violating->mean},
        .scale = {(float)M_SQRT1_2 / healthy->deviation, (float)M_SQRT1_2 / violating->deviation},
    };
}
